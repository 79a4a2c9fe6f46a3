"""Private cases that share a process."""

import pytest

from tests.grading.client import case, codes, function, signature, verdicts
from tests.problems.client import stored
from tests.support.faber import metrics

SHAPE = signature("f", "int", n="int")
AC = "accepted"


def private(*numbers):
    return [case(n, public=False, n=n) for n in numbers]


async def runs_in(server, request):
    before = (await metrics(server)).get(("faber_tasks_total", "exited"), 0)
    reply = await request
    return verdicts(reply), (await metrics(server))["faber_tasks_total", "exited"] - before


@pytest.mark.parametrize(
    ("fields", "inline", "when_stored"), [({}, 4, 2), ({"batch": True}, 2, 2), ({"batch": False}, 4, 4)]
)
async def test_a_stored_problem_has_batches_unless_it_says_otherwise(server, fields, inline, when_stored):
    source, cases = "def f(n): return n", [case(0, n=0), *private(1, 2, 3)]
    assert await runs_in(server, function(server, source, SHAPE, *cases, **fields)) == ([AC] * 4, inline)
    problem = await stored(server, {"kind": "function", "function": SHAPE, "cases": cases, **fields})
    assert await runs_in(server, problem.grade(source)) == ([AC] * 4, when_stored)


async def test_state_from_an_earlier_case_fails_nobody_and_shows_in_no_public_case(server):
    source = "seen = []\ndef f(n):\n    seen.append(n)\n    print(seen)\n    return sum(seen)"
    reply = await function(server, source, SHAPE, *private(71, 72), case(1, n=1), *private(73), batch=True)
    assert (verdicts(reply), reply["cases"][2]["stdout"]) == ([AC] * 4, "[1]\n")


async def test_a_batch_has_the_limits_of_one_case_and_then_each_case_has_them(server):
    source = "import time\ndef f(n):\n    time.sleep(n / 1000)\n    return n"
    reply = await function(server, source, SHAPE, *private(400, 400, 1200, 0), batch=True, limits={"wall_ms": 700})
    assert verdicts(reply) == [AC, AC, "time_limit", AC]


async def test_the_last_case_is_not_helped_by_those_before_it(server):
    source = "seen = {0}\ndef f(n):\n    seen.add(n)\n    return n if n - 1 in seen else -1"
    assert verdicts(await function(server, source, SHAPE, *private(1, 2, 3), batch=True)) == [AC, *["wrong_answer"] * 2]


async def test_a_checker_judges_batched_cases_too(server):
    checker = {"language": "bash", "source": 'cmp -s "$2" "$3"'}
    reply = await function(server, "def f(n): return n % 3", SHAPE, *private(1, 3, 2), batch=True, checker=checker)
    assert verdicts(reply) == [AC, "wrong_answer", AC]


async def test_a_batch_that_has_no_cases_is_not_ignored_in_silence(server):
    reply = await function(server, "def f(n): return n", SHAPE, case(1, n=1), batch=True)
    assert codes(reply["warnings"]) == [("ignored_field", None)]
