import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy.concurrency.line import Line


def order_of(places, total=1):
    """All join, and then the oldest holder leaves, again and again."""
    line, holders, order = Line.of(total), [], []
    for place in places:
        line.join(place, 1, lambda ticket, place=place: (holders.append(ticket), order.append(place)))
    while holders:
        line.leave(holders.pop(0))
    return " ".join(order)


@pytest.mark.parametrize(
    ("places", "total", "order"),
    [
        ("ax ax ax bx", 1, "ax bx ax ax"),
        ("ax ax ax ay", 1, "ax ay ax ax"),
        ("ap aq ar as bx bx", 1, "ap bx aq bx ar as"),
        ("ax ax ax ax ax bx bx bx", 2, "ax ax bx ax bx ax bx ax"),
    ],
)
def test_groups_take_turns_at_each_level(places, total, order):
    assert order_of(places.split(), total) == order


def test_short_turns_get_their_share_beside_long_ones():
    line, holders = Line.of(2), {"long": [], "short": []}
    for name in ["long"] * 5 + ["short"] * 5:
        line.join([name], 1, holders[name].append)
    line.leave(holders["long"][0])
    for number in range(4):
        line.leave(holders["short"][number])
    assert (len(holders["long"]), len(holders["short"])) == (2, 5)


def test_a_wide_ticket_is_not_overtaken_by_narrow_ones():
    line, narrow, wide = Line.of(3), [], []
    for _ in range(100):
        line.join(["narrow"], 1, narrow.append)
    line.join(["wide"], 3, wide.append)
    for ticket in narrow[:3]:
        line.leave(ticket)
    assert (len(narrow), len(wide)) == (3, 1)


@given(st.lists(st.tuples(st.text("ab", min_size=3, max_size=3), st.integers(1, 3)) | st.integers(0, 50)))
def test_no_more_than_the_total_is_held_and_nothing_is_left_behind(moves):
    line, tickets = Line.of(3), []
    for move in [*moves, *[0] * len(moves)]:
        if isinstance(move, tuple):
            tickets.append(line.join(*move, lambda _: None))
        elif tickets:
            line.leave(tickets.pop(move % len(tickets)))
        assert line.held == sum(ticket.held for ticket in tickets) <= 3
        assert line.held or not tickets
    assert (line._all.members, line._all.ready) == ({}, {})


@pytest.mark.parametrize("served", [False, True], ids=["waiting", "just served"])
async def test_one_who_is_cancelled_takes_nothing_away(served):
    line = Line.of(1)
    holder = await line.wait(["a"])
    first, second = (asyncio.create_task(line.wait(["a"])) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    if not served:
        await asyncio.wait([first])
    line.leave(holder)
    line.leave(await second)
    assert (first.cancelled(), line.held) == (True, 0)


def test_a_ticket_for_more_than_there_is_goes_alone():
    line, served = Line.of(2), []
    tickets = [line.join([], amount, served.append) for amount in (1, 5, 1)]
    line.leave(tickets[0])
    assert served == tickets[:2]


def test_a_group_keeps_its_place_when_what_it_holds_is_corrected():
    line, served = Line.of(5), []
    first, _, large = (line.join([name], amount, id) for name, amount in [("a", 2), ("b", 1), ("c", 2)])
    waiting = [line.join([name], 2, served.append) for name in "ab"]
    line.resize(first, 1)
    line.leave(large)
    assert served == waiting[:1]
