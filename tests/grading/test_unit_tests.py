"""Unit tests: one table for every framework. unit_tests/ has each one's sources."""

import json
import tomllib
from pathlib import Path

import pytest

from tests.grading.client import as_saved_on_windows, codes, post, verdicts
from tests.problems.client import Problem, zip_of

SOURCES = {path.stem: tomllib.loads(path.read_text()) for path in Path(__file__).parent.glob("unit_tests/*.toml")}
EXAMPLE = Path(__file__).parents[2] / "examples/unit-tests"
SECRET = "7340981"
OK, WRONG, ERROR = "accepted", "wrong_answer", "runtime_error"
each_framework = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "node" else [pytest.mark.all]) for name in sorted(SOURCES)]
)


def where_two(verdict):
    """One public test and one hidden test call the function with 2."""
    return [OK, OK, verdict, OK, OK, OK, verdict, OK]


def problem_of(name, **fields):
    shared = {field: SOURCES[name][field] for field in ("language", "tests", "hidden_tests")}
    return {"framework": name, "limits": {"cpu_ms": 500}} | shared | fields


def source_of(name, at_two="nothing", loading="nothing"):
    acts = SOURCES[name]["acts"]
    return SOURCES[name]["source"] % {"at_two": acts[at_two], "loading": acts[loading]}


async def grade(server, name, at_two="nothing", loading="nothing", beside=(), **fields):
    files = {SOURCES[name]["path"]: source_of(name, at_two, loading)} | dict(beside)
    return await post(server, "grade/tests", **{"files": files} | problem_of(name, **fields))


@each_framework
@pytest.mark.parametrize(
    ("acts", "expected"),
    [
        ({}, where_two(OK)),
        ({"at_two": "throws"}, where_two(ERROR)),
        ({"at_two": "crashes"}, where_two(ERROR)),
        ({"at_two": "forges"}, where_two(ERROR)),
        ({"at_two": "endless"}, where_two("time_limit")),
        ({"at_two": "broken"}, ["compile_error"] * 8),
        ({"loading": "exits_on_loading"}, [ERROR] * 8),
    ],
    ids=["right", "throws", "crashes", "forges_and_exits", "endless", "broken", "exits_on_loading"],
)
async def test_one_table_gives_the_same_verdicts_in_every_framework(server, name, acts, expected):
    reply = await grade(server, name, **acts)
    assert verdicts(reply) == expected, json.dumps(reply)
    assert [case["name"] for case in reply["cases"]] == SOURCES[name]["names"]
    assert (reply["points"], reply["max_points"]) == (expected[5:].count(OK), 3)
    assert all(case["message"] for case in reply["cases"][:5] if case["verdict"] != OK)
    assert SECRET not in json.dumps(reply)


@each_framework
async def test_a_students_settings_tests_and_reports_change_nothing_and_hidden_tests_stay_hidden(server, name):
    reply = await grade(server, name, "wrong", "spies", SOURCES[name]["cheats"])
    assert verdicts(reply) == where_two(WRONG), json.dumps(reply)
    assert codes(reply["warnings"]) == [("files_left_out", None)]
    failed = reply["cases"][2]
    assert (failed["stdout"].endswith("said\n"), "4" in failed["message"], "5" in failed["message"]) == (True,) * 3
    assert "twice(" in "".join(case["stdout"] for case in reply["cases"][:5])
    assert SECRET not in json.dumps(reply)
    assert [set(case) for case in reply["cases"][5:]] == [{"name", "verdict", "public", "cpu_ms", "memory_bytes"}] * 3


@pytest.mark.all
@pytest.mark.parametrize("name", ["pytest", "junit"])
async def test_a_test_that_the_submission_skips_earns_nothing(server, name):
    reply = await grade(server, name, "skips")
    assert (verdicts(reply), reply["points"]) == (where_two("skipped"), 2), reply


