"""Groups of cases, and their points."""

import pytest

from tests.grading.client import PRIVATE_FIELDS, case, function, signature, stdio, verdicts

WORDS = {"+": "accepted", "-": "wrong_answer", ".": "skipped"}


def group(name, points, score="all", needs=""):
    return {"name": name, "points": points, "score": score, "needs": list(needs)}


def cases(text):
    """`a+ -` is a case of the group a that passes, and one of no group that fails."""
    return [{"stdin": word[-1], "expected": "+", "group": word[:-1] or None} for word in text.split()]


@pytest.mark.parametrize(
    ("groups", "sent", "shown", "points"),
    [
        ([group("a", 30), group("b", 70)], "a+ a+ b+ b+", "++++", [30, 70]),
        ([group("a", 30), group("b", 70)], "a+ a- a+ a- b+", "+-..+", [0, 70]),
        ([group("a", 30, "sum")], "a- a+ a+", "-++", [20]),
        ([group("a", 30, "min")], "a- a+", "-+", [0]),
        (
            [group("a", 1, "sum"), group("b", 2, needs="a"), group("c", 4, needs="b")],
            "a+ a- b+ c+",
            "+-..",
            [0.5, 0, 0],
        ),
        ([group("b", 2, needs="a"), group("a", 1)], "b+ a- b+", ".-.", [0, 0]),
        ([group("a", 0), group("b", 5, needs="a")], "- a+ b+", "-++", [0, 5]),
    ],
)
async def test_groups_skip_and_earn_as_they_say(server, groups, sent, shown, points):
    reply = await stdio(server, "cat", *cases(sent), language="bash", groups=groups)
    most = sum(each["points"] for each in groups)
    assert verdicts(reply) == [WORDS[mark] for mark in shown]
    assert [each["points"] for each in reply["groups"]] == pytest.approx(points)
    assert (reply["points"], reply["max_points"]) == (sum(points), most)
    assert reply["score"] == pytest.approx(sum(points) / most)
    assert reply["verdict"] == ("wrong_answer" if "-" in shown else "accepted")


@pytest.mark.parametrize(
    ("groups", "sent", "error"),
    [
        ([], "a+", "`cases[0].group`: 'a' is not one of `groups`"),
        ([group("a", 1), group("b", 1)], "a+", "no case is in 'b'"),
        ([group("a", 1), group("a", 1)], "a+", "a name twice"),
        ([group("a", 0)], "a+", "worth no points"),
        ([group("a", 1, needs="z")], "a+", "'a' needs 'z'"),
        ([group("a", 1, needs="b"), group("b", 1, needs="a")], "a+ b+", "in a circle"),
        ([group("a", -1)], "a+", "groups[0].points"),
    ],
)
async def test_faulty_groups_are_refused(server, groups, sent, error):
    assert error in (await stdio(server, "", *cases(sent), groups=groups, expect=422))["error"]


async def test_without_groups_each_scored_case_is_a_point(server):
    sent = [each | {"public": not number} for number, each in enumerate(cases("+ + - +"))]
    reply = await stdio(server, "cat", *sent, language="bash")
    assert (reply["points"], reply["max_points"], reply["groups"]) == (2, 3, [])


async def test_a_fault_leaves_no_points_and_a_failed_compile_none_earned(server):
    problem = {"groups": [group("a", 1), group("b", 1)]}
    broken = {"language": "bash", "source": "grep -q + $1 || exit 3"}
    reply = await stdio(server, "cat", *cases("a+ b-"), language="bash", checker=broken, **problem)
    assert [reply["score"], reply["points"], *(each["points"] for each in reply["groups"])] == [None] * 4
    reply = await stdio(server, "nonsense", *cases("a+ a+ b+"), language="c", **problem)
    assert (verdicts(reply), reply["points"]) == (["compile_error"] * 3, 0)


async def test_a_function_has_groups_and_names_and_verifying_skips_nothing(server):
    sent = [case(n, public=n == 0, n=n) | {"group": "a", "name": f"number {n}"} for n in range(3)]
    problem = (server, "def f(n): return 0", signature("f", "int", n="int"), *sent)
    reply = await function(*problem, groups=[group("a", 5)])
    assert (verdicts(reply), reply["cases"][0]["name"]) == (["accepted", "wrong_answer", "skipped"], "number 0")
    assert reply["cases"][1].keys() == PRIVATE_FIELDS
    report = (await function(*problem, groups=[group("a", 5)], path="problems/verify"))["report"]
    assert (verdicts(report)[2], report["cases"][2]["name"]) == ("wrong_answer", "number 2")
