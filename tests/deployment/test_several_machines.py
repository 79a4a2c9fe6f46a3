"""Servers and workers that share a PostgreSQL."""

import asyncio
import signal
import subprocess

import aiohttp
import psycopg
import pytest

from proxy.store.jobs import CHANNEL
from proxy.store.roster import SILENT_SECONDS
from tests.sandbox.inspector import Inspector, Waiter
from tests.support.judge0 import (
    ACCEPTED,
    PATIENT,
    PROCESSING,
    code,
    finished,
    listening,
    project,
    read,
    run,
    submit,
    until,
)
from tests.support.server import JUDGEPORT, environment, eventually
from tests.support.store import sql

pytestmark = pytest.mark.all
WORKER = (JUDGEPORT, "worker")


async def upload(server, content):
    form = aiohttp.FormData()
    form.add_field("file", content, filename="data")
    return (await server.call("POST", "/api/v1/file", data=form))["file_id"]


async def until_workers(server, count, base=""):
    async def counted():
        return (await server.call("GET", f"{base}/workers"))[0]["available"] == count

    await eventually(counted)


async def running_on_a_worker(serve, docker, shared, waiter):
    """A server that runs nothing, a worker that has started the waiter and would drain for it, and the token."""
    server, worker = await asyncio.gather(
        serve(COUNT=0, **shared), serve(command=WORKER, COUNT=1, SHUTDOWN_TIMEOUT_MS=600_000, **shared)
    )
    token = await submit(server, code(waiter.script))
    await Inspector(docker, worker).await_start(waiter)
    return server, worker, token


async def test_nothing_is_lost_when_a_worker_a_server_and_the_database_die(serve, postgresql):
    shared = {"DATABASE_URL": postgresql.new_database(), "COUNT": 1, "ALLOW_CALLBACK_HOSTS": "127.0.0.1"}
    doomed, survivor, *workers = await asyncio.gather(
        *(serve(**shared) for _ in range(2)), *(serve(command=WORKER, **shared) for _ in range(3))
    )
    await until_workers(survivor, 5)
    file_id = await upload(doomed, b"shared")
    assert (await survivor.execute({"cmd": "cat", "stdin": {"file_id": file_id}}))[0]["stdout"] == "shared"

    acknowledged, first_seen = {}, {}

    async def load(listener, *servers):
        """Sends 60 more, and notes each result as it is first seen."""
        wanted = len(acknowledged) + 60
        async with asyncio.timeout(300):
            while len(acknowledged) < wanted:
                number = len(acknowledged)
                sent = code("sleep 0.2; cat; echo $RANDOM$RANDOM >&2", stdin=str(number), callback_url=listener.url)
                async with servers[number % len(servers)].http.post("/submissions", json=sent) as reply:
                    assert reply.status in (201, 503)
                    if reply.status == 201:
                        acknowledged[(await reply.json())["token"]] = str(number)
        for each in await read(survivor, acknowledged, "token,status_id,stderr"):
            if each["status_id"] > PROCESSING:
                first_seen.setdefault(each["token"], each["stderr"])

    async with listening() as listener:
        await load(listener, doomed, survivor)
        await workers[0].stop(signal.SIGKILL)
        await load(listener, doomed, survivor)
        await doomed.stop(signal.SIGKILL)
        await load(listener, survivor)
        await asyncio.to_thread(postgresql.crash)
        await survivor.call("POST", "/submissions", 503, json=code("true"))
        await asyncio.to_thread(postgresql.start)
        await load(listener, survivor)

        results = {each["token"]: each for each in await finished(survivor, acknowledged)}
        assert {token: (each["status_id"], each["stdout"]) for token, each in results.items()} == {
            token: (ACCEPTED, stdin) for token, stdin in acknowledged.items()
        }
        assert first_seen
        assert {token: results[token]["stderr"] for token in first_seen} == first_seen

        async def all_called_back():
            return {body["token"] for body in listener.bodies()} >= set(acknowledged)

        await eventually(all_called_back, 120)
    await until_workers(survivor, 3)
    assert (await run(survivor, code("echo again")))["stdout"] == "again\n"


