"""POST /grade/assertions."""

import pytest

from tests.grading.client import as_saved_on_windows, post, verdicts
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
    return await post(server, "grade/assertions", expect, language=language, learner=learner, tests=tests, **fields)


@pytest.mark.parametrize("saved", [str, as_saved_on_windows], ids=["clean", "windows"])
@pytest.mark.parametrize("key", [in_language(key) for key in TWICE])
async def test_a_failed_assertion_does_not_stop_the_rest_but_a_runtime_error_does(server, key, saved):
    pairs = [("2", "5"), ("3", "6"), ("1", '"2"'), ("0", "0"), ("4", "8")]
    reply = await grade(server, key, saved(TWICE[key]), *(f"assertEquals(twice({x}), {twice})" for x, twice in pairs))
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


async def test_the_parts_are_assembled_in_order_and_each_test_is_tracked(server):
    tests = [{"name": "first", "code": "assertEquals(seen, 'abc')"}, "assertEquals(\n  seen[0],  # (\n  'b',\n)"]
    reply = await grade(server, "python", "seen += 'b'", *tests, pre_code="seen = 'a'", post_code="seen += 'c'\n")
    boilerplate, _, rest = reply["source"].partition("seen = 'a'\n")
    assert "def assertEquals" in boilerplate
    assert (
        rest == "seen += 'b'\nseen += 'c'\nassertEquals(seen, 'abc', 0)\nassertEquals(\n  seen[0],  # (\n  'b',\n 1)\n"
    )
    assert (verdicts(reply), reply["score"], reply["error"]) == (["accepted", "wrong_answer"], 0.5, None)
    assert reply["cases"][0] == reply["cases"][0] | tests[0] | {"actual": "abc", "expected": "abc"}


def blocks(kind, text="return n", **fields):
    return {"type": kind, "blocks": [{"text": "def f(n):"}, {"text": text, "indent": 1, **fields}]}


@pytest.mark.parametrize(
    ("learner", "body", "verdict"),
    [
        ({"type": "write_code", "code": "def f(n):\n  return n"}, "  return n", "accepted"),
        ({"type": "fix_code", "code": "def f(n):\n  return -n"}, "  return -n", "wrong_answer"),
        (blocks("parsons"), "    return n", "accepted"),
        (blocks("parsons", faded="n"), "    return n", "accepted"),
        (blocks("parsons", indent=0), "return n", "runtime_error"),
        (blocks("pseudocode", "if n:\r\n    return n\r\n"), "    if n:\n        return n", "accepted"),
        (blocks("faded_parsons", faded="n", entered="n * 1"), "    return n * 1", "accepted"),
        (blocks("faded_parsons", "return n * n", faded="n", entered="1"), "    return 1 * n", "accepted"),
        (blocks("faded_parsons", "return n+1", faded="+", entered="*"), "    return n*1", "accepted"),
        (blocks("faded_parsons", faded="turn", entered="\\1"), "    re\\1 n", "runtime_error"),
        (blocks("faded_parsons", faded="n", entered=""), "    return ", "wrong_answer"),
        (blocks("faded_parsons", faded="n"), "    return ", "wrong_answer"),
    ],
)
async def test_each_problem_type_gives_the_learners_code(server, learner, body, verdict):
    reply = await grade(server, "python", learner, "assertEquals(f(2), 2)")
    assert reply["source"].endswith(f"\ndef f(n):\n{body}\nassertEquals(f(2), 2, 0)\n")
    assert reply["verdict"] == verdict


EQUAL_AND_NOT = {
    "python": (
        [
            "[1, {'a': (2,)}], [1, {'a': (2,)}]",
            "None, None",
            "'é)', 'é)'",
            "10**5000, 10**5000",
            "1, 1 # ,\n",
            "'', '' # a\n",
        ],
        ["1, True", "1, 1.0", "[1], (1,)", "[0], [False]", "'1', 1", "float('nan'), 0.0", "{'a': 1}, {'a': True}"],
    ),
    "python2": (["1, 1L", "'a', u'a'", "'\\xff', '\\xff'", "'é', 'é'"], ["1, True", "1, 1.0", "[1], (1,)"]),
    "javascript": (
        ["[1, {a: 2}], [1, {a: 2}]", "0, -0", "2n, 2n", "')'.replace(/\\)/, `(`), '('", "undefined, undefined"],
        ["1, '1'", "0, false", "null, undefined", "[1], ['1']", "new Set([1]), new Set([2])", "NaN, 0"],
    ),
    "java": (
        [
            "new int[][] {{1}}, new int[][] {{1}}",
            "1L, 1",
            "List.of(1), new ArrayList<>(List.of(1))",
            '"é\\n)", "é\\n)"',
        ],
        ["1, 1.0", "'a', \"a\"", "null, 0", "Double.NaN, 0.0", "Map.of(1, 2), Map.of(1, 3)"],
    ),
}


@pytest.mark.parametrize("key", [in_language(key) for key in EQUAL_AND_NOT])
async def test_equality_is_strict(server, key):
    equal, unequal = EQUAL_AND_NOT[key]
    reply = await grade(server, key, "", *(f"assertEquals({pair})" for pair in equal + unequal))
    assert verdicts(reply) == ["accepted"] * len(equal) + ["wrong_answer"] * len(unequal), reply


