import asyncio
import hashlib
import os
import resource
import signal
import subprocess

import pytest

from tests.support import judge0 as j
from tests.support.judge0 import code, finished, run
from tests.support.server import Server, eventually

ROOM_BYTES = 2**20


@pytest.fixture(params=["tmpfs", "rlimit"] if os.geteuid() == 0 else ["rlimit"])
async def cramped(request, tmp_path):
    """A server, and a function that sets the room on its disk. Only root can mount a small one."""
    server = Server(tmp_path, COUNT=1)

    def resize(size_bytes):
        if request.param == "tmpfs":
            subprocess.run(["mount", "-o", f"remount,size={size_bytes}", server.data_dir], check=True)
        else:
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))

    if request.param == "tmpfs":
        server.data_dir.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "judgeport-test", server.data_dir], check=True)
    try:
        await server.start()
        resize(ROOM_BYTES)
        yield server, resize
    finally:
        await server.stop()
        if request.param == "tmpfs":
            subprocess.run(["umount", server.data_dir], check=True)


@pytest.mark.parametrize("crash", [False, True], ids=["stays up", "is killed"])
async def test_a_full_disk_refuses_new_work_and_loses_none(cramped, crash):
    server, resize = cramped
    early = await run(server, code("echo early"))
    too_large = await j.submit(server, code("head -c 1000000 /dev/zero | tr '\\0' x"))

    async def result_is_waiting():
        return server.events("result_not_stored")

    await eventually(result_is_waiting)
    owed = {too_large: "x" * 1_000_000}
    for number in range(200):
        stdin = f"{number:05}" * 4000
        async with server.http.post("/submissions", json=code("md5sum", stdin=stdin)) as reply:
            body = await reply.json()
        if reply.status != 201:
            break
        owed[body["token"]] = hashlib.md5(stdin.encode()).hexdigest() + "  -\n"
    assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
    assert body["error"].startswith("The database failed")
    assert len(owed) > 1
    await asyncio.gather(*(run(server, code("true", stdin="x" * 50_000), 503) for _ in range(3)))
    assert await j.read(server, [early["token"]]) == [early]

    if crash:
        await server.stop(signal.SIGKILL)
        await server.start()
        assert await j.read(server, [early["token"]]) == [early]
    resize(100 * ROOM_BYTES)
    assert {each["token"]: each["stdout"] for each in await finished(server, list(owed))} == owed
    assert (await run(server, code("echo again")))["stdout"] == "again\n"
    assert (await server.call("GET", "/statistics"))["submissions"]["total"] == len(owed) + 2
    assert (await server.call("GET", "/workers"))[0]["size"] == 0