async def test_a_dead_workers_job_runs_again_and_a_waiting_request_gets_it(serve, postgresql, docker):
    shared = {"DATABASE_URL": postgresql.new_database(), **PATIENT}
    server, first = await asyncio.gather(serve(COUNT=0, **shared), serve(command=WORKER, COUNT=1, **shared))
    waiter = Waiter(after="echo done")
    waiting = asyncio.create_task(run(server, code(waiter.script)))
    await Inspector(docker, first).await_start(waiter)
    await first.stop(signal.SIGKILL)
    await Inspector(docker, await serve(command=WORKER, COUNT=1, **shared), 120).release(waiter)
    async with asyncio.timeout(120):
        assert (await waiting)["stdout"] == "done\n"


async def test_a_worker_that_was_taken_for_dead_does_not_end_its_successors_job(serve, postgresql, docker):
    shared, waiter = {"DATABASE_URL": postgresql.new_database(), **PATIENT}, Waiter(after="echo done")
    server, first, token = await running_on_a_worker(serve, docker, shared, waiter)
    first.process.send_signal(signal.SIGSTOP)
    try:
        second = await serve(command=WORKER, COUNT=1, **shared)
        await Inspector(docker, second, 120).await_start(waiter)
        await Inspector(docker, first).release(waiter)
    finally:
        first.process.send_signal(signal.SIGCONT)
    await first.stop()
    await second.stop(signal.SIGKILL)
    await Inspector(docker, await serve(command=WORKER, COUNT=1, **shared), 120).release(waiter)
    assert (await finished(server, [token]))[0]["stdout"] == "done\n"


async def test_a_draining_worker_is_not_taken_for_dead(serve, postgresql, docker):
    shared, waiter = {"DATABASE_URL": postgresql.new_database(), **PATIENT}, Waiter(after="echo done")
    server, draining, token = await running_on_a_worker(serve, docker, shared, waiter)
    draining.process.terminate()
    await serve(command=WORKER, COUNT=1, **shared)
    await asyncio.sleep(1.5 * SILENT_SECONDS)
    await Inspector(docker, draining).release(waiter)
    async with asyncio.timeout(120):
        assert await draining.process.wait() == 0
    assert await read(server, [token], "stdout") == [{"stdout": "done\n"}]


async def test_a_server_with_a_job_stops_cleanly_while_the_database_is_down(serve, postgresql, docker):
    shared = {"DATABASE_URL": postgresql.new_database(), **PATIENT}
    server, waiter = await serve(**shared), Waiter(after="echo done")
    token = await submit(server, code(waiter.script))
    await Inspector(docker, server).await_start(waiter)
    await asyncio.to_thread(postgresql.crash)
    try:
        await server.stop()
    finally:
        await asyncio.to_thread(postgresql.start)
    assert server.process.returncode == 0
    await Inspector(docker, await server.start(), 120).release(waiter)
    assert (await finished(server, [token]))[0]["stdout"] == "done\n"


async def test_a_server_stops_while_notices_of_finished_submissions_pour_in(serve, postgresql):
    url = postgresql.new_database()

    async def notify():
        async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
            while True:
                await connection.execute("SELECT pg_notify(%s, n::text) FROM generate_series(1, 100) n", [CHANNEL])

    for _ in range(5):
        server = await serve(DATABASE_URL=url, COUNT=0)
        notifying = asyncio.create_task(notify())
        try:
            await until_workers(server, 0)
            await server.stop()
        finally:
            notifying.cancel()
        assert server.process.returncode == 0


