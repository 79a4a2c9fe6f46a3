"""Cancelled requests, lost containers and a killed server leave nothing behind, and cost no wrong verdict."""

import asyncio
import signal

import pytest

from tests.sandbox.inspector import Inspector, Waiter
from tests.sandbox.tasks import MIB, act, ending, output_of, shell
from tests.support.server import eventually

pytestmark = pytest.mark.only_in("warm")  # test_container_mode.py has the other mode's


async def assert_works(server):
    (result,) = await server.execute(shell("echo fine"))
    assert output_of(result) == "fine\n"


async def replace_container(inspector, server):
    await (await inspector.container()).kill()
    await assert_works(server)


async def test_cancelled_requests_leave_no_process_or_cgroup(server, inspector):
    waiter = Waiter(before="setsid -f sleep infinity")
    requests = [asyncio.create_task(server.execute({"cmd": "true"}, [waiter.task] * 3)) for _ in range(3)]
    await inspector.await_start(waiter, 9)
    for request in requests:
        request.cancel()
    await asyncio.wait(requests)
    await inspector.assert_idle()
    await assert_works(server)


async def test_a_request_can_be_cancelled_at_any_moment(server, inspector, slowdown):
    before = (await inspector.container()).id
    steps = [shell("echo >a", cache=True, stdin="x" * MIB), [{"cmd": "true"}] * 2, shell("sleep infinity")]
    for moment in range(40):
        request = asyncio.create_task(server.http.post("/api/v1/execute", json=steps).__aenter__())
        await asyncio.wait([request], timeout=moment * slowdown / 1000)
        request.cancel()
    await inspector.assert_idle()
    await assert_works(server)
    assert (await inspector.container()).id == before


@pytest.mark.all
async def test_a_task_that_ends_as_its_request_is_cancelled_logs_no_failure(serve):
    """About one of these cancellations in 700 comes at that very moment."""
    server = await serve()
    steps = [[{"cmd": "true"}] * 8] * 8
    for moment in range(4000):
        request = asyncio.create_task(server.http.post("/api/v1/execute", json=steps).__aenter__())
        await asyncio.wait([request], timeout=moment % 30 / 1000)
        request.cancel()
    await assert_works(server)
    assert server.events("runner_failed") == []


async def test_killing_the_container_costs_its_requests_a_rerun(server, inspector):
    waiter = Waiter(after="cat log")
    steps = shell("echo built >>log", cache=True), waiter.task
    requests = [asyncio.create_task(server.execute(*steps)) for _ in range(3)]
    await inspector.await_start(waiter, 3)
    await replace_container(inspector, server)
    await inspector.await_start(waiter, 3)
    await inspector.release(waiter)
    for results in await asyncio.gather(*requests):
        assert list(map(output_of, results)) == ["", "built\n"]


async def test_losing_the_container_twice_is_a_503_and_no_verdict(server, inspector):
    waiter = Waiter()
    request = asyncio.create_task(server.http.post("/api/v1/execute", json=[waiter.task]).__aenter__())
    for _ in range(2):
        await inspector.await_start(waiter)
        await replace_container(inspector, server)
    async with await request as reply:
        assert (reply.status, "Retry-After" in reply.headers) == (503, True)
        assert set(await reply.json()) == {"code", "error"}


@pytest.fixture
async def cramped(server, inspector, docker):
    """A container with less memory than one task is allowed."""
    await replace_container(inspector, server)
    limits = {"Memory": 96 * MIB, "MemorySwap": 96 * MIB}
    await docker._query_json(f"containers/{(await inspector.container()).id}/update", method="POST", data=limits)
    yield
    await replace_container(inspector, server)


@pytest.mark.usefixtures("cramped")
async def test_a_limit_above_the_tasks_own_is_not_the_tasks_fault(server, conduct):
    result, after = await conduct.execute(server, act("heap", 200), act("heap", 8))
    assert ending(result) == ("ancestor_out_of_memory", 128 + signal.SIGKILL)
    assert ending(after) == ("exited", 0)


async def test_killing_the_server_leaves_no_container(serve, docker, slowdown):
    server = await serve(CPU_TIME_LIMIT_SECS=3600, WALL_TIMEOUT_MS=3_600_000, OVERALL_TIMEOUT_MS=3_600_000)
    inspector, waiter = Inspector(docker, server, 60 * slowdown), Waiter()
    request = asyncio.create_task(server.execute(waiter.task))
    await inspector.await_start(waiter)
    assert len(await inspector.containers()) == 1
    await server.stop(signal.SIGKILL)
    await asyncio.gather(request, return_exceptions=True)

    async def none_is_left():
        return not await inspector.containers()

    await eventually(none_is_left, 60 * slowdown)
