"""A report as it is kept: bounded in size, and beside its submission's own fields in a reply."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import UNSET, Raw
from msgspec.structs import asdict

from contracts.grading import CaseReply, GradeReply
from contracts.jobs import Verdict
from contracts.plan import KIB
from contracts.problems_wire import ProblemSubmission, SubmissionSummary
from proxy.grading.reports import Graded
from proxy.grading.stdio import transcripts
from proxy.store.gradings import Grading, Marks, Summary

KEPT_BYTES = 256 * KIB
"""For each field of a report's cases, in equal shares."""
TEXT_LENGTH = 64 * KIB
MESSAGE_LENGTH = 300
BULK = ("stdin", "input", "expected", "output", "actual", "stdout", "stderr", "code", "message", "transcript")
FIELDS = msgspec.json.Decoder(dict[str, Raw])


def shortened(fields: Mapping[str, Any], most: int) -> dict[str, Any]:
    """Text that is too long is cut, and another value is left out."""
    kept = {name: value for name, value in fields.items() if value is not UNSET}
    for name in kept.keys() & BULK:
        value = kept[name]
        if name == "transcript":
            kept[name] = transcripts.start_of(value, most)
            kept |= {} if kept[name] == value else {"truncated": True}
        elif len(value if isinstance(value, str | Raw) else msgspec.json.encode(value)) > most:
            kept[name], kept["truncated"] = value[:most] if isinstance(value, str) else UNSET, True
    return {name: value for name, value in kept.items() if value is not UNSET}


def _cases(cases: Sequence[CaseReply], count: int) -> list[dict[str, Any]]:
    """Of private cases, even the author needs the data only where they failed."""
    most, dull = max(KEPT_BYTES // max(count, 1), MESSAGE_LENGTH), dict.fromkeys((*BULK, "truncated"), UNSET)
    passed = (Verdict.ACCEPTED, Verdict.SKIPPED, Verdict.COMPILE_ERROR)
    return [
        shortened(asdict(case) | (dull if not case.public and case.verdict in passed else {}), most) for case in cases
    ]


def _cause(case: CaseReply) -> str:
    """The cases of resolvers and assertions may have no message."""
    if case.message or (case.stderr and case.verdict is not Verdict.WRONG_ANSWER):
        return (case.message or "").strip() or (case.stderr or "").strip().rpartition("\n")[2]
    got = case.output if case.actual is UNSET else case.actual
    if case.verdict is not Verdict.WRONG_ANSWER or got is UNSET or case.expected is UNSET:
        return case.verdict
    wanted, given = (msgspec.json.encode(each)[:100].decode(errors="ignore") for each in (case.expected, got))
    return f"Expected {wanted}, got {given}"


def message_of(report: GradeReply) -> str | None:
    """Of the failure that gave the report its verdict."""
    for number, case in enumerate(report.cases, 1):
        if case.verdict is report.verdict is not Verdict.ACCEPTED:
            if case.verdict is Verdict.COMPILE_ERROR:
                return (case.message or "It does not compile")[:MESSAGE_LENGTH]
            return f"Case {case.name or number}: {_cause(case)}"[:MESSAGE_LENGTH]
    return None


def _encoded(fields: Mapping[str, object]) -> bytes:
    return msgspec.json.encode(
        {name: value[:TEXT_LENGTH] if isinstance(value, str) else value for name, value in fields.items()}
    )


def of_report(report: GradeReply) -> bytes:
    return _encoded(asdict(report) | {"cases": _cases(report.cases, len(report.cases)), "message": message_of(report)})


def of_progress(so_far: Graded, count: int) -> bytes:
    return _encoded({"compile_output": so_far.compile_output, "cases": _cases(so_far.cases, count)})


def of_fault(message: str) -> bytes:
    return _encoded({"message": message})


def marks_of(report: GradeReply) -> Marks:
    return Marks(report.verdict.value, report.score, report.points, report.max_points, message_of(report))


def time_of(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def summary_of(found: Summary) -> SubmissionSummary:
    own = {
        "id": found.token,
        "user": found.user or None,
        "revision": found.number,
        "created_at": time_of(found.created_at),
    }
    return msgspec.convert(found._asdict() | found.marks._asdict() | own, SubmissionSummary)


def reply_of(grading: Grading) -> bytes:
    empty = ProblemSubmission(**asdict(summary_of(grading.summary)))
    sent = Raw(grading.sent) if grading.sent else UNSET
    fields = asdict(empty) | FIELDS.decode(grading.report or b"{}") | {"sent": sent}
    return msgspec.json.encode({name: value for name, value in fields.items() if value is not UNSET})
