"""Each format's scoring, as the points that a submission ends with."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contracts.errors import InputError
from contracts.grading import CaseReply
from contracts.jobs import Verdict
from contracts.problems import Marking
from proxy.grading.stdio.stdio import scoring_of
from tests.packages.building import NEW, cases, polygon, read, refusal

SCORING, SCORED = "type: scoring\n", "type: scoring\nvalidation: custom score\n"


def points(problem, failing=(), **scores):
    """Cases are known by their inputs. `n4=0.5` gives that credit to the case whose input is 4."""

    def judged(number):
        score = {"score": scores[f"n{number}"]} if f"n{number}" in scores else {}
        return CaseReply(verdict=Verdict.WRONG_ANSWER if number in failing else Verdict.ACCEPTED, **score)

    scoring = scoring_of(problem)
    settled = scoring.settled({index: judged(int(case.stdin)) for index, case in enumerate(problem.cases)})
    if any(case.verdict is Verdict.JUDGE_ERROR for case in settled):
        return None
    return pytest.approx(sum(group.points for group in scoring.replies(settled, at_fault=False)))


def package(stated, **folders):
    """Has the sample 1, and 2 and 3 in `a`, and 4 and 5 in `b`. Each keyword gives the settings of that folder."""
    paths = {"data": "data", "sample": "data/sample", "secret": "data/secret"}
    name = "test_group.yaml" if NEW in stated else "testdata.yaml"
    files = {f"{paths.get(key, f'data/secret/{key}')}/{name}": f"{{{text}}}" for key, text in folders.items()}
    files |= {"output_validators/v.py": ""} if "custom" in stated else {}
    files |= cases("data/sample", 1) | cases("data/secret/a", 2, 3) | cases("data/secret/b", 4, 5)
    return files | {"problem.yaml": stated, ".timelimit": "1"}


RULES = st.fixed_dictionaries(
    {},
    optional={
        "on_reject": st.sampled_from(["break", "continue"]),
        "accept_score": st.integers(0, 9),
        "grader_flags": st.builds(
            "{} {} {}".format,
            st.sampled_from(["", "sum", "min", "avg", "max sum"]),
            st.sampled_from(["", "first_error", "always_accept", "accept_if_any_accepted"]),
            st.sampled_from(["", "ignore_sample"]),
        ),
    },
)
TREES = st.recursive(st.none(), lambda item: st.tuples(RULES, st.lists(item, min_size=1, max_size=3)), max_leaves=6)
FOLDERS = st.tuples(RULES, st.lists(TREES, min_size=1, max_size=3))


def lay_out(tree, path, files):
    """Gives the tree with a number for each case."""
    if tree is None:
        files |= {f"{path}.in": str(number := len(files)), f"{path}.ans": ""}
        return number
    files[f"{path}/testdata.yaml"] = repr(tree[0])
    names = ("sample", "secret") if path == "data" else "abc"
    return tree[0], [lay_out(item, f"{path}/{name}", files) for name, item in zip(names, tree[1], strict=False)]


def by_the_default_grader(tree, above, failing, is_top=False):
    if isinstance(tree, int):
        return (False, 0) if tree in failing else (True, above.get("accept_score", 1))
    rules, results = above | tree[0], []
    for item in tree[1]:
        results.append(by_the_default_grader(item, rules, failing))
        if not results[-1][0] and rules.get("on_reject", "break") == "break":
            break
    flags = rules.get("grader_flags", "").split()
    if is_top and "ignore_sample" in flags:
        results = results[1:] or [(False, 0)]
    passed, scores = zip(*results, strict=True)
    score = min(scores) if "min" in flags else sum(scores) / (len(scores) if "avg" in flags else 1)
    return "always_accept" in flags or (any if "accept_if_any_accepted" in flags else all)(passed), score


@settings(max_examples=60)
@given(RULES, FOLDERS, FOLDERS)
def test_a_legacy_tree_gives_the_default_graders_score_or_is_refused(rules, sample, secret):
    files = {"problem.yaml": SCORING}
    tree = lay_out((rules, [sample, secret]), "data", files)
    try:
        problem = read(files).problem
    except InputError as error:
        assert "is not supported" in str(error)  # noqa: PT017
        return
    numbers = [int(case.stdin) for case in problem.cases]
    for failing in [(), *zip(numbers), *zip(numbers, numbers[2:], strict=False)]:
        expected = by_the_default_grader(tree, {}, failing, is_top=True)[1]
        assert expected == (points(problem, failing) if any(group.points for group in problem.groups) else 0)


SUBTASKS = {
    "data": "on_reject: continue, range: 0 100, grader_flags: ignore_sample",
    "secret": "grader_flags: first_error accept_if_any_accepted",
    "a": "on_reject: break, accept_score: 30, range: 0 30, grader_flags: min",
    "b": "on_reject: break, accept_score: 70, range: 0 70, grader_flags: min",
}


@pytest.mark.parametrize("version", ["", "problem_format_version: 2023-07-draft\n"])
def test_legacy_subtasks(version):
    read_package = read(package(version + SCORING, **SUBTASKS) | {"submissions/partially_accepted/a.py": ""})
    assert [points(read_package.problem, failing) for failing in ([1], [2], [5], [3, 4])] == [100, 70, 30, 0]
    least, most = read_package.solutions[0].points
    assert 0 < least < 1 and 99 < most < 100  # noqa: PT018
    assert read_package.warnings == []


@pytest.mark.parametrize(("flag", "earned", "too_much"), [("min", 44, 100), ("avg", 51, 100), ("sum", 72, None)])
def test_legacy_scores_from_the_validator(flag, earned, too_much):
    problem = read(package(SCORED, **SUBTASKS | {"b": f"range: 0 70, grader_flags: {flag}"})).problem
    assert [case.marking for case in problem.cases[::2]] == [
        Marking(0, "ignored"),
        Marking(30, "must"),
        Marking(70, "must"),
    ]
    assert (points(problem, n4=0.2, n5=0.4), points(problem)) == (earned, too_much)


def test_groups_of_2025():
    groups = {"a": "max_score: 40, require_pass: sample", "b": "max_score: 60, score_aggregation: sum"}
    problem = read(package(NEW + SCORING, **groups) | {"output_validator/v.py": ""}).problem
    assert [points(problem, failing) for failing in ([], [1], [3], [4])] == [100, 60, 60, 70]
    assert [case.marking for case in problem.cases[::2]] == [
        Marking(0, "ignored"),
        Marking(40, "never"),
        Marking(30, "may"),
    ]
    groups["b"] = "max_score: 60, score_aggregation: min, require_pass: [secret/a]"
    problem = read(package(NEW + SCORING, **groups)).problem
    assert (points(problem, [2]), points(problem, n4=0.5, n5=0.75)) == (0, 70)


@pytest.mark.parametrize(
    ("folders", "full", "with_a_failure"),
    [
        ({}, 100, 75),
        ({"secret": "max_score: 8, score_aggregation: pass-fail", "a": "", "b": ""}, 8, 0),
        ({"secret": "max_score: unbounded", "a": "max_score: 300", "b": "max_score: 5"}, 305, 5),
        ({"secret": "score_aggregation: min", "a": "max_score: 100", "b": "max_score: 100"}, 100, 0),
        ({"a": "scoring: {score: 30, aggregation: min}", "b": "scoring: {score: 70, aggregation: min}"}, 100, 70),
    ],
)
def test_the_secret_folder_of_2025(folders, full, with_a_failure):
    problem = read(package(NEW + SCORING, **folders)).problem
    assert (points(problem), points(problem, [2])) == (full, with_a_failure)


@pytest.mark.parametrize(
    ("stated", "folders", "words"),
    [
        (SCORING, {"a": "grader_flags: max"}, "'data/secret/a' is not supported: `grader_flags` has `max`"),
        (SCORING, {"a": "grader_flags: avg"}, "`avg`"),
        (SCORING, {"a": "reject_score: 1"}, "`reject_score`"),
        (SCORING, {"a": "grader_flags: mni"}, "'mni'"),
        (SCORING + "grading: {objective: min}", {}, "less is better"),
        (SCORED, {}, "no maximum"),
        (SCORED, {"data": "range: 0 100"}, "add up to 300"),
        (SCORING, {"a": "accept_score: 1", "b": "max_score: 1"}, "legacy scoring"),
        (NEW + SCORING, {"a": "", "b": "max_score: 1"}, "`max_score` in 'data/secret/a/test_group.yaml'"),
        (NEW + SCORING, {"a": "max_score: 1"}, "in no folder with a test_group.yaml"),
        (NEW + SCORING, {"a": "max_score: 60", "b": "max_score: 60"}, "worth 120 points"),
        (NEW + SCORING, {"a": "max_score: 1, require_pass: secret/b", "b": ""}, "not an earlier group"),
        (
            NEW + SCORING,
            {"a": "", "b": "", "c": "max_score: 1"},
            "'data/secret/c' has settings, and its cases are missing",
        ),
        (NEW + SCORING, {"a": "scoring: {score: 5, aggregation: sum}", "b": ""}, "each case's or the group's"),
    ],
)
def test_scoring_that_cannot_be_mapped_exactly_is_refused(stated, folders, words):
    assert words in refusal(package(stated, **folders))


def test_polygons_groups():
    tests = ['group="s" sample="true"', *(f'group="{name}" points="{each}"' for name, each in ("a1", "a2", "b3", "b4"))]
    groups = """<group name="a" points="3.0" points-policy="complete-group"/>
    <group name="b" points-policy="each-test"><dependencies><dependency group="s"/></dependencies></group>"""
    problem = read(polygon(tests, groups)).problem
    assert [points(problem, failing) for failing in ([], [1], [2], [4], [5])] == [10, 3, 7, 7, 6]
    assert [case.marking for case in problem.cases[::2]] == [
        Marking(0, "ignored"),
        Marking(2, "never"),
        Marking(4, "may"),
    ]
    problem = read(
        polygon(['points="1.5"', 'points="8.5"'], judging='treat-points-from-checker-as-percent="true"')
    ).problem
    assert (points(problem, [1]), problem.cases[0].marking) == (8.5, Marking(100, "may"))