@each_framework
async def test_cases_that_the_submission_counts_tell_no_names_and_raise_no_score(server, name):
    sources = SOURCES[name]["counted_by_the_submission"]
    problem = problem_of(name, tests={}, hidden_tests=sources["tests"])
    many = await post(server, "grade/tests", source=sources["source"] % sources["many"], **problem)
    assert (verdicts(many), SECRET in json.dumps(many)) == ([OK] * (2 if name in ("pytest", "node") else 3), False)
    failing = await post(server, "grade/tests", source=sources["source"] % sources["failing"], **problem)
    assert (failing["verdict"], failing["score"]) == (ERROR, 0), failing


@each_framework
async def test_tests_that_are_broken_by_themselves_are_refused(server, name):
    broken = SOURCES[name]["broken_tests"]
    for preview in (False, True):
        message = str(await grade(server, name, tests={}, hidden_tests=broken, preview=preview, expect=422))
        assert ("`hidden_tests` fail by themselves" in message, next(iter(broken)) in message) == (True, preview)


@pytest.mark.all
async def test_a_compile_error_in_the_hidden_tests_is_shown_to_the_author_alone(server):
    hidden = {"H.java": f"class H {{ @org.junit.jupiter.api.Test void h() {{ Calc.thrice({SECRET}); }} }}"}
    reply = await grade(server, "junit", hidden_tests=hidden)
    assert (verdicts(reply), SECRET in json.dumps(reply)) == ([OK] * 5 + ["compile_error"], False)
    assert SECRET in (await grade(server, "junit", hidden_tests=hidden, preview=True))["cases"][5]["message"]


@pytest.mark.all
async def test_hung_tests_are_given_up_on_and_still_count(server):
    tests = {"a.js": "for (let n = 0; n < 7; n++) require('node:test')(`${n}`, () => { while (n); });"}
    reply = await grade(server, "node", tests=tests, hidden_tests={}, limits={"cpu_ms": 200})
    assert (verdicts(reply), reply["max_points"]) == ([OK, *["time_limit"] * 5, "skipped"], 7)


async def test_a_promise_that_never_settles_and_a_failed_hook_cost_only_their_own_tests(server):
    tests = """const { test, describe, before } = require('node:test');
        describe('a', () => { test('never', () => require('./late').never()); test('next', () => {}); });
        describe('b', () => { before(() => { throw new Error('in the hook'); }); test('first', () => {}); });
        test('last', () => require('./late').never);"""
    problem = problem_of("node", tests={"a.js": tests}, hidden_tests={})
    reply = await post(server, "grade/tests", source="exports.never = () => new Promise(() => {});", **problem)
    assert verdicts(reply) == [ERROR, OK, ERROR, OK], json.dumps(reply)
    assert "in the hook" in reply["cases"][2]["message"]


async def test_node_counts_nested_tests_and_blames_a_hook_for_its_own_suite(server):
    tests = """const { test, it, describe, before, after } = require('node:test'), { equal } = require('node:assert');
        const pause = require('node:timers/promises').setTimeout;
        const calc = require('./calc'), check = (n) => it(`of ${n}`, () => equal(calc.twice(n), n + n));
        test('right', async () => { await check(0); });
        test('wrong', async () => { await check(1); });
        test('deep', async () => { await describe('d', () => { check(1); }); });
        describe('a', () => { before(() => { for (;;); }); for (let n = 0; n < 6; n++) it(`${n}`, () => {}); });
        describe('b', () => { after(() => process.exit(0)); it('ends', () => {}); });
        describe(calc.twice.name, () => {
            let ready;
            before((_, done) => { ready = true; done(); });
            describe('late', async () => { await pause(20); it('is', () => equal(ready, true)); });
            check(1);
        });"""
    problem = problem_of("node", tests={"a.js": tests}, hidden_tests={}, limits={"cpu_ms": 200})
    reply = await post(server, "grade/tests", source="exports.twice = () => 0;", **problem)
    assert verdicts(reply) == [OK, WRONG, WRONG, *["time_limit"] * 6, OK, WRONG, OK], json.dumps(reply)
    assert reply["cases"][10]["name"] == "twice > of 1"


