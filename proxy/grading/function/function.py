"""Function problems: a function, or an object's methods, are called with each case's arguments."""

import asyncio
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from contracts.errors import InputError
from contracts.grading import CaseReply, Finding, FunctionProblem, ValueComparison
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.plan import Task, TaskResult
from contracts.problems import Marking
from proxy.grading import explaining, reports
from proxy.grading.cases import grade_cases
from proxy.grading.feedback import Source
from proxy.grading.function import function_cases, function_harness, judging
from proxy.grading.function.batches import Batches, Early
from proxy.grading.function.function_cases import Case, Strings
from proxy.grading.function.function_harness import RESULT_FILE
from proxy.grading.function.signatures import Signature, signature_of
from proxy.grading.reports import Given, Marked
from proxy.grading.scoring import Scoring
from proxy.grading.session import Session
from proxy.grading.stdio.checker import Checker
from proxy.grading.stdio.conventions import Texts
from proxy.grading.stdio.sent import checking_of
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of

ESCAPED = 3
"""How many times longer than its UTF-8 a harness may write text."""
CHECKS_NOTHING = Finding(
    "checks_nothing",
    None,
    "Nothing is returned, so any code that ends passes. To judge what a function changes, set `function.mutates`.",
)


class Problem(NamedTuple):
    signature: Signature
    program: Program
    source: Source
    cases: list[Case]
    compare: ValueComparison
    checker: Checker | None
    warnings: list[Finding]


def _warnings(sent: FunctionProblem, signature: Signature, cases: list[Case]) -> Iterator[Finding]:
    compare, parts = sent.compare or ValueComparison(), {part.kind for of in signature.results for part in of.parts()}
    for index, case in enumerate(cases):
        if isinstance(case.expected, str):
            yield Finding("expected_not_json", index, "`expected` is not JSON, so it is compared as trimmed text")
        elif compare.tolerance is None and case.has_fraction and not sent.checker:
            yield Finding("exact_float", index, "A fractional float is compared exactly. Set `compare.tolerance`.")
    if compare.tolerance and "float" not in parts:
        yield Finding("ignored_field", None, "`compare.tolerance` changes nothing, as the function returns no float")
    if compare.unordered and parts.isdisjoint(("array", "ListNode")):
        yield Finding("ignored_field", None, "`compare.unordered` changes nothing, as the function returns no array")
    if sent.batch and sum(not case.public for case in cases) < 2:
        yield Finding("ignored_field", None, "`batch` changes nothing, as it is for two private cases or more")
    if parts == {"void"}:
        yield CHECKS_NOTHING


async def _cases(session: Session, sent: FunctionProblem, signature: Signature, strings: Strings) -> list[Case]:
    cases = await session.compute(
        function_cases.cases_of,
        *(sent.cases, signature, strings, bool(sent.checker)),
        size_bytes=sum(len(case.input) + len(case.expected) for case in sent.cases),
    )
    for index, case in enumerate(cases):
        session.check_room(case.room_bytes, f"cases[{index}].expected", in_memory=True)
    return cases


def _checker(session: Session, sent: FunctionProblem) -> Checker | None:
    if not (checking := checking_of(sent.checker, session.catalogue, "checker")):
        return None
    if sent.compare:
        raise InputError("Give `compare` or `checker`, not both")
    if checking.passes > 1:
        raise InputError("`checker.passes` is for programs on stdin and stdout")
    return Checker(session, checking)


async def problem_of(
    session: Session, sent: FunctionProblem, text: str, language: Language, known: dict[Strings, list[Case]]
) -> Problem:
    """`known` keeps the checked cases, for the next submission to the same problem."""
    signature, compare = signature_of(sent), sent.compare or ValueComparison()
    for of in signature.results:
        in_an_array = any(part.kind == "array" for part in of.parts())
        if of.leaf == "TreeNode" and compare.unordered and (compare.unordered == "deep" or not in_an_array):
            raise InputError("`compare.unordered` has no meaning for a TreeNode")
    program, names = await asyncio.to_thread(function_harness.harnessed, language, signature, text)
    harness, checker = function_harness.of(language), _checker(session, sent)
    is_plain = harness.strings_hold_nul and not harness.strings_ignore_form
    strings = Strings("" if is_plain else language.key, not harness.strings_hold_nul, harness.strings_ignore_form)
    cases = known[strings] = known.get(strings) or await _cases(session, sent, signature, strings)
    if harness.in_place == "same_length" and (resized := [at for at, case in enumerate(cases) if case.resizes]):
        raise InputError(
            f"`cases[{resized[0]}]` changes the length of an array, which {language.key} cannot do in place"
        )
    source = msgspec.structs.replace(explaining.source_of(program, text, signature.name), methods=names)
    return Problem(signature, program, source, cases, compare, checker, list(_warnings(sent, signature, cases)))


