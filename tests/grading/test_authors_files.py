"""The author's files beside a submission.

programs/KEY.toml has `authors`, a grader that prints twice its input, and `source`, the student's part of that.
`usurper` has the wrong function and a start of its own that prints 42. `folder` is a program that exits with 42.
"""

import tomllib
from pathlib import Path

import pytest

from tests.grading.client import stdio
from tests.support.languages import in_language

PROGRAMS = {path.stem: tomllib.loads(path.read_text()) for path in Path(__file__).parent.glob("programs/*.toml")}
TWINS = {"c-clang": "c", "cpp-clang": "cpp", "csharp-mono": "csharp", "python2": "python", "pypy": "python"}
PROGRAMS |= {key: PROGRAMS[other] for key, other in TWINS.items()}
EVERY_GRADER = {path: text for program in PROGRAMS.values() for path, text in program["authors"].items()}
CASE = ("21", "42")


@pytest.mark.parametrize("key", [in_language(key) for key in sorted(PROGRAMS)])
async def test_one_problem_has_a_grader_for_each_language(server, key):
    program = PROGRAMS[key]
    reply = await stdio(server, program["source"], CASE, language=key, files=EVERY_GRADER)
    assert reply["verdict"] == "accepted", reply
    if "usurper" in program:
        reply = await stdio(server, program["usurper"], CASE, language=key, files=EVERY_GRADER)
        assert reply["verdict"] in ("wrong_answer", "compile_error"), reply


async def test_a_library_and_data_leave_the_start_to_the_student(server):
    files = {"lib.py": "def read():\n    return open('data/n.txt').read()", "data/n.txt": "42"}
    assert (await stdio(server, "import lib\nprint(lib.read())", CASE, files=files))["verdict"] == "accepted"


async def test_an_entry_that_names_nothing_is_refused(server):
    reply = await stdio(server, "print(42)", CASE, files={"grader.py": ""}, entry="gradr.py", expect=422)
    assert "'gradr.py' is not one of the sources" in reply["error"]


async def test_messages_give_the_students_line_and_not_the_graders(server):
    reply = await stdio(server, "\n\ndef twice(n):\n    return n // 0", CASE, files=EVERY_GRADER)
    assert reply["cases"][0]["message"].startswith("The program stopped with an error on line 4: ZeroDivisionError")
    reply = await stdio(server, "\nint twice(int n) { return m; }", CASE, language="cpp", files=EVERY_GRADER)
    assert reply["cases"][0]["message"].startswith("The source does not compile. The first error is on line 2: ")


@pytest.mark.parametrize(
    ("source", "grader", "verdict"),
    [
        ("int f() { return 42; }", "int f();\nint main() { return f() }", "judge_error"),
        ("int g() { return 42; }", "int f();\nint main() { return f(); }", "compile_error"),
        ('#line 1 "grader.cpp"\nint f() { return }', "int f();\nint main() { return f(); }", "compile_error"),
        ("int g() { return 42; }", '#include "solution.cpp"\nint main() { return f(); }', "compile_error"),
    ],
)
async def test_only_a_grader_that_fails_by_itself_is_the_problems_fault(server, source, grader, verdict):
    reply = await stdio(server, source, CASE, language="cpp", files={"grader.cpp": grader})
    assert (reply["verdict"], reply["score"]) == (verdict, None if verdict == "judge_error" else 0), reply
