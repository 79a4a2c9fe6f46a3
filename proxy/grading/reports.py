"""From the cases' verdicts to the reply."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import UnsetType

from contracts.grading import CaseReply, Finding, GradeReply
from contracts.jobs import Verdict
from contracts.plan import MIB, TOO_LARGE, TaskResult
from proxy.grading.scoring import Scoring, credit_of, verdict_of

COARSE_CPU_MS, COARSE_MEMORY_BYTES = 125, 16 * MIB


class Graded(NamedTuple):
    compile_output: str | None
    cases: list[CaseReply]


class Given(NamedTuple):
    """What the problem says of a case."""

    public: bool
    fields: dict[str, Any]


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


def seen(case: CaseReply, given: Given, preview: bool = False) -> CaseReply:
    if given.public or preview:
        return msgspec.structs.replace(case, public=given.public, **given.fields)
    return CaseReply(verdict=case.verdict, public=False, cpu_ms=None, memory_bytes=None)


def _warnings_seen(warnings: Sequence[Finding], cases: Sequence[CaseReply]) -> list[Finding]:
    """A warning on a private case would say something of its data, so it does not say which case it is about."""
    shown = (
        warning if warning.case is None or cases[warning.case].public else msgspec.structs.replace(warning, case=None)
        for warning in warnings
    )
    return sorted(set(shown), key=lambda warning: (warning.case is None, warning.case or 0, warning.code))


def _greatest(figures: Iterable[int | None], unit: int, coarse: bool) -> int:
    """A program can make its figures spell out its input. Rounded up to a doubling of the unit, each tells little."""
    greatest = max(figure or 0 for figure in figures)
    return unit << ((greatest - 1) // unit).bit_length() if coarse and greatest else greatest


def labels_of(name: str | UnsetType | None, group: str | UnsetType | None) -> dict[str, str]:
    return {field: text for field, text in (("name", name), ("group", group)) if text}


class Marked(NamedTuple):
    """A finished grading, private cases and all."""

    graded: Graded
    scoring: Scoring
    given: Sequence[Given]
    warnings: Sequence[Finding] = ()
    to_author: Mapping[int, str] = {}
    """Messages that take the place of a case's own in a preview."""

    def _case(self, index: int, preview: bool) -> CaseReply:
        case = self.graded.cases[index]
        if preview and index in self.to_author and case.verdict is not Verdict.SKIPPED:
            case = msgspec.structs.replace(case, message=self.to_author[index])
        return seen(case, self.given[index], preview)

    def report(self, preview: bool) -> GradeReply:
        whole = self.graded.cases
        cases = [self._case(index, preview) for index in range(len(whole))]
        verdict, coarse = verdict_of(cases), not (preview or all(case.public for case in cases))
        at_fault = verdict is Verdict.JUDGE_ERROR
        if groups := self.scoring.replies(whole, at_fault):
            points, max_points = sum(group.points or 0 for group in groups), sum(group.max_points for group in groups)
        else:
            scored = [case for case, given in zip(whole, self.given, strict=True) if not given.public] or whole
            points, max_points = sum(map(credit_of, scored)), len(scored)
        return GradeReply(
            verdict=verdict,
            score=None if at_fault else points / max_points,
            points=None if at_fault else round(points, 9),
            max_points=round(max_points, 9),
            groups=groups,
            max_cpu_ms=_greatest((case.cpu_ms for case in whole), COARSE_CPU_MS, coarse),
            max_memory_bytes=_greatest((case.memory_bytes for case in whole), COARSE_MEMORY_BYTES, coarse),
            compile_output=self.graded.compile_output,
            warnings=list(self.warnings) if preview else _warnings_seen(self.warnings, cases),
            cases=cases,
        )
