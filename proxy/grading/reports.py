"""From the cases' verdicts to the reply."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from contracts.grading import CaseReply, Finding, FunctionCase, FunctionRequest, GradeReply, StdioCase, StdioRequest
from contracts.jobs import Verdict
from contracts.plan import MIB, TOO_LARGE, TaskResult
from proxy.grading.scoring import Scoring, credit_of, verdict_of

COARSE_CPU_MS, COARSE_MEMORY_BYTES = 125, 16 * MIB


class Graded(NamedTuple):
    compile_output: str | None
    cases: list[CaseReply]


def too_large(result: TaskResult, path: str) -> bool:
    return result.file_errors.get(path) == TOO_LARGE


def right_if(condition: bool) -> Verdict:
    return Verdict.ACCEPTED if condition else Verdict.WRONG_ANSWER


def measured(verdict: Verdict, result: TaskResult, **details: Any) -> CaseReply:
    cpu_ms = round(result.stats.cpu_us / 1000)
    return CaseReply(verdict=verdict, cpu_ms=cpu_ms, memory_bytes=result.stats.memory_peak_bytes, **details)


def case_of(verdict: Verdict, result: TaskResult, share_bytes: int, **details: Any) -> CaseReply:
    """A case is judged on all of its output, but shows only its share of what a reply may hold."""
    if max(len(result.stdout), len(result.stderr)) > share_bytes:
        details["truncated"] = True
    stdout, stderr = (text[:share_bytes].decode(errors="replace") for text in (result.stdout, result.stderr))
    return measured(verdict, result, stdout=stdout, stderr=stderr, exit_code=result.exit_code, **details)


def _seen(case: CaseReply, public: bool, preview: bool, given: dict[str, Any]) -> CaseReply:
    if public or preview:
        return msgspec.structs.replace(case, public=public, **given)
    return CaseReply(verdict=case.verdict, public=False, cpu_ms=None, memory_bytes=None)


def _warnings_seen(warnings: Sequence[Finding], cases: Sequence[CaseReply]) -> list[Finding]:
    """A warning on a private case would say something of its data, so it does not say which case it is about."""
    seen = (
        warning if warning.case is None or cases[warning.case].public else msgspec.structs.replace(warning, case=None)
        for warning in warnings
    )
    return sorted(set(seen), key=lambda warning: (warning.case is None, warning.case or 0, warning.code))


def _greatest(figures: Iterable[int | None], unit: int, coarse: bool) -> int:
    """A program can make its figures spell out its input. Rounded up to a doubling of the unit, each tells little."""
    greatest = max(figure or 0 for figure in figures)
    return unit << ((greatest - 1) // unit).bit_length() if coarse and greatest else greatest


def scoring_of(request: StdioRequest | FunctionRequest, skips: bool = True) -> Scoring:
    return Scoring(request.groups, [case.group or None for case in request.cases], request.stop_on_failure, skips)


def labels_of(case: StdioCase | FunctionCase) -> dict[str, str]:
    return {field: text for field, text in (("name", case.name), ("group", case.group)) if text}


def reply_of(
    graded: Graded,
    scoring: Scoring,
    given: Sequence[tuple[bool, dict[str, Any]]],
    preview: bool,
    warnings: Sequence[Finding] = (),
) -> GradeReply:
    """`given` has, for each case, whether it is public and the fields of it that the request gave."""
    cases = [_seen(case, public, preview, fields) for case, (public, fields) in zip(graded.cases, given, strict=True)]
    verdict, coarse = verdict_of(cases), not (preview or all(case.public for case in cases))
    at_fault = verdict is Verdict.JUDGE_ERROR
    if groups := scoring.replies(graded.cases, at_fault):
        points, max_points = sum(group.points or 0 for group in groups), sum(group.max_points for group in groups)
    else:
        scored = [case for case, (public, _) in zip(graded.cases, given, strict=True) if not public] or graded.cases
        points, max_points = sum(map(credit_of, scored)), len(scored)
    return GradeReply(
        verdict=verdict,
        score=None if at_fault else points / max_points,
        points=None if at_fault else round(points, 9),
        max_points=round(max_points, 9),
        groups=groups,
        max_cpu_ms=_greatest((case.cpu_ms for case in graded.cases), COARSE_CPU_MS, coarse),
        max_memory_bytes=_greatest((case.memory_bytes for case in graded.cases), COARSE_MEMORY_BYTES, coarse),
        compile_output=graded.compile_output,
        warnings=list(warnings) if preview else _warnings_seen(warnings, cases),
        cases=cases,
    )
