"""Turns, the queue's size, and what survives the server's end."""

import asyncio
import signal

import pytest

from proxy.jobs.queue import MAX_ATTEMPTS
from tests.sandbox.inspector import Inspector, Waiter
from tests.support import judge0 as j
from tests.support.judge0 import b64, code, finished, listening, read, run, submit, submit_batch, until
from tests.support.server import eventually

FOREVER = code("sleep 800")


async def workers(server):
    return (await server.call("GET", "/workers"))[0]


@pytest.mark.all
async def test_500_submissions_outlive_kill_9(serve_on_each):
    server = await serve_on_each(COUNT=2, ALLOW_CALLBACK_HOSTS="127.0.0.1", CALLBACKS_MAX_TRIES=10)
    async with listening() as listener:
        sent = [code("read n; echo $((n * 7))", stdin=f"{n}\n", callback_url=listener.url) for n in range(500)]
        tokens = await asyncio.gather(*(submit(server, submission) for submission in sent[:100]))
        tokens += await submit_batch(server, sent[100:])
        await listener.until_called(150)
        await server.stop(signal.SIGKILL)
        assert len(listener.calls) < 500

        await server.start()
        owed = {token: f"{n * 7}\n" for n, token in enumerate(tokens)}
        results = await finished(server, tokens)
        assert {each["token"]: each["stdout"] for each in results if each["status_id"] == j.ACCEPTED} == owed

        async def all_delivered():
            return all(each["callback_status"] == "delivered" for each in await read(server, tokens, "callback_status"))

        await eventually(all_delivered)
    called = {(body["token"], body["stdout"]) for body in listener.bodies()}
    assert called == {(token, b64(stdout.encode())) for token, stdout in owed.items()}


@pytest.mark.parametrize("waits", [True, False], ids=["waiting", "polling"])
async def test_a_request_is_not_stuck_behind_a_batch_of_500(serve_on_each, waits):
    server = await serve_on_each(COUNT=1)
    batch = await submit_batch(server, [code("sleep 0.2")] * 500)
    own = (
        await run(server, code("true")) if waits else (await finished(server, [await submit(server, code("true"))]))[0]
    )
    moments = [each["finished_at"] for each in await read(server, batch, "finished_at")]
    assert None in moments
    assert sum(own["created_at"] < moment < own["finished_at"] for moment in moments if moment) <= 3


async def test_count_run_at_once_and_a_full_queue_is_a_503(serve_on_each):
    server = await serve_on_each(COUNT=2, MAX_QUEUE_SIZE=3, **j.PATIENT)
    running = await submit_batch(server, [FOREVER] * 2)
    for token in running:
        await until(server, token, "status_id", j.PROCESSING)
    waiting = await submit_batch(server, [FOREVER] * 2)

    async with server.http.post("/submissions/batch", json={"submissions": [FOREVER] * 2}) as reply:
        assert (reply.status, reply.headers["Retry-After"], await reply.json()) == (
            503,
            "1",
            {"error": "queue is full"},
        )
    waiting.append(await submit(server, FOREVER))
    await run(server, FOREVER, 503)

    assert await read(server, waiting, "status_id") == [{"status_id": j.IN_QUEUE}] * 3
    assert (await workers(server)).items() >= {"size": 3, "working": 2, "idle": 0}.items()


async def test_a_submission_finishes_after_its_client_hangs_up(serve_on_each, docker):
    server = await serve_on_each(COUNT=1, ALLOW_CALLBACK_HOSTS="127.0.0.1", **j.PATIENT)
    inspector, waiter = Inspector(docker, server), Waiter(after="echo late")
    async with listening() as listener:
        request = asyncio.create_task(run(server, code(waiter.script, callback_url=listener.url)))
        await inspector.await_start(waiter)
        request.cancel()
        await inspector.release(waiter)
        await listener.until_called()
    assert listener.bodies()[0]["stdout"] == b64(b"late\n")
    assert (await run(server, code("true")))["status_id"] == j.ACCEPTED


@pytest.mark.all
async def test_only_crashes_count_against_a_submission(serve):
    """On SQLite alone: only there does a restart put the status back, which shows when a new attempt has begun."""
    server = await serve(COUNT=1, SHUTDOWN_TIMEOUT_MS=0, AUTHZ_TOKEN="admin", **j.PATIENT)

    async def listed():
        return (await server.call("GET", "/submissions?X-Auth-User=admin"))["submissions"]

    request = asyncio.create_task(run(server, FOREVER, 503))
    token = (await eventually(listed))[0]["token"]
    await until(server, token, "status_id", j.PROCESSING)
    server.process.terminate()
    assert await request == {"error": "The server is shutting down"}
    assert await server.process.wait() == 0

    for _ in range(MAX_ATTEMPTS):
        await server.start()
        await until(server, token, "status_id", j.PROCESSING)
        await server.stop(signal.SIGKILL)
    (result,) = await finished(await server.start(), [token])
    assert (result["status_id"], result["message"]) == (j.INTERNAL_ERROR, "Its worker stopped in each of 5 attempts")
