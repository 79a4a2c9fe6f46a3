"""CLIENT_TIMEOUT_MS."""

import asyncio
import io
import json
from contextlib import suppress

import pytest

from contracts.plan import KIB, MIB
from tests.support.faber import EXECUTE, FILE, HEALTH, TRUE, metrics, upload
from tests.support.server import Server, eventually
from tests.support.sockets import connected, head, status_of


@pytest.fixture(scope="module")
async def hasty(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"), CLIENT_TIMEOUT_MS=1000)
    try:
        yield await server.start()
    finally:
        await server.stop()


@pytest.fixture(scope="module")
async def download(hasty):
    return f"{FILE}/{(await upload(hasty, io.BytesIO(bytes(30 * MIB))))['file_id']}"


async def heard_until_closed(server, start, drip=b""):
    async def keep_dripping():
        while not writer.is_closing():
            writer.write(drip)
            await asyncio.sleep(0.1)

    heard = b""
    async with connected(server) as (reader, writer), asyncio.timeout(30):
        writer.write(start)
        dripping = asyncio.create_task(keep_dripping())
        with suppress(ConnectionError):
            while piece := await reader.read(MIB):
                heard += piece
        dripping.cancel()
    return heard[9:12]


async def test_a_connection_that_is_silent_idle_or_dripping_is_closed(hasty):
    post = head("POST", EXECUTE, {"Content-Length": 20 * MIB})
    ways = {
        (b"", b""): b"",
        (b"GET / HTTP/1.1\r\nX: ", b"a"): b"",
        (head("GET", HEALTH), b""): b"200",
        (post, b""): b"408",
        (post, b" "): b"408",
        (post + b" " * MIB, b" "): b"408",
        (head("POST", "/submissions", {"Transfer-Encoding": "chunked"}), b"1\r\n \r\n"): b"408",
        (head("POST", FILE, {"Content-Length": MIB, "Content-Type": "multipart/form-data; boundary=B"}), b"-"): b"408",
        (head("POST", "/nowhere", {"Content-Length": MIB}), b" "): b"404",
    }
    assert await asyncio.gather(*(heard_until_closed(hasty, *way) for way in ways)) == [*ways.values()]


async def test_a_connection_whose_replies_are_not_read_is_closed(hasty, download):
    async def all_closed():
        now = await metrics(hasty)
        return now["judgeport_refusals_total", "reply_not_read"] == 2 and not now["judgeport_inflight_bytes",]

    async with connected(hasty) as (_, one), connected(hasty) as (_, other):
        one.write(head("GET", download))
        other.write(head("GET", "/openapi.json") * 500)
        await eventually(all_closed)


async def test_a_long_job_a_slow_upload_and_a_slow_download_are_not_cut_off(hasty, download):
    async def slowly():
        for _ in range(30):
            yield b" " * 20 * KIB
            await asyncio.sleep(0.1)
        yield json.dumps([TRUE]).encode()

    async def read_slowly():
        async with connected(hasty) as (reader, writer):
            writer.write(head("GET", download))
            assert await status_of(reader) == 200
            for _ in range(30):
                await reader.readexactly(MIB)
                await asyncio.sleep(0.1)

    await asyncio.gather(
        hasty.execute({"cmd": "sleep", "args": ["3"]}), hasty.call("POST", EXECUTE, data=slowly()), read_slowly()
    )
