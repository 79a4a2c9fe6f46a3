"""The problems in examples/, and what is particular to storing their kinds."""

import json
from pathlib import Path

import pytest

from tests.grading.client import signature
from tests.problems.client import Problem, stored

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return json.loads((EXAMPLES / name / "problem.json").read_text())


@pytest.mark.parametrize(
    "name", ["function", "in-place", "class", "checker", "several-files", "interactive", "resolver", "assertions"]
)
async def test_each_solution_of_an_example_gets_the_verdict_that_it_is_filed_under(server, name):
    problem = Problem(server)
    assert {each["code"] for each in (await problem.put(example(name)))["warnings"]} <= {"forgeable"}
    reply = await problem.as_author("POST", "/verify")
    assert (reply["ok"], len(reply["solutions"])) == (True, len(example(name)["solutions"])), reply


async def test_a_student_sees_the_class_but_not_the_private_calls(server):
    problem = await stored(server, given := example("class"))
    assert (await problem.as_author("GET"))["class"] == given["class"]
    reply = await problem.grade(given["solutions"][1]["source"])
    assert (reply["verdict"], "Call" in str(reply)) == ("wrong_answer", False)
    assert "kotlin" in (await problem.grade("", 422, language="c"))["error"]


async def test_a_problem_that_checks_nothing_or_whose_checker_does_not_compile_is_not_stored(server):
    void = {"kind": "function", "function": signature("f", "void"), "cases": [{"expected": {}}]}
    assert "`function.mutates`" in (await Problem(server).put(void, 422))["error"]
    broken = example("checker") | {"checker": {"language": "c", "source": "oops"}}
    assert "does not compile" in (await Problem(server).put(broken, 422))["error"]
