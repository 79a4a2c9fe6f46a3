"""Whose work goes next. Waiting is counted in other jobs' runs, and never in seconds."""

import asyncio

import pytest

from tests.grading.client import stdio
from tests.support import judge0 as j
from tests.support.faber import EXECUTE, TRUE, metrics, outcome, shell, until_slots_in_use
from tests.support.judge0 import code, finished, read, submit, submit_batch
from tests.support.server import eventually

SLOW = code("sleep 0.2")
KEYS = {"API_KEY": "a,b", "SHUTDOWN_TIMEOUT_MS": 0}
CROWDS = {
    "another key": (lambda _: {}, "b", {}),
    "another user": (lambda _: {"user": "ann"}, "a", {"user": 7}),
    "a key of many users": (lambda number: {"user": f"user {number}"}, "b", {}),
}


def as_key(server, key):
    server.http.headers["Authorization"] = f"Bearer {key}"


@pytest.mark.parametrize(("fields_of", "key", "own_fields"), CROWDS.values(), ids=CROWDS)
@pytest.mark.all
async def test_an_owner_waits_for_a_few_of_anothers_300_submissions(serve_on_each, fields_of, key, own_fields):
    server = await serve_on_each(COUNT=1, **KEYS)
    as_key(server, "a")
    crowd = await asyncio.gather(*(submit(server, SLOW | fields_of(number)) for number in range(200)))
    crowd += await submit_batch(server, [SLOW | fields_of(number) for number in range(200, 300)])
    as_key(server, key)
    for count in (1, 3):
        own = await finished(server, await submit_batch(server, [code("true", **own_fields)] * count))
        moments = [each["finished_at"] for each in await read(server, crowd, "finished_at")]
        assert None in moments
        start, end = own[0]["created_at"], max(each["finished_at"] for each in own)
        assert sum(start < moment < end for moment in moments if moment) <= 2 + count


@pytest.mark.all
async def test_waiting_callers_do_not_starve_their_owners_queue(serve_on_each):
    server = await serve_on_each(COUNT=1, SHUTDOWN_TIMEOUT_MS=0)

    async def wait_for_ever():
        while True:
            await j.run(server, code("sleep 0.05"))

    callers = [asyncio.create_task(wait_for_ever()) for _ in range(4)]
    try:
        async with asyncio.timeout(120):
            results = await finished(server, await submit_batch(server, [code("true")] * 10))
    finally:
        for caller in callers:
            caller.cancel()
    assert {each["status_id"] for each in results} == {j.ACCEPTED}


@pytest.mark.all
async def test_keys_that_each_send_one_at_a_time_do_not_starve_another(serve_on_each):
    server = await serve_on_each(COUNT=1, API_KEY="a,b,c,d", SHUTDOWN_TIMEOUT_MS=0)

    async def one_at_a_time(key):
        for _ in range(30):
            headers = {"X-Auth-Token": key}
            await server.call("POST", "/submissions?wait=true", 201, json=code("sleep 0.05"), headers=headers)

    as_key(server, "a")
    tokens = await submit_batch(server, [SLOW] * 8)
    callers = [asyncio.create_task(one_at_a_time(key)) for key in "bcd"]
    await finished(server, tokens)
    assert not any(caller.done() for caller in callers)
    for caller in callers:
        caller.cancel()


async def test_a_key_that_fills_the_queue_leaves_the_other_its_part(serve_on_each):
    server = await serve_on_each(COUNT=1, MAX_QUEUE_SIZE=4, **KEYS, **j.PATIENT)
    forever = code("sleep 800")
    as_key(server, "a")
    refusal = await server.call("POST", "/submissions/batch", 422, json={"submissions": [forever] * 5})
    assert refusal == {"error": "a batch of 5 can never fit the queue: MAX_QUEUE_SIZE is 4"}
    await j.until(server, await submit(server, forever), "status_id", j.PROCESSING)
    await submit_batch(server, [forever] * 4)
    await server.call("POST", "/submissions", 503, json=forever)
    as_key(server, "b")
    await submit_batch(server, [forever] * 2)
    await server.call("POST", "/submissions", 503, json=forever)


@pytest.fixture
async def busy(serve):
    """40 gradings of 20 cases, from one user of key a, have filled the slots."""
    server = await serve(MAX_CONCURRENCY=2, **KEYS)
    as_key(server, "a")
    gradings = [
        asyncio.create_task(stdio(server, "sleep 0.2", *[("", "")] * 20, language="bash", user="ann"))
        for _ in range(40)
    ]

    async def all_wait():
        return (await metrics(server))["judgeport_gradings_waiting",] >= 30

    await eventually(all_wait)
    yield server
    for grading in gradings:
        grading.cancel()


async def runs(server):
    return (await metrics(server))["faber_tasks_total", "exited"]


async def test_gradings_keep_out_neither_execute_nor_other_owners(busy):
    async def runs_during(request):
        before = await runs(busy)
        await request
        return await runs(busy) - before

    for step, width in [(TRUE, 1), ([TRUE, TRUE], 2)] * 3:
        assert await runs_during(busy.call("POST", EXECUTE, json=[step])) <= width + 6
    assert await runs_during(stdio(busy, "true", *[("", "")] * 2, language="bash", user="bob")) <= 2 + 8
    as_key(busy, "b")
    assert await runs_during(stdio(busy, "true", *[("", "")] * 2, language="bash")) <= 2 + 8


async def test_tasks_wait_for_sandbox_memory_as_they_do_for_slots(serve):
    limits = {"MEMORY_MAX": "200M", "MAX_MEMORY_LIMIT": 204800, "MAX_PARALLEL_TASKS": 1, "WALL_TIMEOUT_MS": 600_000}
    server = await serve(SANDBOX_MEMORY_MAX="300M", OVERALL_TIMEOUT_MS=600_000, **limits)
    holder = asyncio.create_task(server.execute(shell("sleep 600")))
    await until_slots_in_use(server, 1)
    assert (await j.run(server, code("true", memory_limit=100_000)))["status_id"] == j.ACCEPTED
    waiting = asyncio.create_task(server.execute(TRUE))
    await until_slots_in_use(server, 2)
    assert not (await asyncio.wait([waiting], timeout=0.5))[0]
    holder.cancel()
    assert outcome((await waiting)[0]) == "exited"


async def test_an_owner_does_not_wait_for_sandbox_memory_behind_one_who_holds_more(serve):
    server = await serve(SANDBOX_MEMORY_MAX="1G", MAX_PARALLEL_TASKS=1, SHUTDOWN_TIMEOUT_MS=0, WALL_TIMEOUT_MS=600_000)
    fields = {"language": "bash", "limits": {"memory_bytes": 700 * 2**20}, "user": "ann"}
    gradings = [asyncio.create_task(stdio(server, "sleep 600", ("", ""), **fields)) for _ in range(2)]
    await until_slots_in_use(server, 2)
    async with asyncio.timeout(30):
        assert (await j.run(server, code("true", user="bob")))["status_id"] == j.ACCEPTED
    for grading in gradings:
        grading.cancel()
