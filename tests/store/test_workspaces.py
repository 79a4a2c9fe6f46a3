"""What is kept of `post_execution_filesystem`."""

import asyncio
import base64
import io
import zipfile

import pytest

from tests.support.judge0 import code, read, run
from tests.support.server import JUDGEPORT, eventually
from tests.support.store import blob_bytes, sql

pytestmark = pytest.mark.all

FILESYSTEM = "post_execution_filesystem"
GONE = f"{FILESYSTEM} is no longer kept: the newest are, within KEPT_WORKSPACES_MAX_BYTES"
RANDOM = "for n in `seq {}`; do head -c 1000000 /dev/urandom >$n; done"


def sizes(shown):
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(shown[FILESYSTEM]))) as archive:
        return [len(archive.read(name)) for name in archive.namelist() if name.isdigit()]


async def until_blobs_take(server, most_bytes):
    async def reached():
        return blob_bytes(server) <= most_bytes

    await eventually(reached)


async def test_the_newest_are_kept_compressed_within_the_total(serve_on_each):
    server = await serve_on_each(KEPT_WORKSPACES_MAX_BYTES="5M", ENABLE_SUBMISSION_DELETE="true", AUTHZ_TOKEN="admin")
    tiny = (await run(server, code("echo hello >1")))["token"]
    assert not sql(server, "SELECT id FROM judgeport_blobs")
    text = (await run(server, code("for n in 1 2 3 4 5 6; do yes $n | head -c 1000000 >$n; done")))["token"]
    assert blob_bytes(server) < 100_000
    assert sizes(*await read(server, [text], FILESYSTEM)) == [1_000_000] * 6

    tokens = [(await run(server, code(RANDOM.format(2) + "; exit 1")))["token"] for _ in range(5)]
    too_large = (await run(server, code(RANDOM.format(6))))["token"]
    await until_blobs_take(server, 4_001_000)
    assert [sizes(each) for each in await read(server, [tiny, *tokens[3:]], FILESYSTEM)] == [
        [6],
        *[[1_000_000] * 2] * 2,
    ]
    assert await read(server, [text, too_large, tokens[2]], FILESYSTEM) == [
        *[{FILESYSTEM: None, "message": GONE}] * 2,
        {FILESYSTEM: None, "message": f"Exited with error status 1\n{GONE}"},
    ]
    assert await read(server, [text], "message") == [{"message": None}]

    await server.call("DELETE", f"/submissions/{tokens[4]}", headers={"X-Auth-User": "admin"})
    assert 2_000_000 < blob_bytes(server) < 2_001_000
    await server.stop()
    server.environment["KEPT_WORKSPACES_MAX_BYTES"] = "1M"
    await until_blobs_take(await server.start(), 0)


async def check_that_waiting_gets_it(server):
    for shown in await asyncio.gather(*(run(server, code(RANDOM.format(2)), fields=FILESYSTEM) for _ in range(4))):
        assert (sizes(shown), "message" in shown) == ([1_000_000] * 2, False)
    await until_blobs_take(server, 0)


async def test_a_request_that_waits_for_it_gets_it_whatever_the_total(serve):
    await check_that_waiting_gets_it(await serve(KEPT_WORKSPACES_MAX_BYTES=0))


async def test_so_it_does_from_another_machine(serve, postgresql):
    shared = {"DATABASE_URL": postgresql.new_database(), "KEPT_WORKSPACES_MAX_BYTES": 0}
    await serve(command=(JUDGEPORT, "worker"), **shared)
    await check_that_waiting_gets_it(await serve(COUNT=0, **shared))
