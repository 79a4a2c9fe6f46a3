"""The WebSocket's protocol, and who may open one. tests/sandbox/test_live.py has the streams."""

import asyncio
from contextlib import AsyncExitStack
from urllib.parse import quote

import pytest
from aiohttp import WSServerHandshakeError

from tests.grading.client import stdio
from tests.support.faber import metrics
from tests.support.live import PATH, connected, init, live
from tests.support.server import eventually

ASKS = '#include <stdio.h>\nint main(void) { char n[9]; printf("Name? "); scanf("%8s", n); printf("Hi %s\\n", n); }'
KEY = "s3cret/key="


async def test_a_beginners_first_program_gets_its_answer(server):
    async with live(server, 'print("Hello", input("Name? "))', "py", stdin="discarded\n") as run:
        await run.send("unknown")
        await run.until("Name? ")
        await run.type("Ada\n")
        ending = await run.ending()
    assert run.text() == "Name? Hello Ada\n"
    runtime, stage = run.messages[:2]
    assert (runtime["language"], runtime["version"][:2], stage) == ("python", "3.", {"type": "stage", "stage": "run"})
    assert (ending["type"], ending["stage"], ending["code"], ending["signal"]) == ("exit", "run", 0, None)
    assert run.closed_with == (4999, "Job Completed")


async def test_at_a_terminal_an_unflushed_prompt_appears_after_the_compile(server):
    async with live(server, ASKS, "c", tty=True) as run:
        await run.until("Name? ")
        await run.type("Ada\r")
        await run.ending()
    assert run.text() == "Name? Ada\r\nHi Ada\r\n"
    stages = [(each["type"], each["stage"]) for each in run.messages if "stage" in each]
    assert stages == [("stage", "compile"), ("exit", "compile"), ("stage", "run"), ("exit", "run")]


async def test_a_failed_compile_has_no_run(server):
    async with live(server, "int main() { oops }", "c") as run:
        ending = await run.ending()
    assert (ending["stage"], ending["code"]) == ("compile", 1)
    assert "oops" in run.text("stderr")


async def test_a_runtimes_word_that_memory_ran_out_is_understood_in_colour(server):
    async with live(server, "[0] * 10**13", tty=True) as run:
        assert (await run.ending())["limit"] == "memory"


async def test_files_and_arguments_reach_the_program(server):
    files = [
        {"name": "data", "content": "aGk=", "encoding": "base64"},
        {"content": "import sys, other; print(other.WORD, open('data').read(), sys.argv[1:])"},
        {"name": "other.py", "content": "WORD = 'oh'"},
    ]
    async with live(server, "", files=files, args=["a b", 2]) as run:
        await run.ending()
    assert run.text() == "oh hi ['a b', '2']\n"


START = {"type": "init", **init("input()")}


@pytest.mark.parametrize(
    ("sent", "code", "message"),
    [
        ([], 4001, None),
        ([{"type": "data", "stream": "stdin", "data": "x"}], 4003, None),
        ([START, START], 4000, None),
        ([START, {"type": "data", "stream": "stdout", "data": "x"}], 4004, None),
        ([START, {"type": "signal", "signal": "SIGNOPE"}], 4005, None),
        ([START, {"type": "resize", "cols": 1, "rows": 1}], 4002, '"tty": true'),
        ([[]], 4002, "JSON object"),
        ([{"type": "init"}], 4002, "language is required as a string"),
        ([START | {"language": "nope"}], 4002, "nope-* runtime is unknown"),
        ([START | {"files": [{}]}], 4002, "files[0].content is required as a string"),
        ([START | {"files": []}], 4002, "at least one utf8 encoded file"),
        ([START | {"files": [{"content": ""}, {"name": "../x", "content": ""}]}], 4002, "files"),
        ([START | {"run_timeout": "soon"}], 4002, "If specified, run_timeout must be a number"),
        (
            [START | {"tty": True, "run_cpu_time": 9000}],
            4002,
            "run_cpu_time cannot exceed the configured limit of 5000",
        ),
        ([START | {"tty": True, "cols": 0}], 4002, "cols"),
        ([START, {"type": "data", "stream": "stdin", "data": "x" * 2**20}], 1009, None),
    ],
)
async def test_a_wrong_message_closes_with_its_code(server, sent, code, message):
    async with connected(server) as run:
        for each in sent:
            await run.socket.send_json(each)
        assert await run.close_code() == code
    if message:
        assert run.messages[-1]["type"] == "error"
        assert message in run.messages[-1]["message"]


