"""`judgeport images`, and an operator's own languages."""

import asyncio
import re
import secrets
from pathlib import Path

import psycopg
import pytest

from proxy.languages.loader import load_toolchains
from tests.sandbox.inspector import Inspector, Waiter
from tests.support.judge0 import PATIENT, code, read, run, submit
from tests.support.server import JUDGEPORT, environment, eventually

MANUAL = (Path(__file__).parents[2] / "docs/languages.md").read_text()
GREETER = """
name = "Greeter ({{greeter}})"
ids = [1002]
source_file = "main.txt"
run = "cat /greeting main.txt"
self_test = {{ source = "you", stdout = "hello you" }}
[image]
versions.greeter = "echo {version}"
prepare = "{prepare}"
"""


async def judgeport(folder, *arguments, status=0):
    process = await asyncio.create_subprocess_exec(
        *(JUDGEPORT, *arguments),
        env=environment(LANGUAGES_DIR=folder, COLUMNS=200),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output = (await process.communicate())[0].decode()
    assert process.returncode == status, output
    return output


@pytest.fixture
async def name(docker):
    """A language's name that no image has, before the test or after it."""
    name = f"test{secrets.token_hex(4)}"
    yield name
    for pattern in (f"judgeport-{name}", f"judgeport-toolchain-{name}"):
        for image in await docker.images.list(filters={"reference": [pattern]}):
            await docker.images.delete(image["RepoTags"][0], force=True)


@pytest.mark.all
async def test_a_server_takes_up_a_new_image_and_keeps_the_last_good_one(name, serve, tmp_path):
    def write(version, prepare):
        (tmp_path / f"{name}.toml").write_text(
            "\ufeff" + GREETER.format(version=version, prepare=prepare), newline="\r\n"
        )

    async def listed():
        return {each["id"]: each["name"] for each in await server.call("GET", "/languages")}.get(1002)

    write("1.0", "printf 'hello ' >/greeting")
    server = await serve(LANGUAGES_DIR=tmp_path)
    assert await listed() is None
    assert await run(server, code("you", 1002), 422) == {
        "language_id": [f"Greeter is not installed. To install it, run: judgeport images build {name}"]
    }
    assert re.search(rf"{name} +not built", await judgeport(tmp_path, "images", "list"))

    assert f"The {name} image is ready: 0 MB above core" in await judgeport(tmp_path, "images", "build", name)
    assert await eventually(listed) == "Greeter (1.0)"
    assert (await run(server, code("you", 1002)))["stdout"] == "hello you"

    write("2.0", "echo the cause; false")
    assert "the cause" in await judgeport(tmp_path, "images", "build", name, status=1)
    assert re.search(rf"{name} +out of date", await judgeport(tmp_path, "images", "list"))
    assert await judgeport(tmp_path, "images", "prune", name) == "Freed 0 MB\n"
    await server.stop()
    await server.start()
    assert (await run(server, code("you", 1002)))["stdout"] == "hello you"

    write("3.0", "printf 'goodbye ' >/greeting")
    await judgeport(tmp_path, "images", "build", name)

    async def replaced():
        return await listed() == "Greeter (3.0)"

    await eventually(replaced)
    assert (await run(server, code("you", 1002)))["stdout"] == "goodbye you"
    await server.stop()
    assert (await judgeport(tmp_path, "images", "prune", name)).count("Removed ") == 2
    assert re.search(rf"{name} +ready", await judgeport(tmp_path, "images", "list"))


@pytest.mark.all
async def test_a_worker_that_is_taking_up_a_new_image_still_finishes_its_job_when_stopped(
    name, serve, postgresql, docker, tmp_path
):
    (tmp_path / f"{name}.toml").write_text(GREETER.format(version="1.0", prepare="true"))
    url, waiter = postgresql.new_database(), Waiter(after="echo done")
    server, worker = await asyncio.gather(
        serve(DATABASE_URL=url, COUNT=0, **PATIENT),
        serve(command=(JUDGEPORT, "worker"), DATABASE_URL=url, LANGUAGES_DIR=tmp_path, SHUTDOWN_TIMEOUT_MS=600_000),
    )
    inspector, token = Inspector(docker, worker), await submit(server, code(waiter.script))
    await inspector.await_start(waiter)
    await judgeport(tmp_path, "images", "build", name)

    async def taken_up():
        with psycopg.connect(url) as connection:
            states = connection.execute("SELECT state FROM judgeport_workers")
            return any(name.encode() in state for (state,) in states)

    await eventually(taken_up)
    worker.process.terminate()
    await inspector.release(waiter)
    async with asyncio.timeout(120):
        assert await worker.process.wait() == 0
    assert await read(server, [token], "stdout") == [{"stdout": "done\n"}]


@pytest.mark.all
async def test_a_language_may_be_any_docker_image_or_not_exist_for_this_machine(name, serve, tmp_path):
    language = 'name = "Shell"\nsource_file = "s"\nrun = "sh s"\nself_test = { source = "", stdout = "" }\n'
    (tmp_path / f"{name}.toml").write_text(language + 'ids = [1003]\nimage.docker_image = "judgeport-base:trixie"')
    (tmp_path / "elsewhere.toml").write_text(language + 'ids = [1004]\nimage.architectures = ["s390x"]')
    await judgeport(tmp_path, "images", "build", name)
    assert "does not exist for" in await judgeport(tmp_path, "images", "build", "elsewhere", status=1)

    server = await serve(LANGUAGES_DIR=tmp_path)
    assert (await run(server, code("command -v gcc || echo no gcc", 1003)))["stdout"] == "no gcc\n"
    assert (
        "does not exist for this server's architecture" in (await run(server, code("x", 1004), 422))["language_id"][0]
    )


@pytest.mark.all
async def test_the_manuals_examples_work_and_the_doctor_runs_every_self_test(serve, tmp_path):
    examples = dict(re.findall(r"`(\w+\.toml)` adds[^`]*```toml\n(.*?)```", MANUAL, re.DOTALL))
    assert list(examples) == ["awk.toml", "python.toml"]
    for file, text in examples.items():
        (tmp_path / file).write_text(text)
    await judgeport(tmp_path, *re.search(r"judgeport (images build awk.*)", MANUAL)[1].split())

    server = await serve(LANGUAGES_DIR=tmp_path)
    assert (await run(server, code("{ print $1 * $2 }", 1001, stdin="6 7")))["stdout"] == "42\n"
    library = "import sortedcontainers; print(sortedcontainers.__version__)"
    assert (await run(server, code(library, 71)))["stdout"] == "2.4.0\n"

    (tmp_path / "bash.toml").write_text('self_test = { source = "echo this", stdout = "that" }')
    report = await judgeport(tmp_path, "doctor", "--languages", status=1)
    assert re.findall(r"^FAIL +(\w+).*: (.*)\.", report, re.MULTILINE) == [("Bash", "Wrong Answer")]
    assert report.count("\nok    ") >= len(load_toolchains(tmp_path).languages)
    assert "ok    AWK (GNU Awk 5." in report


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "X"\nrun = "x"\nsourcefile = "x"', "unknown field `sourcefile`"),
        ("name = ", "as TOML"),
        ('name = "X"\nsource_file = "x"\nrun = "\'x"\nself_test = { source = "", stdout = "" }', "`run` is malformed"),
        ('name = "X"\nsource_file = "x"\nrun = "x"\nimage = "y"\nself_test = { source = "", stdout = "" }', "image y"),
    ],
)
async def test_a_faulty_language_file_is_named(tmp_path, text, message):
    (tmp_path / "faulty.toml").write_text(text)
    output = await judgeport(tmp_path, "images", "list", status=1)
    assert ("faulty.toml" in output, message in output) == (True, True), output
