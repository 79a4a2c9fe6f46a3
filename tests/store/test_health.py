"""/health says whether the store can take work, and only the log says why not."""

import asyncio

import pytest

from tests.support.faber import HEALTH
from tests.support.judge0 import code, run
from tests.support.postgresql import PostgreSQL
from tests.support.store import command, place_of, sql, until_health_is

UNABLE = "The store cannot take work. The server's log has the cause."


async def test_it_writes_nothing(serve):
    server = await serve()
    await run(server, code("true"))
    log = server.data_dir / "judgeport.db-wal"
    before = log.read_bytes()
    await asyncio.gather(*(server.call("GET", HEALTH) for _ in range(100)))
    assert log.read_bytes() == before


@pytest.mark.all
async def test_damage_that_no_request_has_met_is_logged_and_fails_it_until_a_restore(serve, tmp_path):
    server = await serve()
    await run(server, code("true", stdin="x" * 1_000_000))
    await server.stop()
    await command(server, "backup", tmp_path / "backup")
    with place_of(server).open("r+b") as file:
        file.seek(500_000)
        file.write(b"\xff" * 20_000)
    await until_health_is(await server.start(), 503)
    assert (await server.call("GET", HEALTH, 503))["error"] == UNABLE
    (error,) = server.events("store_damaged")
    assert (error["level"], "judgeport restore" in error["remedy"]) == ("error", True)
    await server.stop()

    status, said = await command(server, "backup", tmp_path / "backup", "--force")
    assert (status, "damaged" in said) == (1, True), said
    place_of(server).write_bytes(b"no database" * 999)
    status, said = await command(server, "serve")
    assert (status, "The store is damaged" in said.splitlines()[-1]) == (1, True), said
    assert (await command(server, "restore", tmp_path / "backup"))[0] == 1
    assert (await command(server, "restore", tmp_path / "backup", "--force"))[0] == 0
    await (await server.start()).call("GET", HEALTH)
    assert len(sql(server, "SELECT id FROM judgeport_jobs")) == 1


@pytest.mark.all
async def test_it_fails_while_postgresql_is_stalled_down_or_read_only_and_recovers(serve):
    with PostgreSQL() as postgresql:
        server = await serve(DATABASE_URL=postgresql.new_database())
        await server.call("GET", HEALTH)
        with postgresql.stalled():
            for reply in await asyncio.gather(*(server.call("GET", HEALTH, 503) for _ in range(20))):
                assert reply["error"] == UNABLE
        await until_health_is(server, 200)

        sql(server, "ALTER DATABASE store0 SET default_transaction_read_only = on")
        postgresql.crash()
        assert (await server.call("GET", HEALTH, 503))["error"] == UNABLE
        for reply in (await run(server, code("true"), 503), await server.call("GET", "/api/v1/file", 503)):
            assert ("127.0.0.1" in str(reply), str(postgresql.port) in str(reply)) == (False, False)
        assert any(str(postgresql.port) in error["cause"] for error in server.events("store_failed"))

        postgresql.start()
        await server.call("GET", "/api/v1/file")
        await server.call("GET", HEALTH, 503)
        sql(server, "SET TRANSACTION READ WRITE; ALTER DATABASE store0 RESET default_transaction_read_only")
        postgresql.crash()
        postgresql.start()
        await until_health_is(server, 200)
        assert (await run(server, code("echo back")))["stdout"] == "back\n"
        await server.stop()
