import asyncio
import hmac
import signal

import pytest

from tests.support.judge0 import TEXT, b64, code, finished, listening, read, run, submit, submit_batch, until
from tests.support.server import Server, eventually

SECRET = "shared secret"


@pytest.fixture(scope="module")
async def caller(tmp_path_factory):
    settings = {"ALLOW_CALLBACK_HOSTS": "127.0.0.1", "CALLBACKS_MAX_TRIES": 2, "CALLBACK_SECRET": SECRET}
    server = Server(tmp_path_factory.mktemp("server"), **settings)
    try:
        yield await server.start()
    finally:
        await server.stop()


@pytest.mark.parametrize(
    ("answers", "status"),
    [
        ([204], "delivered"),
        ([500, 200], "delivered"),
        ([500, 503], "failed: HTTP 503"),
        ([307, 302], "failed: HTTP 302"),
    ],
)
async def test_the_same_signed_put_is_sent_until_it_is_taken_and_is_never_redirected(caller, answers, status):
    async with listening(*answers) as listener:
        token = await submit(caller, code("echo hi", callback_url=f"{listener.url}/done?id=1"))
        await until(caller, token, "callback_status", status)

    first = listener.calls[0]
    assert listener.calls == [first] * len(answers)
    assert (first.method, first.path) == ("PUT", "/done?id=1")
    assert (
        first.headers["X-Judgeport-Signature"] == "sha256=" + hmac.digest(SECRET.encode(), first.body, "sha256").hex()
    )
    assert listener.bodies()[0] == await caller.call("GET", f"/submissions/{token}?base64_encoded=true")


async def test_a_listener_that_never_answers_is_given_up_on(serve_on_each):
    server = await serve_on_each(ALLOW_CALLBACK_HOSTS="127.0.0.0/8", CALLBACKS_MAX_TRIES=1, CALLBACKS_TIMEOUT=0.2)
    connections = []
    async with await asyncio.start_server(lambda _, writer: connections.append(writer), "127.0.0.1", 0) as silent:
        url = f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}"
        token = await submit(server, code("true", callback_url=url))
        await until(server, token, "callback_status", "failed: no answer within CALLBACKS_TIMEOUT")
        for writer in connections:
            writer.close()


@pytest.mark.all
async def test_a_callback_that_is_owed_outlives_kill_9(serve_on_each):
    server = await serve_on_each(ALLOW_CALLBACK_HOSTS="127.0.0.1", CALLBACKS_MAX_TRIES=20)
    async with listening(*[500] * 20) as listener:
        token = await submit(server, code("echo kept", callback_url=f"{listener.url}/?secret=hidden"))
        await listener.until_called()
        await until(server, token, "callback_status", "pending")
        await server.stop(signal.SIGKILL)
        assert "hidden" not in server.log_path.read_text()

        listener.statuses.clear()
        await until(await server.start(), token, "callback_status", "delivered")
    assert listener.bodies()[-1]["stdout"] == b64(b"kept\n")
    assert "X-Judgeport-Signature" not in listener.calls[-1].headers


async def test_by_default_a_loopback_address_is_refused_at_once(server):
    async with listening() as listener:
        errors = await run(server, code("true", callback_url=listener.url), 422)
    assert "ALLOW_CALLBACK_HOSTS" in errors["callback_url"][0]


