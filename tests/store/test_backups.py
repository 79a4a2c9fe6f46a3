import io
import os
import re
import shutil
import signal
import sqlite3
import stat
from contextlib import closing

import pytest

from contracts.errors import SetupError
from proxy.store import backups
from proxy.store.schema import metadata
from tests.problems.client import doubling, stored
from tests.support.faber import FILE, HEALTH, upload
from tests.support.judge0 import PATIENT, PROCESSING, code, finished, read, run, submit, submit_batch, until
from tests.support.server import Server
from tests.support.store import command, place_of, sql

pytestmark = pytest.mark.all


def everything_in(server):
    """Apart from the roster, which changes by the second."""
    tables = [table for table in metadata.sorted_tables if table.name != "judgeport_workers"]
    return {
        table.name: sql(server, f"SELECT {', '.join(table.c.keys())} FROM {table.name} ORDER BY 1, 2")
        for table in tables
    }


async def send_more(server, count):
    for _ in range(count // 10):
        await finished(server, await submit_batch(server, [code("echo more")] * 10))


async def with_data(server):
    await upload(server, io.BytesIO(os.urandom(2_500_000)))
    await (await stored(server, doubling(statement="x" * 9000))).grade()
    return [(await run(server, code(source)))["token"] for source in ("echo plain", "seq 9000 >made")]


async def refused(server, words, *arguments):
    status, said = await command(server, *arguments)
    assert (status, words in said, "Traceback" in said) == (1, True, False), said


@pytest.mark.parametrize("more", [30, 180])
async def test_a_restore_after_a_crash_gives_exactly_the_backup(serve_on_each, tmp_path, more):
    server, backup = await serve_on_each(), tmp_path / "a backup?#%41"
    tokens = await with_data(server)
    before, shown = everything_in(server), await read(server, tokens, "*")
    assert all(before.values())
    assert (await command(server, "backup", backup))[0] == 0
    assert (list(tmp_path.iterdir()), stat.S_IMODE(backup.stat().st_mode)) == ([backup], 0o600)
    await refused(server, "exists", "backup", backup)
    await refused(server, "Stop it first", "restore", backup, "--force")
    await send_more(server, more)
    await server.stop(signal.SIGKILL)
    if "DATABASE_URL" in server.environment:  # to shorten the wait for its silence
        sql(server, "UPDATE judgeport_workers SET seen_at = seen_at - 8")

    await refused(server, "pass --force", "restore", backup)
    assert (await command(server, "restore", backup, "--force"))[0] == 0
    await server.start()
    assert (everything_in(server), await read(server, tokens, "*")) == (before, shown)
    await server.call("GET", HEALTH)
    assert (await run(server, code("echo next")))["stdout"] == "next\n"


@pytest.mark.parametrize(("by", "more"), [("sqlite3", 30), ("judgeport", 180)])
async def test_a_backup_that_is_copied_over_a_crashed_store_is_not_spoilt_by_its_log(serve, tmp_path, by, more):
    server, backup = await serve(), tmp_path / "backup"
    await run(server, code("echo plain"))
    before = everything_in(server)
    if by == "judgeport":
        await command(server, "backup", backup)
    else:
        with closing(sqlite3.connect(place_of(server))) as store, closing(sqlite3.connect(backup)) as copy:
            store.backup(copy)
    for _ in range(2):  # the second time, the store is itself that backup
        await send_more(server, more)
        await server.stop(signal.SIGKILL)
        assert not (await server.start()).events("stale_log_set_aside")
        assert len(everything_in(server)["judgeport_jobs"]) == 1 + more
        await send_more(server, more)
        await server.stop(signal.SIGKILL)
        shutil.copyfile(backup, place_of(server))
        assert (await server.start()).events("stale_log_set_aside")
        assert everything_in(server) == before


async def test_a_file_that_is_not_a_whole_backup_is_refused_by_name_and_changes_nothing(serve_on_each, tmp_path):
    server, backup = await serve_on_each(), tmp_path / "backup"
    await with_data(server)
    await server.stop()
    await command(server, "backup", backup)
    before, whole = everything_in(server), backup.read_bytes()
    unsealed = whole[:40] + bytes(4) + whole[44:]

    def changed(statement, content=unsealed):
        (path := tmp_path / "changed").write_bytes(content)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(statement)
        return path.read_bytes()

    for name, content, words in [
        ("empty", b"", "is not a judgeport backup"),
        ("text", b"-- PostgreSQL database dump\n" * 9, "is not a judgeport backup"),
        ("foreign", changed("CREATE TABLE submissions (id)", b""), "is not a judgeport backup"),
        ("one bit", whole[:1_500_100] + bytes([whole[1_500_100] ^ 1]) + whole[1_500_101:], "is damaged"),
        ("cut", unsealed[:1_000_000], "is damaged"),
        ("holed", unsealed[:1_000_000] + bytes(50_000) + unsealed[1_050_000:], "is damaged"),
        ("newer", changed("UPDATE judgeport_version SET version_num = '9999'"), "was not restored: it or the store"),
        ("lacking", changed("DROP TABLE judgeport_workspaces"), "was not restored"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(SetupError, match=re.escape(f"{tmp_path / name} {words}")):
            backups.restore(place_of(server), tmp_path / name, replace=True, progress=print)
    assert everything_in(server) == before


async def test_a_backup_never_takes_the_place_of_the_store_and_needs_one(tmp_path, each_database):
    server = Server(tmp_path, **each_database)
    await refused(server, "There is no store", "backup", tmp_path / "backup")
    await refused(server, "the store's own files", "backup", server.data_dir / "judgeport.db-wal", "--force")
    assert not list(tmp_path.iterdir())


async def test_a_backup_moves_between_the_databases_with_its_queue(serve, postgresql, tmp_path_factory):
    server, backup = await serve(COUNT=1, SHUTDOWN_TIMEOUT_MS=0, **PATIENT), tmp_path_factory.mktemp("kept") / "backup"
    tokens = await with_data(server)
    await until(server, await submit(server, code("sleep 800")), "status_id", PROCESSING)
    queued = await submit(server, code("echo queued"))
    shown, uploads = await read(server, tokens, "*"), await server.call("GET", FILE)
    for database in ({"DATABASE_URL": postgresql.new_database()}, {}):
        assert (await command(server, "backup", backup, "--force"))[0] == 0
        server = Server(tmp_path_factory.mktemp("server"), COUNT=2, SHUTDOWN_TIMEOUT_MS=0, **PATIENT, **database)
        assert (await command(server, "restore", backup))[0] == 0
        try:
            await until(await server.start(), queued, "stdout", "queued\n")
            assert (await read(server, tokens, "*"), await server.call("GET", FILE)) == (shown, uploads)
        finally:
            await server.stop()