def _task(task: Task, cases: list[Case]) -> Task:
    """With room for the right answers, and for any other that is within the limit."""
    room_bytes = max(ESCAPED * task.outputs_bytes, sum(case.room_bytes for case in cases))
    limits = msgspec.structs.replace(task.limits, file_bytes=max(task.limits.file_bytes, room_bytes))
    stdin = b"".join((b"%d\n" % len(cases), *(case.stdin for case in cases)))
    return msgspec.structs.replace(task, stdin=stdin, limits=limits, outputs=(RESULT_FILE,), outputs_bytes=room_bytes)


def scoring_of(sent: FunctionProblem, skips: bool = True) -> Scoring:
    return Scoring(sent.groups, [case.group or None for case in sent.cases], sent.stop_on_failure, skips)


def given_of(sent: FunctionProblem, problem: Problem) -> list[Given]:
    return [
        Given(case.public, _sides(case) | reports.labels_of(each.name, each.group))
        for case, each in zip(problem.cases, sent.cases, strict=True)
    ]


class _Grading:
    """Of one submission."""

    def __init__(self, session: Session, problem: Problem, scoring: Scoring) -> None:
        self._session, self._problem, self._scoring = session, problem, scoring
        self._task = session.task(problem.program)
        compare, share_bytes = None if problem.checker else problem.compare, session.share_bytes(len(problem.cases))
        self._rules = judging.Rules(problem.signature, compare, self._task.outputs_bytes, share_bytes)
        self.to_author: dict[int, str] = {}

    def _without_answer(self, result: TaskResult) -> judging.Judged | None:
        if failure := failure_of(self._problem.program.language, result):
            return judging.Judged(failure, {})
        if reports.too_large(result, RESULT_FILE):
            return judging.TOO_LARGE
        return None if result.files.get(RESULT_FILE) else judging.ENDED_EARLY

    async def _checked(self, index: int, judged: judging.Judged) -> judging.Judged:
        checker, case = self._problem.checker, self._problem.cases[index]
        if not (checker and judged.for_checker and isinstance(case.expected, bytes)):
            return judged
        texts = Texts(case.input, judged.for_checker, case.expected)
        ruled = await checker.check(texts, (), Marking(self._scoring.worth(index)))
        self.to_author[index] = ruled.to_author or ""
        return judging.Judged(ruled.verdict, judged.shown | ruled.shown)

    async def together(self, cases: list[Case]) -> list[Early]:
        """Under the limits of one case. So if the process ends cleanly, each kept to them."""
        result = await self._session.run(self._problem.program, _task(self._task, cases))
        if self._without_answer(result):
            return []
        written, cases = result.files[RESULT_FILE], [judging.slim(case, self._problem.signature) for case in cases]
        size_bytes = len(written) + sum(len(case.input) + len(case.expected) for case in cases)
        each = await self._session.compute(judging.each_judged, written, cases, self._rules, size_bytes=size_bytes)
        cpu_ms = round(result.stats.cpu_us / 1000 / len(cases))
        return [Early(judged, cpu_ms, result.stats.memory_peak_bytes) for judged in each]

    async def case(self, index: int, early: Early | None) -> CaseReply:
        session, problem = self._session, self._problem
        if early:
            verdict, shown, _ = await self._checked(index, early.judged)
            if verdict is Verdict.ACCEPTED:
                return CaseReply(verdict=verdict, cpu_ms=early.cpu_ms, memory_bytes=early.memory_bytes, **shown)
            self.to_author.pop(index, None)
        result = await session.run(problem.program, _task(self._task, [problem.cases[index]]))
        if not (judged := self._without_answer(result)):
            written, case = result.files[RESULT_FILE], judging.slim(problem.cases[index], problem.signature)
            size_bytes = len(written) + len(case.input) + len(case.expected)
            judged = await session.compute(judging.judged, written, case, self._rules, size_bytes=size_bytes)
        verdict, shown, _ = await self._checked(index, judged)
        return await explaining.case_of(session, problem.source, result, verdict, self._rules.share_bytes, shown)


async def grade(
    session: Session, sent: FunctionProblem, problem: Problem, skips: bool = True, is_stored: bool = False
) -> Marked:
    scoring, given = scoring_of(sent, skips), given_of(sent, problem)
    grading, batched = _Grading(session, problem, scoring), is_stored if sent.batch is None else sent.batch
    batches = Batches(problem.cases if batched else (), [case.group or None for case in sent.cases], grading.together)

    async def judge_case(index: int) -> CaseReply:
        return await grading.case(index, await batches.early(index))

    graded = await grade_cases(session, problem.program, problem.source, scoring, given, judge_case)
    return Marked(graded, scoring, given, problem.warnings, grading.to_author)


def _sides(case: Case) -> dict[str, Any]:
    expected = case.expected
    return {"input": Raw(case.input), "expected": expected if isinstance(expected, str) else Raw(expected)}