async def test_a_worker_takes_only_its_class_and_the_languages_that_it_has(serve, postgresql, tmp_path):
    (tmp_path / "judgeport.toml").write_text("COUNT = 0\n[classes.small]\nCOUNT = 0\n")
    (tmp_path / "worker.toml").write_text("[classes.small]\nCOUNT = 3\n")
    # With this folder, Lua is in an image that has never been built.
    (tmp_path / "languages").mkdir()
    (tmp_path / "languages/lua.toml").write_text("[image]\nprepare = 'exit 1'\n")
    shared, lua = {"DATABASE_URL": postgresql.new_database()}, code("print(1)", 64)
    for_small = ("--config", tmp_path / "worker.toml", "--class", "small")
    server, _ = await asyncio.gather(
        serve("--config", tmp_path / "judgeport.toml", **shared),
        serve(*for_small, command=WORKER, LANGUAGES_DIR=tmp_path / "languages", **shared),
    )
    await until_workers(server, 3, "/classes/small")
    await until_workers(server, 0)

    of_the_default_class = await submit(server, code("true"))
    in_lua = (await server.call("POST", "/classes/small/submissions", 201, json=lua))["token"]
    assert (await run(server, code("echo hi"), base="/classes/small"))["stdout"] == "hi\n"
    assert (await server.call("GET", f"/classes/small/submissions/{in_lua}"))["status"]["id"] == 1
    assert (await server.call("GET", f"/submissions/{of_the_default_class}"))["status"]["id"] == 1

    await serve(*for_small, command=WORKER, **shared)

    async def printed():
        return (await server.call("GET", f"/classes/small/submissions/{in_lua}"))["stdout"]

    assert await eventually(printed) == "1\n"


async def test_db_copy_moves_a_store_whole(serve, postgresql, docker):
    old = await serve(COUNT=1, **PATIENT)
    done = await run(old, code("printf 'é\\xff'; echo kept >file", stdin="\0"), fields="*,post_execution_filesystem")
    file_id = await upload(old, b"\0\xff")
    waiter = Waiter(after="echo late")
    running = await submit(old, code(waiter.script))
    await until(old, running, "status_id", PROCESSING)

    url = postgresql.new_database()

    def copy():
        command = [JUDGEPORT, "db", "copy", url, "--data-dir", old.data_dir]
        return subprocess.run(command, env=environment(), capture_output=True, text=True)

    old.process.send_signal(signal.SIGSTOP)
    assert "Another server is using" in copy().stderr
    await old.stop(signal.SIGKILL)
    assert copy().stdout == "Copied 2 submissions and 1 files\n"
    assert copy().stdout == "Copied 0 submissions and 0 files\n"

    new = await serve(DATABASE_URL=url, **PATIENT)
    assert await read(new, [done["token"]]) == [{k: v for k, v in done.items() if k != "post_execution_filesystem"}]
    assert (await read(new, [done["token"]], "post_execution_filesystem"))[0]["post_execution_filesystem"]
    await Inspector(docker, new).release(waiter)
    assert (await finished(new, [running]))[0]["stdout"] == "late\n"
    async with new.http.get(f"/api/v1/file/{file_id}") as reply:
        assert await reply.read() == b"\0\xff"
    assert (await new.call("GET", "/statistics"))["submissions"]["total"] == 2


async def test_a_submission_costs_no_count_of_the_queue(serve, postgresql):
    url = postgresql.new_database()
    server = await serve(DATABASE_URL=f"{url}?options=-c%20log_statement%3Dall", COUNT=1, SHUTDOWN_TIMEOUT_MS=0)
    before = len(postgresql.log())
    await asyncio.gather(*(submit(server, code("sleep 5")) for _ in range(300)))
    statements = postgresql.log()[before:]
    assert statements.count("INSERT INTO judgeport_jobs") == 300
    assert statements.count("count(") < 100


async def test_a_multi_file_program_is_left_to_a_worker_that_has_its_image(serve, postgresql, tmp_path):
    (tmp_path / "lua.toml").write_text("[image]\nprepare = 'exit 1'\n")
    shared = {"DATABASE_URL": postgresql.new_database()}
    server = await serve(COUNT=0, **shared)
    token = await submit(server, project({"run": "lua -e 'print(1)'"}))
    await serve(command=WORKER, LANGUAGES_DIR=tmp_path, **shared)

    async def passed_on():
        return sql(server, "SELECT image, status_id, attempts FROM judgeport_jobs") == [("lua-custom", 1, 0)]

    await eventually(passed_on)
    assert (await run(server, project({"run": "echo 1"})))["stdout"] == "1\n"
    assert await read(server, [token], "status_id") == [{"status_id": 1}]
