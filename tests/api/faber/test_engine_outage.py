"""The Docker engine goes out of reach, and comes back. A relay stands between the two, so it never really stops."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from proxy.sandbox.docker import address_of, connect
from tests.support.faber import EXECUTE, FOREVER, HEALTH, TRUE, under_way


async def pour(source, sink):
    with suppress(ConnectionError):
        while data := await source.read(65536):
            sink.write(data)
    sink.close()


@asynccontextmanager
async def relay(path):
    async with connect() as docker:
        engine = urlsplit(address_of(docker)).path
    writers = []

    async def carry(from_client, to_client):
        from_engine, to_engine = await asyncio.open_unix_connection(engine)
        writers.extend([to_client, to_engine])
        await asyncio.gather(pour(from_client, to_engine), pour(from_engine, to_client))

    listener = await asyncio.start_unix_server(carry, path)
    try:
        yield
    finally:
        listener.close()
        for writer in writers:
            writer.close()


async def test_an_outage_is_a_503_and_not_a_verdict_and_the_server_recovers(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("relay") / "sock"
    async with relay(path):
        server = await serve(DOCKER_HOST=f"unix://{path}", WALL_TIMEOUT_MS=600_000, OVERALL_TIMEOUT_MS=600_000)
        request = await under_way(server, FOREVER, expect=503)

    assert (await request)["code"] == "sandbox_unavailable"
    async with server.http.post(EXECUTE, json=[TRUE]) as reply:
        assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        assert path.parent.name not in await reply.text()
    health = await server.call("GET", HEALTH, 503)
    assert health["status"] == "unavailable"
    assert health["error"] == "No sandbox can run. The server's log has the cause."
    assert "The sandbox container did not start" in server.events("sandbox_unavailable")[-1]["cause"]

    async with relay(path):
        assert (await server.execute(TRUE))[0]["exit_code"] == 0
        assert (await server.call("GET", HEALTH))["status"] == "ok"
        await server.stop()
