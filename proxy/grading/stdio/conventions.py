"""How a checker or an interactor is called, and what its ending means: testlib's way, and Kattis's."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from contracts.plan import Task, TaskResult
from contracts.problems import Content, Marking
from proxy.grading.stdio.texts import with_files, with_input

FILES = INPUT, OUTPUT, ANSWER = ("input.txt", "output.txt", "answer.txt")
FEEDBACK = "feedback/"
FEEDBACK_FILES = FOR_TEAM, FOR_JUDGE, SCORE, MULTIPLIER, NEXT_INPUT = (
    *("teammessage.txt", "judgemessage.txt", "score.txt", "score_multiplier.txt", "nextpass.in"),
)
POINTS = re.compile(rb"points (\d{1,9}(?:\.\d{1,20})?)(?!\S)")
PARTLY_CORRECT = re.compile(rb"partially correct \((\d{1,3})\)")
TESTLIB_POINTS, KATTIS_ACCEPTS, KATTIS_REJECTS = 7, 42, 43


class Texts(NamedTuple):
    input: Content
    output: bytes
    answer: Content
    feedback: Mapping[str, bytes] = {}
    """What the passes before left in the folder for it."""


class Ruling(NamedTuple):
    accepts: bool
    credit: float | None = None


class NoRulingError(Exception):
    """Its message, if it has one, is safe for a student to see."""


class Convention(NamedTuple):
    arguments: tuple[str, ...]
    reserved: tuple[str, ...]
    given: Callable[[Task, Texts], Task]
    talking: Callable[[Task, Texts], Task]
    """As an interactor."""
    accepting: tuple[int, ...]
    """The exit codes with which it may accept."""
    ruling: Callable[[TaskResult, Marking], Ruling]
    """For a checker that exited."""
    messages: Callable[[TaskResult], tuple[bytes, bytes]]
    """For the student, and for the author alone."""


def _credit(score: float, most: float) -> float | None:
    """None for a score that is out of range. A share such as 100/3 is printed rounded."""
    if not 0 <= score <= most * (1 + 1e-6):
        return None
    return 1 if score >= most * (1 - 1e-6) else score / most


def _testlib_points(points: float, marking: Marking) -> Ruling:
    if not points:
        return Ruling(accepts=False, credit=0.0)
    if marking.rule == "ignored":
        return Ruling(accepts=True)
    most = 1 if marking.rule == "usual" else marking.out_of
    if (credit := _credit(points, most)) is None:
        raise NoRulingError(f"The checker gave more points than a case is worth, which is {most:g}")
    if marking.rule == "never" and 0 < credit < 1:
        raise NoRulingError("The checker gave a part of the points, for a case that has to pass or fail")
    return Ruling(credit == 1, credit)


def _testlib_ruling(result: TaskResult, marking: Marking) -> Ruling:
    """`_pc(n)` exits with n, even with 0, so that only its message tells."""
    if (partly := PARTLY_CORRECT.match(result.stderr)) and result.exit_code in (int(partly[1]), 50 + int(partly[1])):
        if marking.rule == "may" and int(partly[1]):
            raise NoRulingError("The checker gave credit with _pc, which has no set scale. It has to use quitp.")
        return Ruling(accepts=False)
    if result.exit_code == TESTLIB_POINTS and (points := POINTS.match(result.stderr)):
        return _testlib_points(float(points[1]), marking)
    if result.exit_code not in (0, 1, 2):
        raise NoRulingError
    return Ruling(accepts=not result.exit_code)


def feedback_in(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path: content for path, content in files.items() if path != NEXT_INPUT}


def _kattis_task(task: Task, texts: Texts) -> Task:
    feedback = {FEEDBACK + path: content for path, content in {FOR_JUDGE: b"", **texts.feedback}.items()}
    given = with_files(with_input(task, texts.output), {INPUT: texts.input, ANSWER: texts.answer, **feedback})
    return replace(given, all_outputs=True, outputs_folder=FEEDBACK)


def _number(text: bytes) -> float:
    try:
        return float(text.decode("utf-8-sig"))
    except ValueError:
        return -1


def _kattis_ruling(result: TaskResult, marking: Marking) -> Ruling:
    if result.exit_code not in (KATTIS_ACCEPTS, KATTIS_REJECTS):
        raise NoRulingError
    accepts, rule = result.exit_code == KATTIS_ACCEPTS, marking.rule
    if lost := [path for path in (SCORE, MULTIPLIER, NEXT_INPUT) if path in result.file_errors]:
        raise NoRulingError(f"The checker's {lost[0]} cannot be read: {result.file_errors[lost[0]]}")
    if NEXT_INPUT in result.files:
        if not accepts:
            raise NoRulingError(f"The checker rejected an answer, and wrote {NEXT_INPUT}")
        return Ruling(accepts)
    scores = [(path, most) for path, most in ((SCORE, marking.out_of), (MULTIPLIER, 1)) if path in result.files]
    if accepts and not scores and rule == "must":
        raise NoRulingError(f"The checker accepted an answer, and did not write {SCORE}")
    if not scores or rule == "ignored":
        return Ruling(accepts)
    path, most = scores[0]
    score = _number(result.files[path])
    if not accepts and rule == "must" and not score:  # as legacy validators do
        return Ruling(accepts)
    if len(scores) > 1 or not accepts:
        raise NoRulingError("The checker gave two scores, or a score for an answer that it rejected")
    if rule == "never":
        raise NoRulingError("The checker gave a score, for a case that has to pass or fail")
    if (credit := _credit(score, most)) is None:
        raise NoRulingError(f"The checker's {path} is not a number from 0 to {most:g}")
    return Ruling(credit == 1 or rule != "usual", credit)


CONVENTIONS = {
    "testlib": Convention(
        arguments=FILES,
        reserved=FILES,
        given=lambda task, texts: with_files(task, {INPUT: texts.input, OUTPUT: texts.output, ANSWER: texts.answer}),
        talking=lambda task, texts: replace(
            with_files(task, {INPUT: texts.input, ANSWER: texts.answer}), outputs=(OUTPUT,)
        ),
        accepting=(0, TESTLIB_POINTS),
        ruling=_testlib_ruling,
        messages=lambda result: (result.stderr or result.stdout, b""),
    ),
    "kattis": Convention(
        arguments=(INPUT, ANSWER, FEEDBACK),
        reserved=(INPUT, ANSWER, *(FEEDBACK + path for path in FEEDBACK_FILES)),
        given=_kattis_task,
        talking=_kattis_task,
        accepting=(KATTIS_ACCEPTS,),
        ruling=_kattis_ruling,
        messages=lambda result: (
            result.files.get(FOR_TEAM, b""),
            result.files.get(FOR_JUDGE, b"") + result.stderr + result.stdout,
        ),
    ),
}
