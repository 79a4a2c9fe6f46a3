"""What a checker's score means under each format's rule."""

import pytest

from contracts.plan import Outcome, TaskResult
from contracts.problems import Marking
from proxy.grading.stdio.conventions import CONVENTIONS, SCORE, NoRulingError


def ruled(convention, rule, **result):
    try:
        return tuple(CONVENTIONS[convention].ruling(TaskResult(outcome=Outcome.EXITED, **result), Marking(20, rule)))
    except NoRulingError:
        return "fault"


@pytest.mark.parametrize(
    ("rule", "exit_code", "score", "expected"),
    [
        ("may", 42, None, (True, None)),
        ("may", 42, b"5\n", (True, 0.25)),
        ("may", 42, b"21", "fault"),
        ("may", 43, b"0", "fault"),
        ("must", 42, None, "fault"),
        ("must", 43, None, (False, None)),
        ("must", 43, b"0", (False, None)),
        ("must", 43, b"5", "fault"),
        ("never", 42, b"20", "fault"),
        ("ignored", 42, b"99", (True, None)),
    ],
)
def test_a_kattis_score(rule, exit_code, score, expected):
    assert ruled("kattis", rule, exit_code=exit_code, files={SCORE: score} if score else {}) == expected


@pytest.mark.parametrize(
    ("rule", "exit_code", "stderr", "expected"),
    [
        ("may", 7, b"points 5 close", (False, 0.25)),
        ("may", 7, b"points 20", (True, 1)),
        ("may", 7, b"points 21", "fault"),
        ("may", 50, b"partially correct (50)", "fault"),
        ("never", 7, b"points 5", "fault"),
        ("never", 7, b"points 0", (False, 0)),
        ("ignored", 7, b"points 99", (True, None)),
        ("ignored", 7, b"points 0", (False, 0)),
    ],
)
def test_testlibs_points(rule, exit_code, stderr, expected):
    assert ruled("testlib", rule, exit_code=exit_code, stderr=stderr) == expected
