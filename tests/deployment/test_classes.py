"""Limit classes from a --config file."""

import asyncio
import subprocess

import aiohttp
import pytest

from tests.support.server import JUDGEPORT, Server, environment, eventually

CONFIG = """\ufeff
PIDS_MAX = 33
API_KEY = "root"
AUTHN_TOKEN = "root-judge0"

[classes.small]
MEMORY_MAX = "64M"
WALL_TIMEOUT_MS = 1000
MAX_CONCURRENCY = 2
MAX_PARALLEL_TASKS = 2
memory_limit = 32000
API_KEY = ["small", "second"]

[classes.narrow]
WALL_TIMEOUT_MS = 600000
OVERALL_TIMEOUT_MS = 600000
WALL_TIME_LIMIT = 600
MAX_WALL_TIME_LIMIT = 600
MAX_CONCURRENCY = 1
COUNT = 1
MAX_QUEUE_SIZE = 1
API_KEY = "narrow"
""".replace("\n", "\r\n")
HELLO = {"language_id": 46, "source_code": "echo hi"}


@pytest.fixture(scope="module")
async def classes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("classes")
    (directory / "judgeport.toml").write_text(CONFIG)
    server = Server(directory, "--config", "judgeport.toml", MEMORY_MAX="200M", SHUTDOWN_TIMEOUT_MS=0)

    def call(name, method, path, expect=200, key=None, **options):
        base = "" if name == "root" else f"/classes/{name}"
        return server.call(method, base + path, expect, headers={"Authorization": f"Bearer {key or name}"}, **options)

    try:
        await server.start()
        yield call
    finally:
        await server.stop()


async def test_a_class_has_its_own_limits_and_inherits_the_rest(classes):
    limits = {name: (await classes(name, "GET", "/api/v1/info"))["limits"] for name in ("root", "small")}
    assert [(each["memory_max"], each["pids_max"]) for each in limits.values()] == [(200 << 20, 33), (64 << 20, 33)]
    assert (await classes("small", "GET", "/config_info"))["memory_limit"] == 32000
    assert (await classes("small", "GET", "/extra/version")) == "1.13.1-extra"

    hungry = [{"cmd": "dd", "args": ["if=/dev/zero", "of=/dev/null", "bs=100M", "count=1"]}]
    for name, outcome in (("root", "exited"), ("small", "out_of_memory")):
        assert (await classes(name, "POST", "/api/v1/execute", json=hungry))[0]["stats"]["outcome"] == outcome
    asleep = {"language": "bash", "source": "sleep 2", "cases": [{"expected": ""}]}
    for name, verdict in (("root", "accepted"), ("small", "time_limit")):
        assert (await classes(name, "POST", "/api/v1/grade/stdio", json=asleep))["verdict"] == verdict


async def test_a_key_opens_no_other_class(classes):
    token = (await classes("small", "POST", "/submissions", 201, json=HELLO))["token"]
    form = aiohttp.FormData()
    form.add_field("file", b"data", filename="data")
    file_id = (await classes("small", "POST", "/api/v1/file", data=form))["file_id"]
    for path in (f"/submissions/{token}", f"/api/v1/file/{file_id}"):
        await classes("small", "GET", path)
        for key in ("narrow", "root", "root-judge0"):
            await classes("small", "GET", path, 401, key=key)
        await classes("narrow", "GET", path, 404)
        await classes("root", "GET", path, 401, key="small")
    await classes("small", "GET", f"/submissions/{token}", key="second")
    await classes("small", "GET", f"/api/v1/file/{file_id}", 404, key="second")


async def test_a_full_class_holds_up_no_other(classes):
    sleeper = asyncio.create_task(
        classes("narrow", "POST", "/api/v1/execute", json=[{"cmd": "sleep", "args": ["600"]}])
    )
    for _ in range(2):
        await classes("narrow", "POST", "/submissions", 201, json={"language_id": 46, "source_code": "sleep 600"})

    async def full():
        return (await classes("narrow", "GET", "/api/v1/info"))["slots"]["in_use"] == 1

    await eventually(full)
    await classes("narrow", "POST", "/api/v1/execute", 503, json=[{"cmd": "true"}])
    await classes("narrow", "POST", "/submissions", 503, json=HELLO)
    assert (await classes("small", "POST", "/api/v1/execute", json=[{"cmd": "true"}]))[0]["exit_code"] == 0
    assert (await classes("small", "POST", "/submissions?wait=true", 201, json=HELLO))["stdout"] == "hi\n"

    everything, own = [await classes(name, "GET", "/api/v1/metrics") for name in ("root", "small")]
    assert 'faber_execution_slots_in_use{class="narrow"} 1.0' in everything
    assert "\nfaber_execution_slots_in_use 0.0" in everything
    assert 'faber_execution_slots{class="small"} 2.0' in own
    assert "narrow" not in own
    sleeper.cancel()


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("[classes.a]\nMEMORY_MX = 1", [], "[classes.a]: there is no setting MEMORY_MX. Did you mean MEMORY_MAX?"),
        ("[class.a]\nCOUNT = 1", [], "Did you mean classes?"),
        ("[classes.a]\nPORT = 1", [], "PORT is for the whole process"),
        ("[classes.a]\nMEMORY_MAX = 'lots'", [], "In the class a: The setting MEMORY_MAX=lots is not valid"),
        ("[classes.'a/b']", [], "a name is up to 24 letters"),
        ("COUNT = 0", [], "needs a DATABASE_URL"),
        ("COUNT = ", [], "as TOML"),
        ("[classes.a]\nAPI_KEY = 'k'", ["--host", "0.0.0.0"], "for the default class too"),
    ],
)
@pytest.mark.all
def test_a_faulty_file_stops_the_start_and_says_why(tmp_path, config, arguments, message):
    (tmp_path / "c.toml").write_text(config)
    command = [JUDGEPORT, "serve", "--config", "c.toml", "--data-dir", "data", *arguments]
    ended = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True, timeout=120)
    assert (ended.returncode, message in ended.stderr) == (1, True), ended.stderr
