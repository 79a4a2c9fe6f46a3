"""Function problems: a function is called with each case's arguments, and what it returns is compared."""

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
from proxy.grading import explaining, reports
from proxy.grading.cases import grade_cases
from proxy.grading.feedback import Source
from proxy.grading.function import function_cases, function_harness
from proxy.grading.function.function_cases import Case, Strings
from proxy.grading.function.function_harness import RESULT_FILE
from proxy.grading.function.signatures import Signature, Type, signature_of
from proxy.grading.reports import Given, Marked
from proxy.grading.scoring import Scoring
from proxy.grading.session import Session
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of

ESCAPED = 3
"""How many times longer than its UTF-8 a harness may write text."""


class Problem(NamedTuple):
    signature: Signature
    program: Program
    source: Source
    cases: list[Case]
    compare: ValueComparison
    warnings: list[Finding]


def _warnings(cases: list[Case], returns: Type, compare: ValueComparison) -> Iterator[Finding]:
    for index, case in enumerate(cases):
        if isinstance(case.expected, str):
            yield Finding("expected_not_json", index, "`expected` is not JSON, so it is compared as trimmed text")
        elif compare.tolerance is None and case.has_fraction:
            yield Finding("exact_float", index, "A fractional float is compared exactly. Set `compare.tolerance`.")
    if compare.tolerance and returns.leaf != "float":
        yield Finding("ignored_field", None, "`compare.tolerance` changes nothing, as the function returns no float")
    if compare.unordered and not any(part.kind in ("array", "ListNode") for part in returns.parts()):
        yield Finding("ignored_field", None, "`compare.unordered` changes nothing, as the function returns no array")


async def cases_of(session: Session, sent: FunctionProblem, strings: Strings) -> list[Case]:
    signature, size_bytes = (
        signature_of(sent.function),
        sum(len(case.input) + len(case.expected) for case in sent.cases),
    )
    cases = await session.compute(function_cases.cases_of, sent.cases, signature, strings, size_bytes=size_bytes)
    for index, case in enumerate(cases):
        room_bytes = function_cases.room_bytes(case, signature.returns)
        session.check_room(room_bytes, f"cases[{index}].expected", in_memory=True)
    return cases


async def problem_of(
    session: Session, sent: FunctionProblem, text: str, language: Language, known: dict[Strings, list[Case]]
) -> Problem:
    """`known` keeps the checked cases, for the next submission to the same problem."""
    signature, compare = signature_of(sent.function), sent.compare or ValueComparison()
    returns = signature.returns
    in_an_array = any(part.kind == "array" for part in returns.parts())
    if returns.leaf == "TreeNode" and compare.unordered and (compare.unordered == "deep" or not in_an_array):
        raise InputError("`compare.unordered` has no meaning for a TreeNode")
    program = await asyncio.to_thread(function_harness.harnessed, language, signature, text)
    harness = function_harness.of(language)
    is_plain = harness.strings_hold_nul and not harness.strings_ignore_form
    strings = Strings("" if is_plain else language.key, not harness.strings_hold_nul, harness.strings_ignore_form)
    cases = known[strings] = known.get(strings) or await cases_of(session, sent, strings)
    source = explaining.source_of(program, text, signature.name)
    return Problem(signature, program, source, cases, compare, list(_warnings(cases, returns, compare)))


def _task(task: Task, case: Case, returns: Type) -> Task:
    """With room for the right answer, and for any other that is within the limit."""
    room_bytes = max(ESCAPED * task.outputs_bytes, function_cases.room_bytes(case, returns))
    limits = msgspec.structs.replace(task.limits, file_bytes=max(task.limits.file_bytes, room_bytes))
    return msgspec.structs.replace(
        task, stdin=case.stdin, limits=limits, outputs=(RESULT_FILE,), outputs_bytes=room_bytes
    )


def scoring_of(sent: FunctionProblem, skips: bool = True) -> Scoring:
    return Scoring(sent.groups, [case.group or None for case in sent.cases], sent.stop_on_failure, skips)


def given_of(sent: FunctionProblem, problem: Problem) -> list[Given]:
    return [
        Given(case.public, _sides(case) | reports.labels_of(each.name, each.group))
        for case, each in zip(problem.cases, sent.cases, strict=True)
    ]


async def grade(session: Session, sent: FunctionProblem, problem: Problem, skips: bool = True) -> Marked:
    scoring, given = scoring_of(sent, skips), given_of(sent, problem)
    task, returns = session.task(problem.program), problem.signature.returns
    share_bytes = session.share_bytes(len(problem.cases))

    async def judge(case: Case, result: TaskResult) -> tuple[Verdict, dict[str, Any]]:
        if failure := failure_of(problem.program.language, result):
            return failure, {}
        if reports.too_large(result, RESULT_FILE):
            return function_cases.too_large()
        if not (written := result.files.get(RESULT_FILE)):
            return Verdict.RUNTIME_ERROR, {"message": "The program ended before the function returned"}
        return await session.compute(
            function_cases.judged,
            *(written, case.expected, returns, problem.compare, task.outputs_bytes, share_bytes),
            size_bytes=len(written) + len(case.expected),
        )

    async def judge_case(index: int) -> CaseReply:
        case = problem.cases[index]
        result = await session.run(problem.program, _task(task, case, returns))
        verdict, details = await judge(case, result)
        return await explaining.case_of(session, problem.source, result, verdict, share_bytes, details)

    graded = await grade_cases(session, problem.program, problem.source, scoring, given, judge_case)
    return Marked(graded, scoring, given, problem.warnings)


def _sides(case: Case) -> dict[str, Any]:
    expected = case.expected
    return {"input": Raw(case.input), "expected": expected if isinstance(expected, str) else Raw(expected)}
