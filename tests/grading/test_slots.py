"""The line that grading requests wait in."""

import asyncio

import pytest

from proxy.engine.slots import Slots


@pytest.mark.parametrize("given_a_slot", [False, True], ids=["waiting", "just served"])
async def test_slots_go_in_order_and_one_who_leaves_takes_none_away(given_a_slot):
    slots, served = Slots(1), []

    async def wait(name):
        async with slots.wait_for_one():
            served.append((name, slots.in_use))

    with slots.take(1):
        tasks = [asyncio.create_task(wait(name)) for name in "abc"]
        await asyncio.sleep(0)
        assert slots.waiting == 3
        if not given_a_slot:
            tasks[0].cancel()
            await asyncio.wait(tasks[:1])
    tasks[0].cancel()
    await asyncio.wait(tasks)
    assert (served, slots.in_use, slots.waiting) == ([("b", 1), ("c", 1)], 0, 0)
