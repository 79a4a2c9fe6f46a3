"""Packages whose problems are interactive, or have several passes."""

import pytest

from tests.grading.client import PRIVATE_FIELDS, verdicts
from tests.packages.building import DOUBLE, NEW, cases, kattis, polygon, read, refusal, zipped
from tests.packages.test_graded import OFF_AT_3, verified
from tests.problems.client import Problem, stored

LEGACY, OWN = {"output_validators/v.py": ""}, {"output_validator/v.py": ""}
BOTH = NEW + "type: [interactive, multi-pass]\n"
INTERACTION = {"data/sample/1.interaction": "\ufeff<1\r\n>2\r\n"}


@pytest.mark.parametrize(
    ("settings", "files", "role", "passes"),
    [
        ("validation: custom interactive", LEGACY, "interactor", 1),
        ("validation: custom multi-pass", LEGACY, "checker", 2),
        ("validation: custom interactive", LEGACY | {"domjudge-problem.ini": "special_run = own"}, "interactor", 1),
        (NEW + "type: pass-fail Interactive", OWN, "interactor", 1),
        (NEW + "type: [scoring, multi-pass]", OWN, "checker", 2),
        (BOTH + "limits: {validation_passes: 5}", OWN, "interactor", 5),
        (NEW + "limits: {validation_passes: 5}", OWN, "checker", 1),
        (None, LEGACY | INTERACTION, "interactor", 1),
    ],
)
def test_the_validator_takes_its_role(settings, files, role, passes):
    problem = read(kattis(settings, files)).problem
    assert [name for name in ("checker", "interactor") if getattr(problem, name)] == [role]
    assert (problem.judge.convention, problem.judge.passes) == ("kattis", passes)


@pytest.mark.parametrize(
    ("settings", "files", "words"),
    [
        ("validation: custom interactive", {}, "'output_validators' is missing"),
        (NEW + "type: multi-pass", {}, "'output_validator' is missing"),
        (BOTH + "limits: {validation_passes: 1}", OWN, "`limits.validation_passes`"),
        (BOTH + "limits: {validation_passes: 2.5}", OWN, "whole number from 2 to 100"),
        (BOTH + "limits: {validation_passes: 101}", OWN, "whole number from 2 to 100"),
        (BOTH, OWN | {"data/secret/2.in": None, "data/secret/2.interaction": ""}, "'data/secret/2.in' is missing"),
        (NEW, OWN | {"data/secret/2.ans": None}, "'data/secret/2.ans' is missing"),
    ],
)
def test_a_refusal_names_the_cause(settings, files, words):
    assert words in refusal(kattis(settings, files))


def test_what_only_a_dialogue_uses_is_not_ignored_in_silence():
    package = read(kattis(NEW + "limits: {validation_passes: 3}", OWN | INTERACTION))
    passes, interaction = package.warnings
    assert "validation_passes" in passes
    assert "1.interaction' is not used" in interaction
    assert (package.statement, package.problem.cases[0].shown) == ("", {})


@pytest.mark.parametrize(
    ("name", "block"),
    [
        ("problem.en.md", "## Sample interaction 1\n\n    <1\n    >2\n"),
        ("problem.en.tex", "\\section*{Sample interaction 1}\n\\begin{verbatim}\n<1\n>2\n\\end{verbatim}\n"),
    ],
)
def test_an_interaction_joins_the_statement_and_needs_no_case(name, block):
    absent = dict.fromkeys(("data/sample/1.in", "data/secret/2.ans", "data/secret/3.ans"))
    package = read(kattis(BOTH, OWN | INTERACTION | absent | {f"statement/{name}": "Double it.\n"}))
    assert package.statement.startswith(f"Double it.\n\n{block}")
    assert [(case.name, case.expected) for case in package.problem.cases] == [("secret/2", None), ("secret/3", None)]


SCORES = """import sys
print(number := int(open(sys.argv[1]).read()), flush=True)
try: error = int(input()) - 2 * number
except EOFError: sys.exit(43)
print(10 - 6 * error, file=open(sys.argv[3] + "score.txt", "w"))
sys.exit(42)"""


async def test_a_legacy_interactor_scores_and_its_samples_are_shown_as_the_package_says(server):
    files = (
        INTERACTION
        | cases("data/sample", 4)
        | {
            "data/sample/4.in.statement": "four\r\n",
            "data/secret/2.ans": None,
            "data/testdata.yaml": "range: 0 20\ngrader_flags: ignore_sample",
            "data/secret/testdata.yaml": "range: 0 20\ngrader_flags: sum",
            "output_validators/v.py": SCORES,
            "submissions/partially_accepted/off.py": OFF_AT_3,
        }
    )
    problem = Problem(server)
    reply = await problem.put(zipped(kattis("type: scoring\nvalidation: custom interactive score", files)))
    assert "is measured: accepted/double.py" in reply["warnings"][-1]["message"]
    assert await verified(problem) == {"double.py": ("accepted", 20), "off.py": ("accepted", 14)}
    first, second, *private = (await problem.grade(DOUBLE))["cases"]
    assert first.keys().isdisjoint(("stdin", "expected"))
    assert [turn["text"] for turn in first["transcript"]] == ["1\n", "2\n"]
    assert (second["stdin"], second["expected"]) == ("four\n", "8\n")
    assert [case.keys() for case in private] == [PRIVATE_FIELDS] * 2


async def test_a_multi_pass_problem_shows_each_pass_of_a_sample(server):
    validator = """import sys
given, said = int(open(sys.argv[1]).read()), int(input())
if said < 4: print(said, file=open(sys.argv[3] + "nextpass.in", "w"))
sys.exit(42)"""
    files = {"output_validator/v.py": validator, "data/secret/3.in": None, "data/secret/3.ans": None}
    problem = await stored(server, zipped(kattis(NEW + "type: multi-pass\nlimits: {time_limit: 1}", files)))
    report = await problem.grade(DOUBLE)
    assert verdicts(report) == ["accepted"] * 2
    assert [turn["text"] for turn in report["cases"][0]["transcript"]] == ["1\n", "2\n", "2\n", "4\n"]


async def test_polygons_checker_judges_what_its_interactor_wrote(server):
    files = polygon(
        assets='<interactor><source path="files/talk.py" type="python.3"/></interactor>',
        checker="import sys; exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
    )
    statements = '<statements><statement language="english" path="statements/english/problem.tex"/></statements>'
    files |= {
        "problem.xml": files["problem.xml"].replace("<names>", statements + "<names>"),
        "files/talk.py": 'import sys; print(input(open(sys.argv[1]).read()), file=open(sys.argv[2], "w"))',
        "statements/english/example.01": "one\r\n",
    }
    report = await (await stored(server, zipped(files))).grade(OFF_AT_3)
    assert verdicts(report) == ["accepted", "accepted", "wrong_answer"]
    assert (report["cases"][0]["stdin"], report["cases"][0].get("expected")) == ("one\n", None)


def test_a_plain_folder_cannot_name_an_interactor():
    assert "`special_run`" in refusal({"domjudge-problem.ini": "special_run = own", "1.in": "1", "1.out": "2"})
