import asyncio
import hashlib
import io
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import psycopg
import pytest

from tests.support import judge0 as j
from tests.support.faber import FILE, HEALTH, upload
from tests.support.judge0 import code, finished, run
from tests.support.postgresql import PostgreSQL
from tests.support.server import Server, eventually
from tests.support.store import command, sql, until_health_is

ROOM_BYTES = 2**20
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")


@contextmanager
def small_disk(directory, size):
    directory.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "judgeport-test", directory], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", directory], check=True)


def fill(directory):
    with (directory / "filler").open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(65536))


@pytest.fixture(params=[pytest.param("tmpfs", marks=as_root), "rlimit"])
async def cramped(request, tmp_path):
    """A server, and a function that sets the room on its disk."""
    server = Server(tmp_path, COUNT=1)

    def resize(size_bytes):
        if request.param == "tmpfs":
            subprocess.run(["mount", "-o", f"remount,size={size_bytes}", server.data_dir], check=True)
        else:
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))

    with small_disk(server.data_dir, ROOM_BYTES) if request.param == "tmpfs" else nullcontext():
        try:
            await server.start()
            resize(ROOM_BYTES)
            yield server, resize
        finally:
            await server.stop()


@pytest.mark.parametrize("crash", [False, True], ids=["stays up", "is killed"])
@pytest.mark.all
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
    assert body["error"] == "The database failed. The server's log has the cause."
    await until_health_is(server, 503)
    assert len(owed) > 1
    await asyncio.gather(*(run(server, code("true", stdin="x" * 50_000), 503) for _ in range(3)))
    assert await j.read(server, [early["token"]]) == [early]

    if crash:
        await server.stop(signal.SIGKILL)
        await server.start()
        assert await j.read(server, [early["token"]]) == [early]
    resize(100 * ROOM_BYTES)
    assert {each["token"]: each["stdout"] for each in await finished(server, list(owed))} == owed
    await until_health_is(server, 200)
    assert (await run(server, code("echo again")))["stdout"] == "again\n"
    assert (await server.call("GET", "/statistics"))["submissions"]["total"] == len(owed) + 2
    assert (await server.call("GET", "/workers"))[0]["size"] == 0


@as_root
@pytest.mark.parametrize("filled_by", ["the store", "something else"])
@pytest.mark.all
async def test_deleting_makes_room_on_a_full_disk(tmp_path, filled_by):
    server = Server(tmp_path, ENABLE_SUBMISSION_DELETE="true", AUTHZ_TOKEN="admin", RETENTION_DAYS=1)
    large, tokens = code("true", stdin="x" * 2_000_000), []

    async def send_until_refused():
        if filled_by == "something else":
            fill(server.data_dir)
        while True:
            async with server.http.post("/submissions", **j.json_body(large)) as reply:
                if reply.status == 503:
                    break
                tokens.append((await reply.json())["token"])
        async with server.http.post("/submissions", **j.json_body(code("true", stdin="x" * 1_000_000))):
            await until_health_is(server, 503)

    with small_disk(server.data_dir, "48M"):
        try:
            await server.start()
            file_id = (await upload(server, io.BytesIO(os.urandom(4_000_000))))["file_id"]
            tokens += [(await run(server, large))["token"] for _ in range(6)]
            await send_until_refused()
            assert "The disk is full" in server.events("disk_full")[0]["remedy"]
            assert str(tmp_path) not in str(await server.call("GET", HEALTH, 503))

            await server.call("DELETE", f"{FILE}/{file_id}", 204)
            await until_health_is(server, 200)
            await send_until_refused()
            for token in tokens[:2]:
                await server.call("DELETE", f"/submissions/{token}", headers={"X-Auth-User": "admin"})
            await until_health_is(server, 200)
            await send_until_refused()

            await finished(server, tokens[2:], "status_id")
            await server.stop()
            sql(server, "UPDATE judgeport_jobs SET finished_at = 1")
            fill(server.data_dir)
            await server.start()
            assert server.events("disk_full")

            async def expired():
                return await j.read(server, tokens, "status_id") == [None] * len(tokens)

            await eventually(expired)
            await until_health_is(server, 200)
            assert (await run(server, large))["status_id"] == j.ACCEPTED
        finally:
            await server.stop()


@as_root
@pytest.mark.parametrize("has_run", [False, True], ids=["at the first start", "with no spare room"])
async def test_a_start_that_a_full_disk_stops_says_so(tmp_path, has_run):
    server = Server(tmp_path)
    with small_disk(server.data_dir, "2M"):
        if has_run:
            await (await server.start()).stop()
            (server.data_dir / "spare-room").unlink()
        fill(server.data_dir)
        status, said = await command(server, "serve")
    assert (status, "The disk is full. Free some of it" in said.splitlines()[-1]) == (1, True), said


@as_root
@pytest.mark.all
async def test_postgresql_on_a_full_disk_fails_health_and_still_deletes(serve):
    with tempfile.TemporaryDirectory() as folder, small_disk(disk := Path(folder, "disk"), "32M"), PostgreSQL() as own:
        Path(folder).chmod(0o755)
        shutil.chown(disk, "postgres")
        url = own.new_database()
        with psycopg.connect(url.replace("store0", "postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
            connection.execute("ALTER DATABASE store0 SET TABLESPACE small")
        server = await serve(DATABASE_URL=url, ENABLE_SUBMISSION_DELETE="true", AUTHZ_TOKEN="admin")
        token = (await run(server, code("seq 9000 >made")))["token"]
        file_id = (await upload(server, b"small"))["file_id"]
        fill(disk)
        await run(server, code("true", stdin=os.urandom(500_000).hex()), 503)
        await until_health_is(server, 503)
        assert server.events("disk_full")
        await server.call("DELETE", f"/submissions/{token}", headers={"X-Auth-User": "admin"})
        await server.call("DELETE", f"{FILE}/{file_id}", 204)
        (disk / "filler").unlink()
        await until_health_is(server, 200)
        await server.stop()
