"""A limit class that is renamed or removed while the store has its data."""

import asyncio
import signal

import aiohttp
import pytest

from tests.problems.client import stored
from tests.support.judge0 import ACCEPTED, PATIENT, PROCESSING, code, listening, run
from tests.support.server import JUDGEPORT, Server, eventually
from tests.support.store import blob_bytes, command, sql

pytestmark = pytest.mark.all

OLD, NEW = "/classes/old", "/classes/new"


@pytest.fixture
async def old(tmp_path, each_database):
    """A server with the class `old`."""
    (tmp_path / "c.toml").write_text("[classes.old]\n[classes.old_]\n")
    settings = {"COUNT": 1, "ALLOW_CALLBACK_HOSTS": "127.0.0.1", "CALLBACKS_MAX_TRIES": 20, "SHUTDOWN_TIMEOUT_MS": 0}
    server = Server(tmp_path, "--config", tmp_path / "c.toml", **settings, **PATIENT, **each_database)
    try:
        yield await server.start()
    finally:
        await server.stop()


def configure(server, text):
    (server.data_dir.parent / "c.toml").write_text(text)


async def submit(server, base, submission):
    return (await server.call("POST", f"{base}/submissions", 201, json=submission))["token"]


async def upload(server, base, content):
    form = aiohttp.FormData()
    form.add_field("file", content, filename="data")
    return (await server.call("POST", f"{base}/api/v1/file", data=form))["file_id"]


async def until(server, base, token, **fields):
    async def reached():
        return await server.call("GET", f"{base}/submissions/{token}?fields={','.join(fields)}") == fields

    await eventually(reached, 120)


async def test_a_renamed_class_stops_the_start_until_its_data_has_followed(old):
    async with listening(*[500] * 20) as listener:
        owing = (await run(old, code("echo owed", callback_url=listener.url), base=OLD))["token"]
        file_id = await upload(old, OLD, b"kept")
        problem = await stored(old, base=OLD)
        marked = await problem.grade()
        running = await submit(old, OLD, code("sleep 800"))
        await until(old, OLD, running, status_id=PROCESSING)
        queued = await submit(old, OLD, code("echo late"))
        status, said = await command(old, "db", "rename-class", "old", "new")
        assert (status, "Another server" in said or "Stop it first" in said) == (1, True), said
        await old.stop(signal.SIGKILL)

        configure(old, "[classes.new]\nCOUNT = 2\n")
        status, said = await command(old, "serve")
        assert status == 1
        for words in ("3 of its submissions", "judgeport db rename-class old NEW_NAME", "judgeport db drop-class old"):
            assert words in said
        renamed = await command(old, "db", "rename-class", "old", "new")
        assert renamed == (0, "Moved 4 submissions and 1 files from old to new\n")

        listener.statuses.clear()
        await old.start()
        await until(old, NEW, queued, stdout="late\n")
        await until(old, NEW, owing, stdout="owed\n", callback_status="delivered")
    assert await old.call("GET", f"{NEW}/api/v1/file/{file_id}") == "kept"
    problem.path = problem.path.replace(OLD, NEW)
    assert (await problem.read(marked), (await problem.grade())["score"]) == (marked, 1)

    async def running_again():
        return sql(old, f"SELECT attempts FROM judgeport_jobs WHERE token = '{running}'") == [(2,)]

    await eventually(running_again)
    assert not old.events("class_not_defined")


