"""Checkers in Kattis's convention. Each here runs the case's input as its script."""

import pytest

from tests.grading.client import stdio

CHECKER = {"language": "bash", "source": 'source "$1"', "convention": "kattis"}


async def checked(server, *scripts, group=None, **fields):
    cases = [{"stdin": script, "expected": "answer", "group": group} for script in scripts]
    return await stdio(server, "echo output", *cases, language="bash", checker=CHECKER, **fields)


async def test_its_ending_and_its_files_decide(server):
    rulings = {
        '[[ $(cat "$2") == answer && $(cat) == output && $3 == */ ]] && exit 42': ("accepted", None),
        "exit 43": ("wrong_answer", None),
        "echo 0.25 >$3score_multiplier.txt; exit 42": ("wrong_answer", 0.25),
        "echo 1 >$3score.txt; exit 42": ("accepted", 1),
        "exit 0": ("judge_error", None),
        "exit 1": ("judge_error", None),
        "kill -SEGV $$": ("judge_error", None),
        "echo 2 >$3score.txt; exit 42": ("judge_error", None),
        "echo nan >$3score.txt; exit 42": ("judge_error", None),
        "echo 1 >$3score.txt; exit 43": ("judge_error", None),
        "echo 1 | tee $3score.txt >$3score_multiplier.txt; exit 42": ("judge_error", None),
    }
    reply = await checked(server, *rulings)
    assert [(case["verdict"], case.get("score")) for case in reply["cases"]] == list(rulings.values())


@pytest.mark.parametrize(("score", "points"), [("sum", 14), ("min", 4)])
async def test_a_score_is_in_the_groups_points(server, score, points):
    scripts = (f"echo {number} >$3score.txt; exit 42" for number in (4, 10))
    reply = await checked(server, *scripts, group="a", groups=[{"name": "a", "points": 20, "score": score}])
    assert reply["points"] == pytest.approx(points)


@pytest.mark.parametrize("code", [43, 1])
async def test_only_the_teams_message_reaches_a_student(server, code):
    script = f"echo te''am >$3teammessage.txt; echo sec''ret | tee $3judgemessage.txt /dev/stderr; exit {code}"
    student, author = [(await checked(server, script, preview=preview))["cases"][0] for preview in (False, True)]
    assert "secret" not in str(student)
    assert (student["message"] == "team\n") is (code == 43)
    assert "secret" in author["message"]
