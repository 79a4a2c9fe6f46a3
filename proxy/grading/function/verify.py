"""Checking a function problem with its author's own solution, before any student sees it."""

from collections.abc import Iterator

import msgspec

from contracts.grading import Finding, FunctionRequest, GradeReply, VerifyReply
from contracts.jobs import Verdict
from proxy.grading.function import function, judging
from proxy.grading.function.function import Problem
from proxy.grading.session import Session

EVERY_CASE_RUNS = Finding("ignored_field", None, "`stop_on_failure` changes nothing, as verifying runs every case")


def _findings(problem: Problem, report: GradeReply, one_answer_passes: bool) -> Iterator[Finding]:
    cases = problem.cases
    if report.verdict is Verdict.COMPILE_ERROR:
        yield Finding("solution_fails", None, "The solution does not compile")
    for index, case in enumerate(report.cases):
        if case.verdict is Verdict.JUDGE_ERROR and case.message != judging.NOT_JSON:
            yield Finding("judge_error", index, f"The server could not run this case: {case.message}")
        elif case.verdict not in (Verdict.ACCEPTED, Verdict.COMPILE_ERROR):
            yield Finding("solution_fails", index, f"The solution gets {case.verdict}")

    if one_answer_passes:
        yield Finding("constant_answer_passes", None, "A function that always returns the same value passes every case")
    if not any(case.public for case in cases):
        yield Finding("no_public_case", None, "No case is public, so students have no example to check against")
    if all(case.public for case in cases):
        yield Finding("no_private_case", None, "No case is private, so the answers can be copied into the source")

    first_with: dict[bytes, int] = {}
    for index, sent in enumerate(cases):
        if (first := first_with.setdefault(sent.input_digest, index)) != index:
            yield Finding("duplicate_case", index, f"This case has the same input as case {first}")
    yield from problem.warnings


async def verify(session: Session, request: FunctionRequest, problem: Problem) -> VerifyReply:
    report = (await function.grade(session, request, problem, skips=False)).report(preview=True)
    if request.stop_on_failure:
        report = msgspec.structs.replace(report, warnings=[*report.warnings, EVERY_CASE_RUNS])
    cases = [judging.slim(case, problem.signature) for case in problem.cases]
    one_answer_passes = await session.compute(
        judging.one_answer_passes,
        *(cases, problem.signature, problem.compare),
        size_bytes=sum(len(case.input) + len(case.expected) for case in cases),
    )
    findings = list(_findings(problem, report, one_answer_passes))
    return VerifyReply(not findings, findings, report)