@pytest.mark.all
async def test_pytest_finds_a_late_import_and_refuses_a_test_that_it_cannot_run(server):
    async def graded(test, expect):
        problem = problem_of("pytest", tests={"test_a.py": test}, hidden_tests={})
        return await post(server, "grade/tests", expect, source="one = 1", **problem)

    assert verdicts(await graded("def test_a(tmp_path):\n from late import one", 200)) == [OK]
    assert "'typo'" in (await graded("def test_a(typo): pass", 422))["error"]
    assert "'numpy'" in (await graded("import numpy\ndef test_a(): pass", 422))["error"]
    assert "'yaml'" in (await graded("import yaml\ndef test_a(): pass", 422))["error"]
    assert "'pytest_mock'" in (await graded("def test_a(): import pytest_mock", 422))["error"]
    assert "statistics" in (await graded("from statistics import mean\ndef test_a(): mean([1])", 422))["error"]
    assert "is async" in (await graded("async def test_a(): pass", 422))["error"]


@pytest.mark.all
async def test_pytest_gives_each_verdict_to_the_parameters_that_earned_it(server):
    tests = """import calc, pytest, random
@pytest.mark.parametrize("word", {*"abcdefgh"})
def test_set(word): calc.check(word)
@pytest.mark.parametrize("word", "ab" if calc.IS_REAL is True else "ba")
def test_order(word): calc.check(word)
@pytest.mark.parametrize("word", "c" if calc.IS_REAL is True else "bc")
def test_count(word): calc.check(word)
@pytest.mark.parametrize("n", [random.randrange(10**9)])
def test_random(n): print(n)"""
    source = "import os\nIS_REAL = True\ndef check(word): word == 'b' and os._exit(0)"
    problem = problem_of("pytest", tests={}, hidden_tests={"t.py": tests}, preview=True)
    cases = (await post(server, "grade/tests", source=source, **problem))["cases"]
    failed = [case["name"] for case in cases if case["verdict"] != OK]
    assert (len(cases), failed) == (13, [f"t.py::test_{name}[b]" for name in ("set", "order", "count")])
    assert cases[-1]["name"] == f"t.py::test_random[{cases[-1]['stdout'].strip()}]"


@pytest.mark.all
async def test_a_stored_pytest_problem_hides_ids_and_drops_the_authors_skips(server):
    tests = """import pytest, queue, unittest
@pytest.mark.parametrize("n", [7340981])
def test_id(n, one): assert one == 1
@pytest.mark.xfail(False, reason="")
def test_on(): pass
@pytest.mark.skipif(condition=True, reason="")
def test_off(): pass
class T(unittest.TestCase):
    @unittest.skip("")
    def test_off(self): pass
    @unittest.expectedFailure
    def test_fails(self): self.fail()
def test_skips(): pytest.skip()"""
    hidden = {"t.py": tests, "conftest.py": "import calc, pytest\n@pytest.fixture\ndef one(): return calc.one"}
    groups = [{"name": "all", "points": 2, "score": "sum", "tests": ["test_on", "test_skips"]}]
    solutions = [{"language": "python", "source": "one = 1"}]
    problem = Problem(server)
    await problem.put(
        problem_of("pytest", kind="tests", tests={}, hidden_tests=hidden, groups=groups, solutions=solutions)
    )
    [verified] = (await problem.as_author("POST", "/verify"))["solutions"]
    assert (verified["ok"], "test_skips is skipped" in verified["message"]) == (False, True)
    wrong = await problem.grade("one = 2")
    assert (verdicts(wrong), wrong["cases"][0]["name"]) == ([WRONG, OK, "skipped"], "t.py::test_id[1]")
    assert SECRET not in json.dumps([wrong, await problem.as_author("GET")])
    assert verdicts(await problem.grade("one = (")) == ["compile_error"] * 3
    inline = problem_of("pytest", tests={}, hidden_tests=hidden, files={"calc.py": "", "queue.py": ""})
    assert "queue.py needs another name" in (await post(server, "grade/tests", 422, **inline))["error"]
    assert (await problem.grade(None, files=inline["files"]))["verdict"] == "judge_error"


