"""Slots, and the ways in which a request ends early."""

import asyncio
import signal

from tests.sandbox.inspector import Inspector, Waiter
from tests.support.faber import EXECUTE, FOREVER, HEALTH, TRUE, metrics, under_way, until_slots_in_use, upload
from tests.support.server import eventually


async def commands_in_the_container(docker, server):
    top = await docker._query_json(f"containers/{server.events('container_started')[-1]['container']}/top")
    return [process[-1] for process in top["Processes"]]


async def test_a_request_holds_its_widest_step_and_one_that_does_not_fit_is_not_queued(tight):
    holder = asyncio.create_task(tight.execute(FOREVER, [TRUE, TRUE]))
    try:
        await until_slots_in_use(tight, 2)
        async with tight.http.post(EXECUTE, json=[TRUE, [TRUE, TRUE]]) as reply:
            assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
            refusal = await reply.json()
        assert refusal["code"] == "capacity_exhausted"
        assert "MAX_CONCURRENCY is 3" in refusal["error"]
        assert (await tight.execute(TRUE, TRUE))[1]["exit_code"] == 0
        assert (await metrics(tight))["faber_execution_slots_in_use",] == 2
        await tight.call("POST", EXECUTE, 422, json=[[TRUE, {"cmd": ""}]])  # retrying this one would not help
    finally:
        holder.cancel()
        await until_slots_in_use(tight, 0)


async def test_a_disconnect_ends_the_tasks_and_frees_the_slots(tight, docker):
    async def all_asleep():
        return (await commands_in_the_container(docker, tight)).count("sleep 600") == 3

    request = await under_way(tight, [FOREVER] * 3)
    await eventually(all_asleep)
    request.cancel()
    await until_slots_in_use(tight, 0)
    assert "sleep 600" not in await commands_in_the_container(docker, tight)
    assert [result["exit_code"] for result in (await tight.execute([TRUE] * 3))[0]] == [0, 0, 0]


async def until_draining(server):
    async def draining():
        async with server.http.get(HEALTH) as reply:
            return (reply.status, (await reply.json())["status"]) == (503, "shutting_down")

    server.process.send_signal(signal.SIGTERM)
    await eventually(draining)


async def test_a_draining_server_refuses_new_work_and_finishes_the_old(serve, docker):
    server = await serve(SHUTDOWN_TIMEOUT_MS=600_000, WALL_TIMEOUT_MS=600_000, OVERALL_TIMEOUT_MS=600_000)
    endless = await under_way(server, FOREVER)  # keeps the server draining for as long as the test needs
    waiter = Waiter()
    finite = asyncio.create_task(server.execute(waiter.task, {"cmd": "echo", "args": ["done"]}))
    await until_slots_in_use(server, 2)
    await until_draining(server)
    assert (await server.call("POST", EXECUTE, 503, json=[TRUE]))["code"] == "shutting_down"
    assert (await upload(server, b"late", expect=503))["code"] == "shutting_down"
    await Inspector(docker, server).release(waiter)
    assert (await finite)[1]["stdout"] == "done\n"
    endless.cancel()
    assert await server.process.wait() == 0


async def test_work_that_outlasts_the_shutdown_timeout_gets_a_503_and_not_a_verdict(serve):
    server = await serve(SHUTDOWN_TIMEOUT_MS=100, WALL_TIMEOUT_MS=600_000, OVERALL_TIMEOUT_MS=600_000)
    request = await under_way(server, FOREVER, expect=503)
    server.process.send_signal(signal.SIGINT)
    assert (await request)["code"] == "shutting_down"
    assert await server.process.wait() == 0
