"""A class states its ceilings once, and every API obeys them."""

import pytest

from contracts.errors import SetupError
from proxy.settings import load
from proxy.settings.classes import Config, load_classes
from tests.support import judge0 as j
from tests.support.judge0 import code, project, run
from tests.support.server import configured

CONFIG = """
[classes.small]
MEMORY_MAX = "64M"
WALL_TIMEOUT_MS = 1000
CPU_TIME_LIMIT_SECS = 0.5
PIDS_MAX = 32

[classes.own]
MEMORY_MAX = "64M"
WALL_TIMEOUT_MS = 1000
MAX_MEMORY_LIMIT = 256000
MAX_WALL_TIME_LIMIT = 10
"""
SMALL, OWN = "/classes/small", "/classes/own"
HUNGRY = "dd if=/dev/zero of=/dev/null bs=100M count=1"


@pytest.fixture(scope="module")
async def classes(tmp_path_factory):
    async with configured(tmp_path_factory.mktemp("classes"), CONFIG) as server:
        yield server


@pytest.mark.parametrize("base", [SMALL, f"{SMALL}/extra"])
async def test_judge0_reports_the_ceilings_and_refuses_more(classes, base):
    most = {"memory_limit": 65536, "wall_time_limit": 1, "cpu_time_limit": 0.5, "max_processes_and_or_threads": 32}
    config = await classes.call("GET", f"{base}/config_info")
    assert {name: config[f"max_{name}"] for name in most} == {name: config[name] for name in most} == most
    errors = await run(classes, code("true", **{name: limit + 1 for name, limit in most.items()}), 422, base)
    assert errors.keys() >= most.keys()


@pytest.mark.parametrize(
    ("submission", "message"),
    [
        (code(HUNGRY), "Memory limit exceeded"),
        (code(HUNGRY, enable_per_process_and_thread_memory_limit=True), "Memory limit exceeded"),
        (code("sleep 2"), "Time limit exceeded (wall clock)"),
        (project({"compile": HUNGRY, "run": "true"}), "Compilation memory limit exceeded."),
        (project({"compile": "sleep 2", "run": "true"}), "Compilation time limit exceeded."),
    ],
)
@pytest.mark.all
async def test_a_submission_is_bound_unless_judge0_has_a_maximum_of_its_own(classes, submission, message):
    result = await run(classes, submission, base=SMALL)
    assert (result["message"] or result["compile_output"]) == message
    for base in (OWN, ""):
        assert (await run(classes, submission, base=base))["status_id"] == j.ACCEPTED


async def test_extra_time_does_not_pass_the_ceiling(classes):
    result = await run(classes, code("while :; do :; done", cpu_time_limit=0, cpu_extra_time=5), base=SMALL)
    assert (result["message"], float(result["time"]) < 0.8) == ("Time limit exceeded", True)


async def test_a_small_class_still_compiles(classes):
    source = '#include <bits/stdc++.h>\nint main() { std::cout << std::regex_match("a", std::regex("a")); }'
    assert (await run(classes, code(source, j.CPP), base=SMALL))["stdout"] == "1"
    body = {"language": "cpp", "source": source, "cases": [{"expected": "1"}]}
    assert (await classes.call("POST", f"{SMALL}/api/v1/grade/stdio", json=body))["verdict"] == "accepted"


def test_a_high_ceiling_is_the_compilers_too_and_defaults_bind_nothing():
    settings = load({"MEMORY_MAX": "2G"})
    assert settings.judge0.max_memory_limit * 1024 == settings.limits.compile.memory_bytes == 2**31
    assert (settings.judge0.memory_limit, settings.judge0.max_cpu_time_limit) == (128_000, 15)
    assert load({}).judge0.max_memory_limit == 512_000


def test_sandbox_memory_that_cannot_hold_a_step_stops_the_start():
    with pytest.raises(SetupError, match="SANDBOX_MEMORY_MAX must hold the largest step"):
        load({"SANDBOX_MEMORY_MAX": "1G"})


def test_a_classs_own_ceiling_wins_over_a_maximum_that_it_would_inherit():
    config = Config({"MAX_MEMORY_LIMIT": "300000"}, {"small": {"MEMORY_MAX": "64M"}, "plain": {}})
    assert [each.judge0.max_memory_limit for each in load_classes(config).values()] == [300_000, 65536, 300_000]