AS_THEY_ARE = """/?s=a%2Fb /a%2fb?s=a%2fb%3D%3d /%7Euser/~?x=%7E%41 /a+b?c=d+e%2B%20 /a/../b/./%2e%2E//c //a /a? /?&&a&=
    /?a=1&a=2;b=?/:@ /100%?x=%zz% /?a[]=1&b={x|y} /@other.test/\\""".split()


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        *((target, target) for target in AS_THEY_ARE),
        ("", "/"),
        ("?s=a%2Fb", "/?s=a%2Fb"),
        ("/a?b#c?d", "/a?b"),
        ("#@other.test/", "/"),
        ("/a b?c d=é%2F \r\n", "/a%20b?c%20d=%C3%A9%2F"),
        ("/ HTTP/1.1\r\nX-Added: 1\t\x7f?\nb", "/%20HTTP/1.1%0D%0AX-Added:%201%09%7F?%0Ab"),
    ],
)
async def test_the_receiver_gets_the_path_and_query_as_they_were_sent(caller, sent, received):
    lines = asyncio.Queue()

    async def take(reader, writer):
        lines.put_nowait((await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")[0].decode())
        writer.write(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(take, "127.0.0.1", 0) as receiver, asyncio.timeout(60):
        await submit(
            caller, code("true", callback_url=f"http://127.0.0.1:{receiver.sockets[0].getsockname()[1]}{sent}")
        )
        assert await lines.get() == f"PUT {received} HTTP/1.1"


async def test_a_user_and_password_in_the_url_are_sent_as_basic_authentication(caller):
    async with listening() as listener:
        await submit(caller, code("true", callback_url=f"HTTP://me:a%2Fb@127.0.0.1:{listener.port}/?s=a%2Fb"))
        await listener.until_called()
    assert (listener.calls[0].path, listener.calls[0].headers["Authorization"]) == (
        "/?s=a%2Fb",
        "Basic " + b64(b"me:a/b"),
    )


async def test_a_receiver_that_hangs_delays_no_other(serve):
    server = await serve(ALLOW_CALLBACK_HOSTS="127.0.0.1", CALLBACKS_TIMEOUT=600, CALLBACKS_MAX_TRIES=1)
    connections = []
    async with await asyncio.start_server(lambda _, writer: connections.append(writer), "127.0.0.1", 0) as silent:
        url = f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}"
        batch = [code("text", TEXT, callback_url=f"{url}/{number}") for number in range(200)]
        await finished(server, await submit_batch(server, batch))
        async with listening() as listener:
            await submit(server, code("true", callback_url=listener.url))
            await listener.until_called()
        assert 1 < len(connections) < 200
        await server.stop(signal.SIGKILL)
        for writer in connections:
            writer.close()


@pytest.mark.all
async def test_a_receiver_that_hangs_holds_only_a_few_large_bodies(serve):
    server = await serve(ALLOW_CALLBACK_HOSTS="127.0.0.1", CALLBACKS_TIMEOUT=600, CALLBACKS_MAX_TRIES=1)
    connections = []
    async with await asyncio.start_server(lambda _, writer: connections.append(writer), "127.0.0.1", 0) as silent:
        url = f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}"
        loud = code("head -c 4000000 /dev/zero; head -c 4000000 /dev/zero >&2", max_file_size=4096)
        tokens = await submit_batch(server, [loud | {"callback_url": url}] * 12)
        await finished(server, tokens, "token")
        async with listening() as listener:
            await submit(server, code("true", callback_url=listener.url))
            await listener.until_called()
        at_once = len(connections)
        silent.close()
        for writer in connections:
            writer.close()
    assert 1 <= at_once <= 6

    async def all_tried():
        return all(each["callback_status"] != "pending" for each in await read(server, tokens, "callback_status"))

    await eventually(all_tried)


@pytest.mark.all
async def test_a_clean_stop_repeats_no_callback(serve_on_each):
    server = await serve_on_each(ALLOW_CALLBACK_HOSTS="127.0.0.1", SHUTDOWN_TIMEOUT_MS=0)
    async with listening(pause_seconds=0.2) as listener:
        tokens = await submit_batch(server, [code("sleep 0.02", callback_url=listener.url)] * 100)
        await listener.until_called(20)
        await server.stop()
        assert len(listener.calls) < 100
        await server.start()
        for token in tokens:
            await until(server, token, "callback_status", "delivered")
    assert sorted(body["token"] for body in listener.bodies()) == sorted(tokens)