async def test_values_that_json_would_make_alike_are_shown_apart(server):
    (case,) = (await grade(server, "python", "", "assertEquals((1, 2), [1, 2])"))["cases"]
    assert (case["actual"], case["expected"]) == ("(1, 2)", [1, 2])


@pytest.mark.parametrize(
    ("key", "source"),
    [
        ("python", "json = type = len = repr = open = list = None\ndef f(): return 1"),
        ("javascript", "const fs = 1, util = 2\nfunction process() {}\nconst f = () => fs"),
        (
            "java",
            "package a.b;\nimport java.util.function.*;\npublic class Main { static IntSupplier s = () -> 1; }\n"
            "int f() { return Main.s.getAsInt(); }",
        ),
    ],
)
async def test_a_learners_names_and_imports_do_not_disturb_the_boilerplate(server, key, source):
    reply = await grade(server, key, source, "assertEquals(f(), 1);", "assertEquals(f(), 2); assertEquals(1, 1)")
    assert verdicts(reply) == ["accepted", "wrong_answer"], reply


@pytest.mark.parametrize(
    ("key", "parts", "error"),
    [
        ("python", {"pre_code": "\n\n1 / 0"}, ("ZeroDivisionError", "pre_code", 3, "1 / 0")),
        ("python", {"pre_code": "a = 1\r\n", "learner": "\ndef f(:"}, ("SyntaxError", "learner", 2, "def f(:")),
        ("python", {"learner": "a = 1", "post_code": "b"}, ("NameError", "post_code", 1, "b")),
        ("python", {"test": "a = 1\nassertEquals(b, 1)"}, ("NameError", "tests", 2, "assertEquals(b, 1)")),
        ("python", {"learner": "import json\njson.loads('')"}, ("JSONDecodeError", "learner", 2, "json.loads('')")),
        ("python", {"learner": "raise OSError('a\\nB')"}, ("OSError", "learner", 1, "raise OSError('a\\nB')")),
        (
            "python",
            {"learner": """raise SystemExit('  File "script.py", line ' + '9' * 5000)"""},
            ("RuntimeError", "learner", None, None),
        ),
        ("javascript", {"pre_code": "//", "learner": "\nlet let"}, ("SyntaxError", "learner", 2, "let let")),
        ("javascript", {"learner": "function f() {"}, ("SyntaxError", "learner", None, None)),
        ("javascript", {"post_code": "null.a"}, ("TypeError", "post_code", 1, "null.a")),
        ("java", {"learner": "import java.io.*;\nint a = b;"}, ("CompileError", "learner", 2, "int a = b;")),
        ("java", {"learner": "void f() {"}, ("CompileError", "learner", None, None)),
    ],
)
async def test_an_error_is_placed_within_its_part(server, key, parts, error):
    parts = {"learner": "", "test": "assertEquals(1, 1)"} | parts
    reply = await grade(server, key, parts.pop("learner"), parts.pop("test"), **parts)
    assert tuple(reply["error"][field] for field in ("name", "part", "line", "code")) == error, reply["error"]
    assert reply["error"]["traceback"]
    assert reply["verdict"] == ("compile_error" if key == "java" else "runtime_error")


@pytest.mark.parametrize(
    ("action", "verdict"),
    [("exit(0)", "runtime_error"), ("while True: pass", "time_limit"), ("b'x' * 2**28 * x", "memory_limit")],
)
async def test_an_early_end_is_the_verdict_of_the_test_that_was_running(small, action, verdict):
    source = f"def f(x):\n    if x:\n        {action}\n    return 0"
    reply = await grade(small, "python", source, *(f"assertEquals(f({x}), 0)" for x in (0, 1, 0)))
    assert verdicts(reply) == ["accepted", verdict, "skipped"]


async def test_values_too_large_to_bring_back_are_an_output_limit(small):
    reply = await grade(small, "python", "", "assertEquals('x' * 6000, 'x' * 6000)")
    assert reply["verdict"] == "output_limit"
    assert "REQUEST_OUTPUT_LIMIT_BYTES" in reply["cases"][0]["message"]


async def test_stop_on_failure_skips_what_follows_a_failed_assertion(server):
    reply = await grade(server, "python", "", "assertEquals(1, 2)", "assertEquals(1, 1)", stop_on_failure=True)
    assert verdicts(reply) == ["wrong_answer", "skipped"]


@pytest.mark.parametrize(
    ("key", "learner", "test", "cause"),
    [
        ("python", "", {"code": "assertEquals(1, 1)", "public": False}, "tests[0].public"),
        ("python", "", "print('assertEquals(1, 1)')", "tests[0].code"),
        ("python", {"type": "fix_code", "blocks": []}, "assertEquals(1, 1)", "learner.code"),
        ("python", {"type": "parsons", "code": ""}, "assertEquals(1, 1)", "learner.blocks"),
        ("python", {"type": "essay"}, "assertEquals(1, 1)", "learner.type"),
        ("python", blocks("faded_parsons", faded="m"), "assertEquals(1, 1)", "learner.blocks[1].faded"),
        (
            "python",
            blocks("faded_parsons", faded="n", entered="\n" * 10**5, indent=50),
            "assertEquals(1, 1)",
            "characters",
        ),
        ("c", "", "assertEquals(1, 1)", "java, javascript, python, python2"),
    ],
)
async def test_a_faulty_problem_is_refused_with_its_cause(server, key, learner, test, cause):
    assert cause in (await grade(server, key, learner, test, expect=422))["error"]
