"""PostgreSQL as it is rented: behind a pooler, and with failovers."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager

import pytest

from proxy.jobs.queue import MAX_ATTEMPTS
from tests.problems.client import stored
from tests.sandbox.inspector import Inspector, Waiter
from tests.support.judge0 import INTERNAL_ERROR, PATIENT, code, finished, run, submit, submit_batch
from tests.support.ports import free_port
from tests.support.programs import running
from tests.support.relay import relay_to
from tests.support.server import JUDGEPORT, Server, eventually
from tests.support.store import command, sql, until_health_is

pytestmark = pytest.mark.deployment

WITHOUT_TIMERS = """
import proxy.jobs.watchers, proxy.store.roster
proxy.jobs.watchers.RECHECK_SECONDS = proxy.store.roster.BEAT_SECONDS = proxy.store.roster.SILENT_SECONDS = 3600
from proxy.cli import main
main()
"""
"""judgeport without the looks that it takes now and then, so that what it fails to notice is never done."""


@asynccontextmanager
async def pgbouncer(directory, postgresql, mode):
    """Yields the URL of a new database. Its pool has one connection, so every client meets what another left."""
    port = free_port()
    (directory / "users").write_text('"judgeport" ""\n')
    (directory / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgresql.port}\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {directory}/users\npool_mode = {mode}\ndefault_pool_size = 1\n"
    )
    user = ["--user", "postgres"] if os.geteuid() == 0 else []  # it will not run as root
    async with running(port, "pgbouncer", "--quiet", *user, directory / "pgbouncer.ini"):
        yield postgresql.new_database().replace(f":{postgresql.port}/", f":{port}/")


async def test_behind_a_transaction_pooler_all_is_noticed_and_no_state_is_left(serve, postgresql, docker, tmp_path):
    async with pgbouncer(tmp_path, postgresql, "transaction") as url:
        shared = {"DATABASE_URL": url, "WALL_TIMEOUT_MS": 100_000, **PATIENT}
        server, worker = await asyncio.gather(
            serve(command=(sys.executable, "-c", WITHOUT_TIMERS, "serve"), COUNT=0, **shared),
            serve(command=(sys.executable, "-c", WITHOUT_TIMERS, "worker"), COUNT=2, **shared),
        )
        await server.call("GET", "/workers")
        async with asyncio.timeout(120):
            replies = await asyncio.gather(*(run(server, code(f"echo {number}")) for number in range(12)))
            assert [reply["stdout"] for reply in replies] == [f"{number}\n" for number in range(12)]
            tokens = await submit_batch(server, [code("echo batch")] * 12)
            assert await finished(server, tokens, "stdout") == [{"stdout": "batch\n"}] * 12

            cases = [{"stdin": "go", "expected": "go"}, {"stdin": "wait", "expected": "wait"}]
            problem = await stored(server, {"kind": "stdio", "cases": cases, "limits": {"wall_ms": 100_000}})
            assert (await problem.grade("print(input())"))["verdict"] == "accepted"
            waiter, names = Waiter(), []
            source = f"read word; if [ $word = wait ]; then\n{waiter.script}\nfi; echo $word"
            async for _, name, _ in problem.events(await problem.submit(source, language="bash")):
                names.append(name)
                if names == ["compile", "case"]:
                    await Inspector(docker, worker).release(waiter)
            assert names == ["compile", "case", "case", "end"]

        idle = Server(tmp_path, DATABASE_URL=url)
        assert (await command(idle, "backup", str(tmp_path / "backup")))[0] == 0
        left = """
            SELECT name FROM pg_prepared_statements UNION ALL SELECT pg_listening_channels()
            UNION ALL SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val
            UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"""
        assert sql(server, left) == []
        for each in (server, worker):
            assert (len(each.events("pooler_found")), each.events("store_failed")) == (1, [])
        await asyncio.gather(server.stop(), worker.stop())
        assert (await command(idle, "restore", str(tmp_path / "backup"), "--force"))[0] == 0


async def test_a_pooler_that_allows_no_transaction_stops_the_start(serve, postgresql, tmp_path):
    async with pgbouncer(tmp_path, postgresql, "statement") as url:
        with pytest.raises(AssertionError, match=r"Cannot open the database at DATABASE_URL: .*statement pooling"):
            await serve(DATABASE_URL=url)


async def test_a_server_outlives_connections_that_fall_silent_and_the_locks_that_they_hold(serve, postgresql):
    async with relay_to(postgresql.port) as relay:
        server = await serve(DATABASE_URL=postgresql.new_database().replace(f":{postgresql.port}/", f":{relay.port}/"))
        assert (await run(server, code("echo before")))["stdout"] == "before\n"
        relay.fall_silent_before_the_commit_of(b"available")  # a heartbeat, whose row the next one needs

        async def listening_again():
            return relay.silent and relay.listeners[-1] not in relay.silent

        await until_health_is(server, 503)
        await eventually(listening_again)
        await until_health_is(server, 200)
        async with asyncio.timeout(60):
            await server.call("GET", "/workers")
            assert (await run(server, code("echo after")))["stdout"] == "after\n"
        await server.stop()
        assert server.process.returncode == 0


async def test_five_dead_workers_end_a_submission_and_one_that_was_stopped_does_not_count(serve, postgresql, docker):
    shared, waiter = {"DATABASE_URL": postgresql.new_database(), "SHUTDOWN_TIMEOUT_MS": 0, **PATIENT}, Waiter()
    server = await serve(COUNT=0, **shared)
    token = await submit(server, code(waiter.script))
    for ending in (signal.SIGTERM, *[signal.SIGKILL] * MAX_ATTEMPTS):
        worker = await serve(command=(JUDGEPORT, "worker"), COUNT=1, **shared)
        await Inspector(docker, worker).await_start(waiter)
        await worker.stop(ending)
        sql(server, "UPDATE judgeport_workers SET seen_at = seen_at - 60")  # in place of the wait for its silence
    await serve(command=(JUDGEPORT, "worker"), COUNT=1, **shared)
    async with asyncio.timeout(60):
        (result,) = await finished(server, [token])
    assert (result["status_id"], result["message"]) == (INTERNAL_ERROR, "Its worker stopped in each of 5 attempts")
