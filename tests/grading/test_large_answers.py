"""A right answer passes whatever its size, and comparing it holds up nobody else."""

import asyncio
import random
from itertools import permutations
from pathlib import Path

import pytest

from tests.grading.client import case, function, signature, stdio, verdicts
from tests.support.server import eventually

AC, WA = "accepted", "wrong_answer"
ECHO = "def f(x): return x"
ROWS = signature("f", "float[][]", x="float[][]")


async def test_a_cases_output_limit_leaves_room_for_its_own_answer(server):
    answer = "1234567890\n" * 100_000
    cases = [("100000", answer), ("99999", answer), ("300000", answer), ("100000", "short")]
    reply = await stdio(server, "print('1234567890 \\r\\n' * int(input()))", *cases)
    assert verdicts(reply) == [AC, WA, "output_limit", "output_limit"]


@pytest.mark.parametrize(
    "fields", [{"compare": {"mode": "tokens", "tolerance": 1e-6}}, {"checker": {"language": "bash", "source": "true"}}]
)
async def test_the_room_allows_for_more_digits_than_the_answer_has(small, fields):
    assert verdicts(await stdio(small, "print('1.000000000000 ' * 4000)", ("", "1 " * 4000), **fields)) == [AC]


async def test_an_answer_that_no_program_could_give_is_refused(serve):
    server = await serve(WORKSPACE_MAX_BYTES="8M", MEMORY_MAX="4M")
    for size, setting in [(2**21, "MEMORY_MAX"), (2**22, "WORKSPACE_MAX_BYTES")]:
        refusal = await function(server, "", signature("f", "string"), case("x" * size), expect=422)
        assert ("`cases[0].expected`" in refusal["error"], setting in refusal["error"]) == (True, True)
    assert "WORKSPACE_MAX_BYTES" in (await stdio(server, "", ("", "x" * 2**23), expect=422))["error"]


async def test_a_returned_value_is_past_the_limit_only_if_it_is_not_the_answer(small):
    cases = [case("x" * wanted, x=f"'x' * {size}") for size, wanted in [(40_000, 40_000), (11_000, 1), (40_000, 1)]]
    reply = await function(small, "def f(x): return eval(x)", signature("f", "string", x="string"), *cases)
    assert verdicts(reply) == [AC, "output_limit", "output_limit"]
    assert (reply["cases"][0]["truncated"], "output" in reply["cases"][0]) == (True, False)


@pytest.mark.parametrize("unordered", [True, "deep"])
async def test_unordered_rows_within_a_tolerance_are_right_at_any_size(server, unordered):
    cases = []
    for more in (0, 198, 199, 5000):
        rest = [[float(number), 9.0] for number in range(more)]
        cases.append(case([[0.3, 1], [0.3, 2], *rest], x=[*rest, [0.1 + 0.2, 1], [0.3, 2]]))
        cases.append(case([[0.3, 1], [0.3, 2], *rest], x=[*rest, [0.1 + 0.2, 1], [0.3, 1]]))
    reply = await function(server, ECHO, ROWS, *cases, compare={"unordered": unordered, "tolerance": 1e-9})
    assert verdicts(reply) == [AC, WA] * 4


@pytest.mark.all
async def test_the_permutations_of_nine_may_come_in_any_order(server):
    source = "from itertools import *\ndef f(): return list(permutations(range(8, -1, -1)))"
    wanted = case(list(permutations(range(9))), public=False)
    assert verdicts(await function(server, source, signature("f", "int[][]"), wanted, compare={"unordered": True})) == [
        AC
    ]


@pytest.mark.all
async def test_a_comparison_stops_with_its_request(serve):
    server = await serve()

    def children():
        return Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()

    async def comparing():
        """The process that read the cases has now had seconds of CPU."""
        return [pid for pid in children() if int(Path(f"/proc/{pid}/stat").read_text().split()[13]) > 150]

    async def none_is_left():
        return not children()

    # A tolerance above 1 says nothing of where a row's partner is, so that this takes minutes.
    draw = random.Random(1)
    rows = [[draw.choice((-1, 1)) * 10 ** draw.uniform(0, 90) for _ in range(12)] for _ in range(8000)]
    noisy = case(rows, x=[[number * draw.uniform(0.001, 2) for number in row] for row in rows])
    request = asyncio.create_task(function(server, ECHO, ROWS, noisy, compare={"unordered": True, "tolerance": 1}))
    await eventually(comparing)
    assert not request.done()
    request.cancel()
    await eventually(none_is_left, 15)  # sooner than an idle one is let go
    assert verdicts(await function(server, ECHO, ROWS, case(rows[:99], x=rows[:99]))) == [AC]
