"""A store that the release wrote opens whole, by every way that it can come."""

import base64
import hashlib
import io
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.support import released
from tests.support.faber import FILE, upload
from tests.support.judge0 import ACCEPTED, listening
from tests.support.server import Server, eventually
from tests.support.store import blob_bytes, command, place_of, sql

pytestmark = pytest.mark.all

A, B = ({"Authorization": key, "X-Auth-Token": key} for key in ("key-a", "key-b"))
CONTENTS = {"used": b"\0\xff old", "idle": b"idle", "again": b"again", "deleted": b""}
IDS = {name: hashlib.sha256(content).hexdigest() for name, content in CONTENTS.items()}
FILESYSTEM = "post_execution_filesystem"


@pytest.fixture
async def server_on(tmp_path):
    """Makes servers with the release's settings, on one data directory."""
    (tmp_path / "c.toml").write_text("[classes.small]\n")
    made = []

    def make(**database):
        settings = {"API_KEY": "key-a,key-b", "ALLOW_CALLBACK_HOSTS": "127.0.0.1", "KEPT_WORKSPACES_MAX_BYTES": 0}
        made.append(Server(tmp_path, "--config", tmp_path / "c.toml", **settings, **database))
        return made[-1]

    yield make
    for server in made:
        await server.stop()


@pytest.fixture
async def listener():
    async with listening() as listener:
        yield listener


def unzipped(shown):
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(shown[FILESYSTEM]))) as archive:
        return shown | {FILESYSTEM: {name: archive.read(name) for name in archive.namelist()}}


async def check_submissions(server, said, listener):
    for path, shown in said["finished"].items():
        assert unzipped(await server.call("GET", f"{path}?fields=*,{FILESYSTEM}", headers=A)) == unzipped(shown)

    async def all_ran():
        shown = [await server.call("GET", f"{path}?fields=status_id,stdout", headers=A) for path in said["unfinished"]]
        return all(each["status_id"] >= ACCEPTED for each in shown) and shown

    assert await eventually(all_ran) == [{"status_id": ACCEPTED, "stdout": out} for out in said["unfinished"].values()]
    await listener.until_called(2)
    assert sorted(call.path for call in listener.calls) == ["/owed", "/queued"]
    assert said["owed"].rpartition("/")[2] in [body["token"] for body in listener.bodies()]
    assert (await server.call("GET", "/statistics", headers=A))["submissions"]["total"] >= 9


async def check_uploads(server, said):
    """They are from before uploads had owners, and serve every key until they expire."""

    async def names(headers):
        return [file["filename"] for file in (await server.call("GET", FILE, headers=headers))["files"]]

    for path, listing in said["uploads"].items():
        assert await server.call("GET", path, headers=A) == await server.call("GET", path, headers=B) == listing
    (result,) = await server.execute({"cmd": "sha256sum", "stdin": {"file_id": IDS["used"]}}, headers=B)
    assert result["stdout"].split()[0] == IDS["used"]
    assert await server.call("GET", f"/classes/small{FILE}/{IDS['idle']}", headers=A) == "idle"
    assert await server.call("GET", f"{FILE}/{IDS['deleted']}", headers=A) == ""
    await server.call("DELETE", f"{FILE}/{IDS['deleted']}", 204, headers=A)

    assert (await upload(server, b"again", "mine", headers=A))["already_exists"] is True
    assert await server.call("GET", f"{FILE}/{IDS['again']}", headers=A) == "again"
    assert await names(A) == ["used", "idle", "mine"]
    sql(server, "UPDATE judgeport_files SET used_at = used_at - 2000")
    assert (await names(A), await names(B)) == (["used", "mine"], ["used"])


async def check_all_is_there(server, said, listener):
    await check_submissions(await server.start(), said, listener)
    await check_uploads(server, said)


async def test_a_start_migrates_it_and_runs_its_queue(server_on, each_database, listener):
    server = server_on(**each_database)
    await check_all_is_there(server, released.install(server, listener.port), listener)


async def test_the_backup_in_the_releases_docs_is_restored(server_on, each_database, listener, tmp_path):
    old, new = server_on(), server_on(**each_database)
    said = released.install(old, listener.port)
    with closing(sqlite3.connect(place_of(old))) as store, closing(sqlite3.connect(tmp_path / "backup")) as backup:
        store.backup(backup)  # as `.backup` does
    shutil.rmtree(old.data_dir)
    before = (tmp_path / "backup").read_bytes()
    assert (await command(new, "restore", tmp_path / "backup"))[0] == 0
    assert (tmp_path / "backup").read_bytes() == before
    await check_all_is_there(new, said, listener)


async def test_a_backup_does_not_migrate_the_store(server_on, each_database, tmp_path):
    released.install(server := server_on(**each_database))
    status, said = await command(server, "backup", tmp_path / "backup")
    assert (status, "pg_dump" in said) == ((1, True) if each_database else (0, False)), said
    assert sql(server, "SELECT version_num FROM alembic_version") == [("0003",)]


async def test_work_left_in_sqlite_is_logged_until_db_copy_has_taken_it(server_on, postgresql, listener):
    said = released.install(old := server_on(), listener.port)
    new = await server_on(DATABASE_URL=postgresql.new_database()).start()
    (error,) = new.events("work_left_in_sqlite")
    assert (error["level"], error["cause"].split()[0], "judgeport db copy" in error["remedy"]) == ("error", "9", True)
    assert sql(old, "SELECT version_num FROM alembic_version") == [("0003",)]
    await upload(new, b"idle", headers=A)  # a blob that both have
    sql(new, "UPDATE judgeport_files SET limit_class = 'small', owner = 'another'")
    await new.stop()

    assert (await command(new, "db", "copy"))[1].endswith("Copied 14 submissions and 5 files\n")
    assert (await command(new, "db", "copy"))[1].endswith("Copied 0 submissions and 0 files\n")
    assert blob_bytes(new) == sum(map(len, CONTENTS.values()))
    await check_all_is_there(new, said, listener)
    assert not new.events("work_left_in_sqlite")
    await new.stop()
    sql(new, "DELETE FROM judgeport_jobs")  # as retention does
    assert not (await new.start()).events("work_left_in_sqlite")
