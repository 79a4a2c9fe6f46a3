"""The wall limit leaves out the time that a task waits for a CPU: all of it, and nothing else."""

import pytest

from tests.sandbox.conftest import running
from tests.sandbox.tasks import SOURCES, Program, act, ending, shell
from tests.sandbox.test_time import TIMED_OUT

WALL_MS = 1000
JAVASCRIPT = """
const fs = require("fs")
const delay = thread => fs.readFileSync(`/proc/self/task/${thread}/schedstat`, "utf8").split(" ")[1] / 1000
setInterval(() => console.error(fs.readdirSync("/proc/self/task").map(delay).reduce((a, b) => a + b)), 40)
setInterval(() => console.log("x"), 1)
"""
PYTHON = """
import sys, time
while True:
    time.sleep(0.001)
    with open("/proc/self/schedstat") as figures:
        print(int(figures.read().split()[1]) / 1000, file=sys.stderr)
"""
SLEEPERS = {
    "setInterval": {"cmd": "node", "args": ["-e", JAVASCRIPT]},
    "time.sleep": {"cmd": "python3", "args": ["-c", PYTHON]},
    **{name: act(name) for name in ("usleep", "short", "select", "slack", "herd")},
}


@pytest.fixture(scope="module")
async def hasty(tmp_path_factory, slowdown, mode):
    values = {"WALL_TIMEOUT_MS": WALL_MS, "CPU_TIME_LIMIT_SECS": 60, "OVERALL_TIMEOUT_MS": 60_000 * slowdown}
    async for started in running(tmp_path_factory.mktemp("hasty"), SANDBOX_MODE=mode, **values):
        yield started


@pytest.fixture(scope="module")
async def naps(server):
    return await Program.compile(server, (SOURCES / "naps.c").read_text())


@pytest.mark.parametrize("name", SLEEPERS)
async def test_sleep_counts_toward_the_wall_limit(hasty, naps, slowdown, name):
    """Each says how long it has waited for a CPU, so the test holds under any load."""
    if slowdown > 1 and name in ("setInterval", "time.sleep"):
        pytest.skip("an emulated interpreter takes the whole limit to start")
    (result,) = await naps.execute(hasty, SLEEPERS[name])
    assert ending(result) == TIMED_OUT
    waited_ms, wall_ms = float(result["stderr"].split()[-1]) / 1000, result["stats"]["execution_time_ms"]
    assert wall_ms >= WALL_MS
    assert wall_ms - waited_ms < 1.15 * WALL_MS + waited_ms / 4


WORKERS = {
    "one thread": "exec ./program spin 150",
    "several processes": "for i in 1 2 3 4 5; do ./program spin 30 & done; wait",
    "a pipeline": "head -c 40M /dev/zero | cat | cat | wc -c",
    "short-lived children": "for i in {1..100}; do ./program exit; done",
}


@pytest.mark.parametrize("hindrance", ["neighbours", "CPU_MAX"])
async def test_waiting_does_not_count_however_the_work_is_divided(serve, conduct, mode, slowdown, hindrance):
    """The neighbours spin on the one CPU that all the tasks are bound to."""
    values = {"WALL_TIMEOUT_MS": WALL_MS * slowdown, "OVERALL_TIMEOUT_MS": 120_000 * slowdown, "MAX_CONCURRENCY": 16}
    share = {"CPU_MAX": f"{min(5000 * slowdown, 50_000)} 100000"} if hindrance == "CPU_MAX" else {}
    server = await serve(SANDBOX_MODE=mode, CPU_TIME_LIMIT_SECS=60, MAX_PARALLEL_TASKS=16, **values, **share)
    bind = "taskset -pc $(grep -oP 'Cpus_allowed_list:\\s*\\K\\d+' /proc/self/status) $$ >/dev/null"
    workers = [shell(f"{bind}; {script}") for script in WORKERS.values()]
    neighbours = [] if share else [shell(f"{bind}; exec ./program spin 300")] * 8
    (results,) = await conduct.execute(server, workers + neighbours)
    assert dict(zip(WORKERS, map(ending, results), strict=False)) == dict.fromkeys(WORKERS, ("exited", 0))
    assert max(result["stats"]["execution_time_ms"] for result in results) > WALL_MS
