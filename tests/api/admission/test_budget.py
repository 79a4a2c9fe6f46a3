"""INFLIGHT_MAX_BYTES."""

import asyncio
import gzip
import io
import json
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import pytest

from contracts.plan import MIB
from tests.support import judge0 as j
from tests.support.faber import EXECUTE, FILE, FOREVER, METRICS, TRUE, metrics, under_way, upload
from tests.support.server import Server, eventually
from tests.support.sockets import connected, head, status_of

STDIO, FUNCTION, WAIT = "/api/v1/grade/stdio", "/api/v1/grade/function", "/submissions?wait=true"
A, B = ({"Authorization": f"Bearer {key}"} for key in "ab")
LONG = {"WALL_TIMEOUT_MS": 600_000, "OVERALL_TIMEOUT_MS": 600_000}


def body_of(path, size):
    text = "x" * size
    length = {"name": "f", "returns": "int", "params": [{"name": "a", "type": "string"}]}
    bodies = {
        EXECUTE: [TRUE | {"stdin": text}],
        WAIT: j.code("true", stdin=text),
        STDIO: {"language": "bash", "source": "true", "cases": [{"stdin": text, "expected": ""}]},
        FUNCTION: {"language": "python", "source": "def f(a): return len(a)", "function": length}
        | {"cases": [{"input": {"a": text}, "expected": {"result": size}}]},
    }
    return json.dumps(bodies[path]).encode()


async def post(server, path, body, headers=A):
    async with server.http.post(path, data=io.BytesIO(body) if isinstance(body, bytes) else body, headers=headers) as r:
        await r.read()
        return r.status


async def in_chunks(body):
    yield body


