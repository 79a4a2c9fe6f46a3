"""Piston's routes over plain HTTP, and its real clients."""

import asyncio
import json
import sys
from urllib.parse import quote

import pytest

from tests.support.live import init
from tests.support.server import configured

EXECUTE = "/api/v2/execute"
GREETS = "import sys\nprint('Hello,', input(), *sys.argv[1:])"
KEY = "s3cret/key"


async def execute(server, source, language="python", expect=200, **fields):
    return await server.call("POST", EXECUTE, expect, json=init(source, language, **fields))


async def test_output_has_both_streams_in_the_order_of_their_arrival(server):
    script = "echo é >&2; for n in 1 2; do sleep 0.2; echo out$n; sleep 0.2; echo err$n >&2; done; exit 3"
    reply = await execute(server, script, "sh", version="9.9")
    run = reply["run"]
    assert (run["stdout"], run["stderr"], run["output"]) == (
        "out1\nout2\n",
        "é\nerr1\nerr2\n",
        "é\nout1\nerr1\nout2\nerr2\n",
    )
    assert (run["code"], run["signal"], run["status"], run["message"]) == (3, None, "RE", "Exited with error status 3")
    assert (reply.keys(), reply["language"], reply["version"][:2]) == ({"language", "version", "run"}, "bash", "5.")


@pytest.mark.parametrize(
    ("stdin", "read"), [(None, "\n"), ("a", "a\n"), ("a\r\n\n", "a\r\n\n"), (7, "7\n"), (True, "true\n")]
)
async def test_stdin_ends_in_a_newline(server, stdin, read):
    assert (await execute(server, "cat", "bash", stdin=stdin))["run"]["output"] == read


async def test_several_files_make_one_program_whatever_they_are_called(server):
    files = [
        {"content": '#include "b.h"\n#include <cstdio>\nint main() { printf("%d", b()); }'},
        {"name": "b.h", "content": "int b();"},
        {"name": "b.cpp", "content": "int c(), d(); int b() { return c() + d(); }"},
        {"name": "c", "content": "int c() { return 40; }"},
        {"content": "int d() { return 2; }"},
    ]
    reply = await execute(server, "", "c++", files=files, run_memory_limit=-1, compile_timeout=10**9, run_timeout=0)
    assert (reply["language"], reply["compile"]["code"], reply["run"]["output"]) == ("c++", 0, "42")


async def test_after_a_failed_compile_the_run_is_a_copy_of_it(server):
    reply = await execute(server, "int main() { oops }", "c")
    assert reply["run"] == reply["compile"]
    assert (reply["run"]["code"], "oops" in reply["run"]["stderr"]) == (1, True)


@pytest.mark.parametrize(
    ("script", "fields", "ending"),
    [
        ("kill -11 $$", {}, ("SIGSEGV", "SG", "Caught fatal signal 11")),
        ("sleep 9", {"run_timeout": 100}, ("SIGKILL", "TO", "Time limit exceeded (wall clock)")),
        ("while :; do :; done", {"run_cpu_time": 100}, ("SIGKILL", "TO", "Time limit exceeded")),
        ("exec yes", {}, ("SIGKILL", "OL", "stdout length exceeded")),
        ("exec yes >&2", {}, ("SIGKILL", "EL", "stderr length exceeded")),
    ],
)
async def test_an_ending_has_pistons_words(server, script, fields, ending):
    run = (await execute(server, script, "bash", **fields))["run"]
    assert (run["code"], run["signal"], run["status"], run["message"]) == (None, *ending)


async def test_the_gateways_loose_bodies_and_pistons_errors(server):
    loose = {"language": "py", "files": "import sys; print(sys.argv[1:])", "args": "none"}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = await server.call("POST", "/api/v2/piston/execute/", data=json.dumps(loose), headers=form)
    assert reply["run"]["stdout"] == "[]\n"
    assert await execute(server, "", "nope", 400, version="1") == {"message": "nope-1 runtime is unknown"}
    assert (await server.call("POST", EXECUTE, 400, data=b"{", headers={"Content-Type": "text/plain"})).keys() == {
        "message"
    }
    assert await server.call("GET", "/api/v2/nope", 404) == {"message": "Not Found"}
    assert "judgeport images" in (await server.call("POST", "/api/v2/packages", 403))["message"]


@pytest.mark.parametrize("path", [EXECUTE, "/run_code"])
async def test_a_page_elsewhere_cannot_post_a_form_to_a_server_with_no_key(server, path):
    form = {"language": "python", "files": "print(1)"}
    await server.call("POST", path, 403, data=form, headers={"Origin": "https://example.com"})
    await server.call("POST", path, 403, data=form, headers={"Origin": "null"})


@pytest.fixture(scope="module")
async def keyed(tmp_path_factory):
    async with configured(tmp_path_factory.mktemp("keyed"), f'API_KEY = "{KEY}"\n[classes.small]') as server:
        yield server
    assert "s3cret" not in server.log_path.read_text()


async def test_an_editor_on_another_site_sends_its_key_in_the_path(keyed):
    base, headers = f"/classes/small/key/{quote(KEY, safe='')}/api/v2/piston", {"Origin": "https://example.com"}
    async with keyed.http.post(f"{base}/execute", json=init("print(1)"), headers=headers) as reply:
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (200, "*")
    assert "/key/KEY" in (await keyed.call("GET", "/key/s3cret/api/v2/runtimes", 401))["message"]


async def test_aiopyston(keyed):
    import pyston

    client = pyston.PystonClient(KEY, f"{keyed.url}/api/v2/")
    try:
        assert {"python", "c++"} <= await client.languages()
        output = await client.execute("python", [pyston.File(GREETS)], stdin="Ada", args=["L"])
        assert (output.success, output.run_stage.stdout) == (True, "Hello, Ada L\n")
    finally:
        await client.close_session()


async def test_ultra_piston(keyed):
    from ultra_piston import File, PistonClient

    client = PistonClient(api_key=KEY, base_url=f"{keyed.url}/api/v2", rate_limit=0.01)
    assert any(each.language == "python" and each.installed for each in await asyncio.to_thread(client.get_packages))
    assert "py" in next(each for each in await client.get_runtimes_async() if each.language == "python").aliases
    output = await client.post_execute_async("python3", "3.10.0", File(content=GREETS), stdin="Ada")
    assert output.run.output == "Hello, Ada\n"


async def test_pistonapi(keyed):
    from pistonapi import PistonAPI
    from pistonapi.exceptions import PistonError

    client = PistonAPI(f"{keyed.url}/key/{quote(KEY, safe='')}/api/v2")
    assert await asyncio.to_thread(client.execute, "py", "3.9", GREETS, "Adé", ["a b", "{"]) == "Hello, Adé a b {\n"
    with pytest.raises(PistonError):
        await asyncio.to_thread(client.execute, "nope", "1", "")


@pytest.mark.all
async def test_npms_piston_client(keyed):
    script = """
        import piston from "piston-client";
        const client = piston({ server: process.argv[1] });
        for (const name of ["python", "py"])
            console.log((await client.execute(name, process.argv[2], { stdin: "Ada" })).run.output);
    """
    arguments = ("--input-type=module", "-e", script, f"{keyed.url}/key/{quote(KEY, safe='')}", GREETS)
    node = await asyncio.create_subprocess_exec("node", *arguments, cwd=sys.prefix, stdout=asyncio.subprocess.PIPE)
    assert (await node.communicate())[0].decode() == "Hello, Ada 1 2 3\n\n" * 2