async def refusal(server, **options):
    with pytest.raises(WSServerHandshakeError) as refused:
        await server.http.ws_connect(PATH, **options)
    return refused.value.status


async def test_a_page_elsewhere_cannot_drive_a_server_with_no_key(server):
    assert await refusal(server, origin="https://example.com") == 403
    assert "WebSocket" in (await server.call("GET", PATH, 400))["message"]


async def test_keys_origins_and_rates_apply_and_no_key_is_logged(serve):
    server = await serve(API_KEY=KEY, ALLOW_ORIGIN="https://school.example", RATE_LIMIT_PER_MINUTE=2)
    in_browser = {"protocols": [f"key.{quote(KEY, safe='')}"]}
    assert await refusal(server) == await refusal(server, protocols=["key.s3cret"]) == 401
    assert await refusal(server, origin="https://example.com", **in_browser) == 403
    for options in ({"headers": {"Authorization": KEY}}, {"origin": "https://school.example", **in_browser}):
        async with connected(server, **options) as run:
            await run.send("init", **init("print(1)"))
            assert (await run.ending())["code"] == 0
    assert await refusal(server, **in_browser) == 429
    assert [(job["kind"], job["key"]) for job in server.events("job")] == [("live", "API_KEY#1")] * 2
    assert "s3cret" not in server.log_path.read_text()


async def waiting(server, stack, count):
    runs = [
        await stack.enter_async_context(live(server, "echo ready; read -r a; echo $a$a", "bash")) for _ in range(count)
    ]
    await asyncio.gather(*(run.until("ready") for run in runs))
    return runs


async def is_refused_for(server, setting):
    async with connected(server) as run:
        await run.send("init", **init("print(1)"))
        return await run.close_code() == 4002 and setting in run.messages[-1]["message"]


async def test_a_hundred_that_wait_hold_no_slot_and_hanging_up_frees_their_places(serve):
    server = await serve(MAX_CONCURRENCY=1, LIVE_MAX_RUNS=100)
    async with AsyncExitStack() as stack:
        runs = await waiting(server, stack, 100)
        assert await is_refused_for(server, "LIVE_MAX_RUNS")
        assert (await stdio(server, "print(1)", ("", "1")))["verdict"] == "accepted"
        await runs[7].type("7\n")
        await runs[7].until("77")

    async def all_have_gone():
        return (await metrics(server))["judgeport_live_runs",] == 0

    await eventually(all_have_gone)


@pytest.mark.all
async def test_their_memory_is_counted_and_one_that_idles_is_ended(serve):
    server = await serve(SANDBOX_MEMORY_MAX="1G", MEMORY_MAX="256M", MAX_PARALLEL_TASKS=2, LIVE_IDLE_TIMEOUT_MS=3000)
    async with AsyncExitStack() as stack:
        runs = await waiting(server, stack, 2)
        assert await is_refused_for(server, "SANDBOX_MEMORY_MAX")
        assert (await stdio(server, "print(1)", ("", "1")))["verdict"] == "accepted"
        for run in runs:
            ending = await run.ending()
            assert (ending["status"], ending["limit"]) == ("TO", "idle_time")
    assert not await is_refused_for(server, "SANDBOX_MEMORY_MAX")


async def test_a_server_that_stops_lets_a_run_finish_or_tells_it_why_not(serve):
    server = await serve(SHUTDOWN_TIMEOUT_MS=2000)
    async with AsyncExitStack() as stack:
        finishing, staying = await waiting(server, stack, 2)
        server.process.terminate()
        await finishing.type("7\n")
        assert (await finishing.ending())["code"] == 0
        assert await staying.close_code() == 4002
    assert staying.messages[-1]["message"] == "The server is shutting down"
    assert await server.process.wait() == 0