async def test_a_removed_class_can_be_dropped_and_takes_nothing_else_with_it(old):
    kept = {base: await submit(old, base, code("sleep 800")) for base in ("", "/classes/old_")}
    await run(old, code("seq 5000 >made"), base=OLD)
    await (await stored(old, base=OLD)).grade()
    await submit(old, OLD, code("sleep 800"))
    for base in ("", OLD):
        await upload(old, base, b"both")
    await upload(old, OLD, b"its own")
    await old.stop()
    for words, refusal in [
        (("drop-class", "old"), "still have the class old"),
        (("drop-class", "odl"), "Its classes: default, old, old_"),
        (("rename-class", "old", "a/b"), "NEW is up to 24"),
    ]:
        status, said = await command(old, "db", *words)
        assert (bool(status), refusal in said) == (True, True), said

    configure(old, "[classes.old_]\n")
    assert await command(old, "db", "drop-class", "old") == (0, "Deleted 3 submissions and 2 files of old\n")
    for table in ("judgeport_jobs", "judgeport_work"):
        assert {token for (token,) in sql(old, f"SELECT token FROM {table}")} == set(kept.values())
    assert sql(old, "SELECT limit_class FROM judgeport_files") == [("default",)]
    assert (blob_bytes(old), sql(old, "SELECT 1 FROM judgeport_gradings")) == (len(b"both"), [])
    await old.start()


async def test_a_removed_class_with_only_finished_work_is_logged_and_expires_or_is_merged(old):
    recent, ancient = [(await run(old, code("true"), base=OLD))["token"] for _ in range(2)]
    ids = [await upload(old, base, content) for content in (b"1", b"2") for base in ("", OLD)][::2]
    await upload(old, OLD, b"stale")
    await old.stop()
    sql(old, f"UPDATE judgeport_jobs SET finished_at = 1 WHERE token = '{ancient}'")
    sql(old, f"UPDATE judgeport_files SET used_at = 1 WHERE size = 5 OR (id = '{ids[0]}' AND limit_class = 'default')")
    sql(old, f"UPDATE judgeport_files SET used_at = used_at + 9 WHERE id = '{ids[1]}' AND limit_class = 'default'")
    configure(old, "RETENTION_DAYS = 1\n")
    await old.start()

    async def expired():
        return (
            sql(old, "SELECT token FROM judgeport_jobs") == [(recent,)]
            and len(sql(old, "SELECT id FROM judgeport_files")) == 3
        )

    await eventually(expired)
    (warning,) = old.events("class_not_defined")
    assert (warning["name"], "judgeport db rename-class old" in warning["remedy"]) == ("old", True)

    await old.stop()
    merged = await command(old, "db", "rename-class", "old", "default")
    assert merged == (0, "Moved 1 submissions and 2 files from old to default\n")
    await until(await old.start(), "", recent, status_id=ACCEPTED)
    assert {file["id"] for file in (await old.call("GET", "/api/v1/file"))["files"]} == set(ids)


async def test_a_class_that_another_process_has_or_that_a_worker_leaves_out_is_left_alone(serve, postgresql, tmp_path):
    (tmp_path / "c.toml").write_text("[classes.old]\nCOUNT = 1\n")
    shared = {"DATABASE_URL": postgresql.new_database(), "SHUTDOWN_TIMEOUT_MS": 0, **PATIENT}
    having = await serve("--config", tmp_path / "c.toml", **shared)
    done, gone = [(await run(having, code("true"), base=OLD))["token"] for _ in range(2)]
    sql(having, f"UPDATE judgeport_jobs SET limit_class = 'gone' WHERE token = '{gone}'")
    await submit(having, OLD, code("sleep 800"))
    sql(having, "UPDATE judgeport_jobs SET finished_at = 1 WHERE finished_at IS NOT NULL")
    lacking = await serve(RETENTION_DAYS=1, **shared)

    async def swept():
        return (gone,) not in sql(lacking, "SELECT token FROM judgeport_jobs")

    await eventually(swept)
    await asyncio.gather(having.stop(), lacking.stop())

    worker = await serve("--class", "default", command=(JUDGEPORT, "worker"), RETENTION_DAYS=1, **shared)
    assert (done,) in sql(worker, "SELECT token FROM judgeport_jobs")
    with pytest.raises(AssertionError, match="no limit class old"):
        await serve(command=(JUDGEPORT, "worker"), **shared)
