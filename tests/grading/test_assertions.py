"""POST /grade/assertions."""

import pytest

from tests.support.languages import in_language

TWICE = {
    "python": "def twice(x):\n    print('in', x)\n    return 2 * x // x * x\n",
    "python2": "from __future__ import print_function\ndef twice(x): #é\n    return print('in', x) or 2 * x // x * x\n",
    "javascript": "function twice(x) {\n  console.log('in', x)\n  return x ? 2 * x : x.a.b\n}",
    "java": 'import java.io.*;\nint twice(int x) { System.out.println("in " + x);\n  return 2 * x / x * x;\n}',
}
ERRORS = dict.fromkeys(TWICE, "ZeroDivisionError") | {"javascript": "TypeError", "java": "ArithmeticException"}


async def grade(server, language, learner, *tests, expect=200, **fields):
    learner = {"type": "write_code", "code": learner} if isinstance(learner, str) else learner
    tests = [test if isinstance(test, dict) else {"name": test, "code": test} for test in tests]
    body = {"language": language, "learner": learner, "tests": tests, **fields}
    return await server.call("POST", "/api/v1/grade/assertions", expect, json=body)


@pytest.mark.parametrize("key", [in_language(key) for key in TWICE])
async def test_a_failed_assertion_does_not_stop_the_rest_but_a_runtime_error_does(server, key):
    pairs = [("2", "5"), ("3", "6"), ("1", '"2"'), ("0", "0"), ("4", "8")]
    reply = await grade(server, key, TWICE[key], *(f"assertEquals(twice({x}), {twice})" for x, twice in pairs))
    assert [(case["verdict"], case.get("actual"), case.get("expected")) for case in reply["cases"]] == [
        ("wrong_answer", 4, 5),
        ("accepted", 6, 6),
        ("wrong_answer", 2, "2"),
        ("runtime_error", None, None),
        ("skipped", None, None),
    ], reply
    assert reply["stdout"] == "in 2\nin 3\nin 1\nin 0\n"
    error = reply["error"]
    assert (error["name"], error["part"], error["line"]) == (ERRORS[key], "learner", 3)
    assert error["code"] == TWICE[key].split("\n")[2].strip()
