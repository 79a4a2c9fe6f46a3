import pytest

from contracts.grading import Group, ProblemLimits
from contracts.plan import MIB
from tests.packages.building import polygon, read, refusal


def edited(files, old, new):
    return files | {"problem.xml": files["problem.xml"].replace(old, new)}


def test_a_full_package():
    solutions = {"a.cpp": ("main", ""), "b.py": ("time-limit-exceeded-or-accepted", ""), "c.py": ("failed", "")}
    files = edited(polygon(solutions=solutions), '"files/check.py" type="python.3"', '"files/check.cpp"')
    package = read(files | {"files/check.cpp": '#include "testlib.h"', "files/testlib.h": ""})
    problem = package.problem
    assert [(case.name, case.public, case.stdin, case.expected) for case in problem.cases[:2]] == [
        ("tests/01", True, b"1\n", b"2\n"),
        ("tests/02", False, b"2\n", b"4\n"),
    ]
    assert problem.groups == [Group("sample", 0), Group("secret", 1, needs=["sample"])]
    assert problem.limits == ProblemLimits(1500, None, 256 * MIB, 256 * MIB, 8 * MIB)
    assert (problem.checker.convention, set(problem.checker.program.files)) == ("testlib", {"check.cpp", "testlib.h"})
    assert [(each.name, each.permitted, each.required) for each in package.solutions] == [
        ("solutions/a.cpp", set(), set()),
        ("solutions/b.py", {"time_limit"}, set()),
    ]
    assert (package.title, package.timing) == ("Twice", None)
    assert package.warnings == ["The solution 'solutions/c.py' is not used: its tag is 'failed'"]


GRADER = '<files><resources><file path="g.cpp"><assets><asset name="solution"/></assets></file></resources></files>'


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (polygon(assets="<interactor/>"), "`assets/interactor/source`"),
        (polygon(assets="<interactor><runs><run>1</run><run>2</run></runs></interactor>"), "run-twice problems"),
        (polygon(judging='run-count="2"'), "run-twice problems"),
        (polygon(judging='input-file="input.txt"'), "file input and output"),
        (edited(polygon(), "<names>", GRADER + "<names>"), "graders"),
        (polygon() | {"tests/01.a": None, "tests/01": None}, "standard packages"),
        (polygon() | {"tests/03": None}, "'tests/03' is missing"),
        (polygon() | {"files/check.py": None}, "'files/check.py' is missing"),
        (edited(polygon(), "files/check.py", "../check.py"), "'../check.py' is missing"),
        (edited(polygon(), "%02d<", "%999999999d<"), "`input-path-pattern`"),
        (edited(polygon(), "1500", "soon"), "`time-limit`"),
        (edited(polygon(), "<problem>", '<!DOCTYPE p [<!ENTITY a "b">]><problem>'), "DTD"),
        (edited(polygon(), "</problem>", ""), "not valid XML"),
        (polygon(['group="a"'], '<group name="a" points-policy="best"/>'), "`points-policy` 'best'"),
        (polygon([f'points="1" group="{"a" * 201}"']), "name is too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_or_the_feature(files, words):
    assert words in refusal(files, b"".join)