@pytest.mark.all
@pytest.mark.parametrize(
    ("name", "tests", "library"),
    [
        ("junit", {"A.java": "import static org.assertj.core.api.Assertions.*;"}, "org.assertj"),
        ("googletest", {"a.cpp": "#include <boost/any.hpp>"}, "boost"),
    ],
)
async def test_a_library_that_is_not_installed_is_named(server, name, tests, library):
    assert f"needs {library}," in (await grade(server, name, tests=tests, expect=422))["error"]


@pytest.mark.all
async def test_googletest_takes_a_header_named_like_the_systems_and_merges_no_globals(server):
    tests = {"t.cpp": '#include "search.h"\nint calls = 1;\nTEST(A, B) { EXPECT_EQ(find(), 1); }'}
    problem = problem_of("googletest", tests=tests, hidden_tests={})
    files = {"src/search.h": "int find() { return 1; }", "src/main.cpp": '#include "search.h"\nint main() {}'}
    assert verdicts(await post(server, "grade/tests", files=files, **problem)) == [OK]
    files = {"search.h": "int find();", "search.cpp": "int calls = 0;\nint find() { return calls; }"}
    reply = await post(server, "grade/tests", files=files, **problem)
    assert (verdicts(reply), "calls" in reply["compile_output"]) == (["compile_error"], True)


async def test_groups_take_tests_by_pattern(server):
    groups = [
        {"name": "many", "points": 6, "score": "sum", "tests": ["of *"]},
        {"name": "ends", "points": 1, "tests": ["first", "l?st"]},
        {"name": "more", "points": 3, "tests": ["more*"]},
    ]
    reply = await grade(server, "node", "wrong", groups=groups)
    assert [group["points"] for group in reply["groups"]] == [4, 1, 0]
    assert (reply["score"], codes(reply["warnings"])) == (0.5, [("test_in_no_group", None)])


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"groups": [{"name": "a", "points": 1, "tests": ["first", "frist"]}]}, "'frist'"),
        ({"language": "python"}, "is for javascript"),
        ({"framework": "jest"}, "jest"),
        ({"hidden_tests": {"data.txt": ""}}, "`hidden_tests` has no test"),
        ({"tests": {}, "hidden_tests": {}}, "`tests` has no test"),
        ({"tests": {"../a.js": ""}}, "'..'"),
        ({"files": {}}, "Give `source` or `files`"),
        ({"hiden_tests": {}}, "Did you mean `hidden_tests`"),
    ],
)
async def test_a_mistake_in_the_request_is_named(server, fields, named):
    assert named in (await grade(server, "node", expect=422, **fields))["error"]


async def test_a_stored_problem_takes_a_source_or_files_and_keeps_its_hidden_tests(server):
    tests = {path: as_saved_on_windows(text) for path, text in SOURCES["node"]["tests"].items()}
    solutions = [{"language": "js", "source": source_of("node", "wrong"), "verdict": WRONG}]
    problem = Problem(server)
    stored = await problem.put(problem_of("node", kind="tests", tests=tests, solutions=solutions))
    assert (stored["cases"], codes(stored["warnings"])) == (8, [("forgeable", None)])
    assert (await problem.as_author("POST", "/verify"))["ok"]
    shown = await problem.as_author("GET")
    assert (shown["framework"], shown["tests"], len(shown["cases"])) == ("node", tests, 5)
    graded = await problem.grade(None, language="js", files={"Ann Lee.js": source_of("node", "wrong")})
    assert verdicts(graded) == where_two(WRONG)
    events = [event async for event in problem.events(graded)]
    assert SECRET not in json.dumps([shown, graded, events])
    assert SECRET in json.dumps(await problem.as_author("GET", f"/submissions/{graded['id']}", preview="true"))
    assert "entry" in str(await problem.grade("", 422, language="js", entry="calc.js"))


@pytest.mark.all
async def test_the_example_gives_its_solution_full_marks(server):
    problem = Problem(server)
    await problem.put(zip_of({"problem.json": (EXAMPLE / "problem.json").read_bytes()}))
    reply = await problem.grade((EXAMPLE / "solution.py").read_text())
    assert (reply["verdict"], reply["points"]) == (OK, 10), reply
    assert (await problem.as_author("POST", "/verify"))["ok"]
