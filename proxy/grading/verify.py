"""Checking a function problem with its author's own solution, before any student sees it."""

from collections.abc import Iterator

import msgspec

from contracts.grading import Finding, GradeReply, Verdict
from proxy.grading.function import Problem


def findings_of(problem: Problem, report: GradeReply) -> Iterator[Finding]:
    cases = problem.cases
    if report.verdict is Verdict.COMPILE_ERROR:
        yield Finding("solution_fails", None, "The solution does not compile")
    for index, case in enumerate(report.cases):
        if case.verdict is Verdict.JUDGE_ERROR:
            yield Finding("judge_error", index, f"The server could not run this case: {case.message}")
        elif case.verdict not in (Verdict.ACCEPTED, Verdict.COMPILE_ERROR):
            yield Finding("solution_fails", index, f"The solution gets {case.verdict}")

    answers = [case.expected for case in (cases[0], cases[-1]) if isinstance(case.expected, dict)]
    if any(all(problem.accepts(answer, case) for case in cases) for answer in answers):
        yield Finding("constant_answer_passes", None, "A function that always returns the same value passes every case")
    if not any(case.public for case in cases):
        yield Finding("no_public_case", None, "No case is public, so students have no example to check against")
    if all(case.public for case in cases):
        yield Finding("no_private_case", None, "No case is private, so the answers can be copied into the source")

    first_with: dict[bytes, int] = {}
    for index, sent in enumerate(cases):
        if (first := first_with.setdefault(msgspec.json.encode(sent.input, order="sorted"), index)) != index:
            yield Finding("duplicate_case", index, f"This case has the same input as case {first}")
    yield from problem.warnings
