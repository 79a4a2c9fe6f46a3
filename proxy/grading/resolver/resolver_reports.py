"""A resolver's reply as a report, in the shape that the other kinds give."""

import codecs
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from contracts.errors import InputError
from contracts.grading import MAX_CASES, CaseReply, GradeReply
from contracts.jobs import Verdict
from proxy.grading.resolver.resolver_harness import LIMITS_HIT

OF_LIMITS = {words: verdict for verdict, words in LIMITS_HIT.items()}


class _Result(Struct):
    correct: bool
    input: Any = None
    output: Any = None
    expected: Any = None
    stdout: str | None = None
    stderr: str | None = None


class _Reply(Struct):
    correct: Annotated[float, Meta(ge=0, le=1)]
    results: list[_Result] = []
    err: str | None = None


def _case(result: _Result) -> CaseReply:
    failure = OF_LIMITS.get(result.stderr, Verdict.RUNTIME_ERROR) if result.stderr else Verdict.WRONG_ANSWER
    return CaseReply(
        verdict=Verdict.ACCEPTED if result.correct else failure,
        cpu_ms=None,
        memory_bytes=None,
        input=result.input,
        output=result.output,
        expected=result.expected,
        stdout=result.stdout or "",
        stderr=result.stderr or "",
    )


def report_of(written: bytes, compiles: bool) -> GradeReply:
    """The score is the resolver's own `correct`. Where it has no results, its `err` is the one case's message."""
    try:
        reply = msgspec.json.decode(written.removeprefix(codecs.BOM_UTF8), type=_Reply)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The resolver's _output.json gives no mark: {error}") from None
    cases = list(map(_case, reply.results[:MAX_CASES]))
    if reply.err and not cases:
        limits = (OF_LIMITS[line] for line in reply.err.splitlines() if line in OF_LIMITS)
        failure = next(limits, Verdict.RUNTIME_ERROR) if compiles else Verdict.COMPILE_ERROR
        cases = [CaseReply(verdict=failure, cpu_ms=None, memory_bytes=None, message=reply.err)]
    failures = (case.verdict for case in cases if case.verdict is not Verdict.ACCEPTED)
    most = len(reply.results) or 1
    return GradeReply(
        verdict=Verdict.ACCEPTED if reply.correct == 1 else next(failures, Verdict.WRONG_ANSWER),
        score=reply.correct,
        points=round(reply.correct * most, 9),
        max_points=most,
        groups=[],
        max_cpu_ms=0,
        max_memory_bytes=0,
        compile_output=None if compiles else reply.err,
        warnings=[],
        cases=cases,
    )