def peak_kb(server):
    return int(Path(f"/proc/{server.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0])


async def until_held(server, condition):
    async def reached():
        text = await server.call("GET", METRICS, headers=A)
        return condition(float(text.partition("\njudgeport_inflight_bytes ")[2].split()[0]))

    await eventually(reached)


@pytest.fixture(scope="module")
async def small(tmp_path_factory):
    """With 4 MiB for large bodies, 2 MiB for replies, and little patience."""
    values = {"API_KEY": "a,b", "INFLIGHT_MAX_BYTES": "8M", "INFLIGHT_WAIT_MS": 300}
    server = Server(tmp_path_factory.mktemp("server"), **values)
    try:
        yield await server.start()
    finally:
        await server.stop()


@pytest.fixture
async def idle(small):
    """Every test gives all its room back."""
    yield small
    await until_held(small, lambda held: held == 0)


@asynccontextmanager
async def crowded(server):
    """Key a has all the room for large bodies, with one that is still coming."""
    async with connected(server) as (_, writer):
        writer.write(head("POST", EXECUTE, A | {"Content-Length": 20 * MIB}) + b" " * MIB)
        await until_held(server, lambda held: held == 4 * MIB)
        yield


@pytest.mark.parametrize("path", [EXECUTE, WAIT, STDIO, FUNCTION])
async def test_a_body_that_finds_no_room_is_refused_and_one_larger_than_the_budget_runs_alone(idle, path):
    body = body_of(path, 9 * MIB)
    async with crowded(idle), idle.http.post(path, data=io.BytesIO(body), headers=A) as reply:
        assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        assert "INFLIGHT_MAX_BYTES" in (await reply.json())["error"]
    await until_held(idle, lambda held: held == 0)
    assert await post(idle, path, body) in (200, 201)


async def test_large_bodies_shut_out_no_poll_no_small_request_and_no_other_key(idle):
    large, little = body_of(EXECUTE, MIB), body_of(EXECUTE, 100)
    async with crowded(idle):
        token = (await idle.call("POST", WAIT, 201, json=j.code("true"), headers=A))["token"]
        await idle.call("GET", f"/submissions/{token}", headers=A)
        for body, status in ((little, 200), (large, 503)):
            assert await post(idle, EXECUTE, body) == status
            assert await post(idle, EXECUTE, in_chunks(body)) == status
            assert await post(idle, EXECUTE, gzip.compress(body), A | {"Content-Encoding": "gzip"}) == status
        await upload(idle, io.BytesIO(bytes(MIB)), expect=503, headers=A)
        assert await post(idle, EXECUTE, large, B) == 200


async def test_a_body_that_is_only_promised_holds_no_room(idle):
    async with connected(idle) as (_, writer):
        writer.write(head("POST", EXECUTE, A | {"Content-Length": 20 * MIB}) + b"[")
        assert await post(idle, EXECUTE, body_of(EXECUTE, MIB)) == 200


async def test_stored_data_is_loaded_only_when_there_is_room_for_it(idle):
    file_id = (await upload(idle, io.BytesIO(bytes(20 * MIB)), headers=A))["file_id"]
    token = (await idle.call("POST", WAIT, 201, data=io.BytesIO(body_of(WAIT, 4 * MIB)), headers=A))["token"]
    polled = (await idle.call("POST", WAIT, 201, json=j.code("seq 50000"), headers=A))["token"]
    reads = (f"{FILE}/{file_id}", f"/submissions/{token}?fields=*", f"/submissions/batch?tokens={token}&fields=*")
    async with connected(idle) as (reader, writer):
        writer.write(head("GET", reads[0], A))
        assert await status_of(reader) == 200
        for path in reads:
            await idle.call("GET", path, 503, headers=A)
        await idle.call("POST", EXECUTE, 503, json=[TRUE | {"stdin": {"file_id": file_id}}], headers=A)
        await idle.call("GET", f"/submissions/batch?tokens={token},{polled}", headers=A)
    await until_held(idle, lambda held: held == 0)
    assert len((await idle.call("GET", reads[1], headers=A))["stdin"]) == 4 * MIB


async def test_results_that_are_not_read_cannot_pile_up(idle):
    body = json.dumps([{"cmd": "head", "args": ["-c", "1000000", "/dev/zero"]}] * 3).encode()  # 18 MB as JSON
    async with connected(idle) as (reader, writer):
        writer.write(head("POST", EXECUTE, A | {"Content-Length": len(body)}) + body)
        assert await status_of(reader) == 200
        assert (await post(idle, EXECUTE, body), await post(idle, EXECUTE, body, B)) == (503, 200)


@pytest.mark.parametrize(
    ("path", "count"),
    [(EXECUTE, 24), *(pytest.param(path, 50, marks=pytest.mark.all) for path in (STDIO, WAIT, EXECUTE, FUNCTION))],
)
@pytest.mark.all
async def test_a_burst_of_large_bodies_waits_its_turn_in_little_memory(serve, path, count):
    server = await serve(INFLIGHT_MAX_BYTES="128M", INFLIGHT_WAIT_MS=900_000)
    body = body_of(path, 20_000_000)
    assert set(await asyncio.gather(*(post(server, path, body) for _ in range(count)))) <= {200, 201}
    assert peak_kb(server) < 400_000


@pytest.mark.all
async def test_a_thousand_small_gradings_may_wait_and_the_next_is_refused_unread(serve):
    async def all_waiting():
        return (await metrics(server))["judgeport_gradings_waiting",] == 1000

    server = await serve(MAX_CONCURRENCY=1, **LONG)
    requests = [await under_way(server, FOREVER)]
    grade = partial(post, server, STDIO, body_of(STDIO, 20_000))
    requests += [asyncio.create_task(grade()) for _ in range(1000)]
    await eventually(all_waiting)
    async with connected(server) as (reader, writer):
        writer.write(head("POST", STDIO, {"Content-Length": 20 * MIB}))
        assert await status_of(reader) == 503
    assert (await metrics(server))["judgeport_refusals_total", "queue_full"] == 1
    for request in requests:
        request.cancel()
    await until_held(server, lambda held: held == 0)


async def test_gradings_that_print_much_take_turns_for_the_room_of_their_replies(serve):
    server = await serve(INFLIGHT_MAX_BYTES="8M", INFLIGHT_WAIT_MS=300, MAX_PARALLEL_TASKS=1, **LONG)
    source = "head -c 900000 /dev/zero; sleep $(cat)"

    def grade(*naps):
        cases = [{"stdin": str(nap), "expected": ""} for nap in naps]
        return post(server, STDIO, json.dumps({"language": "bash", "source": source, "cases": cases}).encode())

    holder = asyncio.create_task(grade(0, 0, 600))
    await until_held(server, lambda held: held >= 2 * MIB)
    assert (await grade(0), await grade(0, 0, 0)) == (200, 503)
    holder.cancel()
    await until_held(server, lambda held: not held)
    assert await grade(0, 0, 0) == 200


@pytest.mark.all
async def test_a_request_that_waits_for_room_for_its_uploads_holds_no_slot(serve):
    """The grading has that room, and cannot end without the slot."""
    server = await serve(INFLIGHT_MAX_BYTES="8M", INFLIGHT_WAIT_MS=20_000, MAX_CONCURRENCY=1, MAX_PARALLEL_TASKS=1)
    file_id = (await upload(server, io.BytesIO(bytes(MIB))))["file_id"]
    source = "head -c 900000 /dev/zero; sleep 0.2"
    body = json.dumps({"language": "bash", "source": source, "cases": [{"expected": ""}] * 10}).encode()
    grading = asyncio.create_task(post(server, STDIO, body))
    await until_held(server, lambda held: held >= 2 * MIB)
    await server.execute(TRUE | {"stdin": {"file_id": file_id}})
    assert await grading == 200


@pytest.mark.all
async def test_a_burst_of_reads_of_large_stored_data_takes_little_memory(serve):
    async def get(path):
        async with server.http.get(path) as reply:
            async for _ in reply.content.iter_any():
                pass
            return reply.status

    server = await serve(INFLIGHT_MAX_BYTES="32M", INFLIGHT_WAIT_MS=900_000)
    file_id = (await upload(server, io.BytesIO(bytes(10 * MIB))))["file_id"]
    token = (await j.run(server, j.code("head -c 4000000 /dev/urandom >a", max_file_size=4096)))["token"]
    field = "fields=post_execution_filesystem"
    for path in (f"{FILE}/{file_id}", f"/submissions/{token}?{field}", f"/submissions/batch?tokens={token}&{field}"):
        assert set(await asyncio.gather(*(get(path) for _ in range(40)))) == {200}
        assert peak_kb(server) < 220_000, path
