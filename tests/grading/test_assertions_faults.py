"""What is wrong with an assertions problem, or large in it, is not the learner's verdict."""

import pytest

from tests.grading.assertions_client import grade
from tests.grading.client import verdicts
from tests.support.languages import in_language

RIGHT = {
    "python": "def f(x): return x",
    "python2": "def f(x): return x",
    "javascript": "function f(x) { return x }",
    "java": "int f(int x) { return x; }",
}
SUM = "int sum(int[] numbers) { return Arrays.stream(numbers).sum(); }"


async def graded(server, key, parts):
    parts = {"learner": RIGHT[key], "test": ""} | parts
    tests = "assertEquals(f(1), 1);", "assertEquals(f(2), 2);\n" + parts.pop("test")
    return await grade(server, key, parts.pop("learner"), *tests, **parts)


@pytest.mark.parametrize(
    ("key", "parts", "place"),
    [
        ("python", {"test": "x = = 1"}, "`tests[1]`, line 2"),
        ("python", {"test": "return", "learner": "def f(:"}, "`tests[1]`, line 2"),
        ("python", {"pre_code": "x = ("}, "`pre_code`, line 1"),
        ("python", {"post_code": "\ndef g(:"}, "`post_code`, line 2"),
        ("python", {"pre_code": "def f(x):", "learner": "  y = x", "post_code": "  return y +"}, "`post_code`"),
        ("python", {"pre_code": "\n1 / 0"}, "`pre_code`, line 2"),
        ("python", {"pre_code": "import nothing"}, "`pre_code`, line 1"),
        in_language("python2", {"test": "x = = 1"}, "`tests[1]`, line 2"),
        ("javascript", {"test": "let let"}, "`tests[1]`, line 2"),
        ("javascript", {"test": "if (1) {"}, "`tests`"),
        ("javascript", {"pre_code": "function g() {"}, "`pre_code`"),
        ("javascript", {"post_code": "1 +* 2"}, "`post_code`, line 1"),
        ("javascript", {"pre_code": "null.a"}, "`pre_code`, line 1"),
        ("javascript", {"pre_code": "\nthrow 'text'"}, "`pre_code`, line 2"),
        ("java", {"test": "int x = ;"}, "`tests[1]`, line 2"),
        ("java", {"test": 'int x = "a";'}, "`tests[1]`, line 2"),
        ("java", {"test": "int x; int x;"}, "`tests[1]`, line 2"),
        ("java", {"pre_code": "int g() { return 1 }"}, "`pre_code`, line 1"),
        ("java", {"test": f'var s = "{"a" * 70_000}";'}, "`tests[1]`, line 2"),
        ("java", {"test": f"int[] a = {{{'1000,' * 20_000}}};"}, "`tests`"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_an_error_that_is_there_whatever_the_learner_wrote_is_a_judge_error(server, key, parts, place):
    reply = await graded(server, key, parts)
    assert verdicts(reply) == ["judge_error"] * 2, reply["error"]
    assert place in reply["cases"][0]["message"]
    assert reply["error"]["traceback"]


@pytest.mark.parametrize(
    ("key", "parts"),
    [
        ("python", {"learner": ""}),
        ("python", {"learner": "def f(x):"}),
        ("python", {"learner": "x = '''"}),
        ("python", {"pre_code": "def f(x):", "learner": ""}),
        ("python", {"pre_code": "def f(x):", "learner": "y = x", "post_code": "  return y"}),
        ("python", {"learner": "def f(x):\n  y = x", "post_code": "    return y"}),
        ("python", {"pre_code": "def g(): f(1)", "learner": "", "post_code": "g()"}),
        ("javascript", {"learner": ""}),
        ("javascript", {"pre_code": "f(1)", "learner": ""}),
        ("javascript", {"pre_code": "function f(x) {", "learner": "return x }", "post_code": "}"}),
        ("javascript", {"pre_code": "const f =", "learner": ""}),
        ("javascript", {"learner": "let a", "post_code": "let a"}),
        ("java", {"learner": ""}),
        ("java", {"learner": "int f(int x) { return x; }}"}),
        ("java", {"learner": 'String f(int x) { return ""; }', "test": "int y = f(1);"}),
        ("java", {"pre_code": "int f(int x) { return x; }", "learner": "", "test": 'f("a");'}),
        ("java", {"pre_code": "int f(int x) {", "learner": "", "post_code": "}"}),
        ("java", {"learner": f"int f(int x) {{ int[] a = {{{'1000,' * 20_000}}}; return x; }}"}),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_an_error_that_the_learner_could_have_avoided_is_the_learners(server, key, parts):
    reply = await graded(server, key, parts)
    assert reply["verdict"] == ("compile_error" if key == "java" else "runtime_error"), reply["error"]


@pytest.mark.parametrize(
    ("key", "parts", "field"),
    [
        ("python", {"pre_code": "def assertEquals(a, b): assert a == b"}, "pre_code"),
        ("python", {"post_code": "assertEquals = lambda a, b: a == b"}, "post_code"),
        ("python", {"test": "import unittest\nunittest.TestCase().assertEquals(1, 1)"}, "tests[1].code"),
        ("javascript", {"pre_code": "function assertEquals(a, b) {}"}, "pre_code"),
        ("javascript", {"post_code": "const assertEquals = (a, b) => {}"}, "post_code"),
        ("java", {"pre_code": "static void assertEquals(Object a, Object b) {}"}, "pre_code"),
        ("java", {"pre_code": "import static org.junit.Assert.assertEquals;"}, "pre_code"),
        ("java", {"test": "Assert.assertEquals(1, 1);"}, "tests[1].code"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_an_authors_own_assert_equals_is_refused(server, key, parts, field):
    reply = await graded(server, key, parts | {"expect": 422})
    assert reply["error"].startswith(f"`{field}` defines or uses an assertEquals of its own")


async def test_an_author_may_still_speak_of_assert_equals_or_give_it_another_name(server):
    parts = {"pre_code": "# def assertEquals(a, b)\ncheck = assertEquals", "test": "check('a.assertEquals'[0], 'a')"}
    assert (await graded(server, "python", parts))["verdict"] == "accepted"


def array(index):
    """A hundred numbers that each take a place among a class's constants, and their sum."""
    numbers = range(10**6 + 100 * index, 10**6 + 100 * (index + 1))
    return f"new int[] {{{', '.join(map(str, numbers))}}}", sum(numbers)


def sums(count, form="assertEquals(sum({0}), {1});"):
    return [form.format(*array(index), index) for index in range(count)]


@pytest.mark.parametrize(
    "tests",
    [
        sums(100),
        sums(1000),
        ["\n".join(sums(100))],
        [
            "var n = 0; var a = new int[] {}; assertEquals(n, 0)",
            *sums(100, "var b{2} = List.of({0}); a = b{2}.get(0); n++; assertEquals(sum(a), {1})"),
            "assertEquals(n, 100)",
        ],
        pytest.param([f"assertEquals(sum(new int[] {{{'1,' * 900}}}), 900)"] * 1000, marks=pytest.mark.all),
        [
            "int[] a; int n = 0, m; Map<String, List<int[]>> seen = new HashMap<>(); record P(int x) {}"
            "var all = new ArrayList<P>(); do n++; while (n < 0); if (n > 0) n--; else { n++; } assertEquals(n, 0)",
            *sums(100, "a = {0}; all.add(new P(n++)); for (m = 0; m < 1; m++) {{}} assertEquals(sum(a), {1})"),
            "try { Thread.sleep(0); } finally { n++; } assertEquals(List.of(n, all.size()), List.of(101, 100))",
        ],
    ],
    ids=["100", "1000", "in one test", "with var", "the largest source", "with shared variables"],
)
@pytest.mark.all
async def test_java_tests_may_pass_what_one_method_holds(server, tests):
    reply = await grade(server, "java", SUM, *tests)
    assert reply["verdict"] == "accepted", (reply["error"], reply["cases"][0].get("message"))


@pytest.mark.all
async def test_large_java_tests_keep_their_verdicts_and_lines(server):
    tests = *sums(100), "assertEquals(1, 2)", "int n = 0;\nassertEquals(1 / n, 0)", "assertEquals(1, 1)"
    reply = await grade(server, "java", SUM, *tests)
    assert verdicts(reply)[99:] == ["accepted", "wrong_answer", "runtime_error", "skipped"]
    assert (reply["error"]["part"], reply["error"]["line"]) == ("tests", 2)
    assert (await grade(server, "java", "", *tests))["verdict"] == "compile_error"


async def test_a_java_variable_outlives_its_test(server):
    reply = await grade(server, "java", "", "var n = 1; assertEquals(n++, 1)", "assertEquals(n, 2)")
    assert reply["verdict"] == "accepted"
