"""A store at revision 0003, with data in it, opens whole."""

import hashlib
import subprocess
import time

import alembic.command
import alembic.config
import msgspec
import pytest
import sqlalchemy as sa

from tests.support.faber import FILE, upload
from tests.support.judge0 import ACCEPTED, BASH, UNKNOWN_TOKEN
from tests.support.server import JUDGEPORT, Server, environment
from tests.support.store import sql

A, B = ({"Authorization": key} for key in ("key-a", "key-b"))
CONTENTS = {"used": b"\0\xff old", "idle": b"idle", "again": b"again", "deleted": b""}
IDS = {name: hashlib.sha256(content).hexdigest() for name, content in CONTENTS.items()}


def write_old_store(directory, url=None):
    directory.mkdir()
    engine = sa.create_engine(url.replace("://", "+psycopg://") if url else f"sqlite:///{directory}/judgeport.db")
    with engine.begin() as connection:
        config = alembic.config.Config(attributes={"connection": connection})
        config.set_main_option("script_location", "proxy.store:migrations")
        alembic.command.upgrade(config, "0003")
        files, submissions = (
            sa.Table(name, sa.MetaData(), autoload_with=connection) for name in ("files", "submissions")
        )
        for at, (name, content) in enumerate(CONTENTS.items()):
            row = {"limit_class": "default", "id": IDS[name], "filename": name, "content_type": "text/x-old"}
            row |= {"size": len(content), "created_at": at, "used_at": time.time() - 2000, "content": content}
            connection.execute(files.insert(), row)
        row = {"token": UNKNOWN_TOKEN, "limit_class": "default", "extra": False, "language_id": BASH, "batch": ""}
        row |= {"status_id": ACCEPTED, "attempts": 1, "created_at": 1, "finished_at": 2, "callback_tries": 0}
        connection.execute(submissions.insert(), row | {"result": msgspec.msgpack.encode({"status": ACCEPTED})})
    engine.dispose()


async def check_all_is_there(server):
    async def names(headers):
        return [file["filename"] for file in (await server.call("GET", FILE, headers=headers))["files"]]

    path = f"/submissions/{UNKNOWN_TOKEN}?fields=status_id"
    assert await server.call("GET", path, headers=A) == {"status_id": ACCEPTED}
    assert await names(A) == await names(B) == list(CONTENTS)
    assert (await server.call("GET", FILE, headers=A))["files"][0] == {
        "id": IDS["used"],
        "filename": "used",
        "content_type": "text/x-old",
        "size": 6,
        "created_at": "1970-01-01T00:00:00Z",
    }
    (result,) = await server.execute({"cmd": "sha256sum", "stdin": {"file_id": IDS["used"]}}, headers=B)
    assert result["stdout"].split()[0] == IDS["used"]
    await server.call("DELETE", f"{FILE}/{IDS['deleted']}", 204, headers=A)

    assert (await upload(server, b"again", "mine", headers=A))["already_exists"] is True
    assert await server.call("GET", f"{FILE}/{IDS['again']}", headers=A) == "again"
    assert await names(A) == ["used", "idle", "mine"]
    sql(server, "UPDATE judgeport_files SET used_at = used_at - 2000")
    assert (await names(A), await names(B)) == (["used", "mine"], ["used"])


async def test_uploads_from_before_they_had_owners_serve_every_key_until_they_expire(tmp_path, each_database):
    server = Server(tmp_path, API_KEY="key-a,key-b", **each_database)
    write_old_store(server.data_dir, each_database.get("DATABASE_URL"))
    try:
        await check_all_is_there(await server.start())
    finally:
        await server.stop()


@pytest.mark.all
async def test_db_copy_takes_an_old_store(tmp_path, serve, postgresql):
    url = postgresql.new_database()
    write_old_store(tmp_path / "data")
    subprocess.run([JUDGEPORT, "db", "copy", url, "--data-dir", tmp_path / "data"], env=environment(), check=True)
    await check_all_is_there(await serve(API_KEY="key-a,key-b", DATABASE_URL=url))
