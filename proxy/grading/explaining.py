"""A case's reply, with the student's own part of what the runtime said and a message in plain words."""

from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from contracts.grading import CaseReply
from contracts.jobs import Verdict
from contracts.plan import TaskResult
from proxy.grading import feedback, harnesses, reports
from proxy.grading.feedback import Patterns, Source
from proxy.grading.session import Compiled, Session
from proxy.programs.program import Program


def source_of(code: Program, text: str, function: str = "") -> Source:
    patterns = harnesses.load(code.language, "feedback", Patterns, optional=True)
    return Source(harnesses.clean(text), code.names["source_file"], patterns, function)


async def case_of(
    session: Session, source: Source, result: TaskResult, verdict: Verdict, share_bytes: int, details: dict[str, Any]
) -> CaseReply:
    if verdict is not Verdict.ACCEPTED:
        stderr, message = await session.compute(
            feedback.of_run,
            *(verdict, result.stderr.decode(errors="replace"), result.exit_code, result.signal, source),
            size_bytes=(len(result.stderr) + len(source.text)) // 8,
        )
        result = msgspec.structs.replace(result, stderr=stderr.encode())
        if message and not (verdict is Verdict.OUTPUT_LIMIT and "message" in details):
            details = details | {"message": message}
    return reports.case_of(verdict, result, share_bytes, **details)


async def of_compile(session: Session, source: Source, compiled: Compiled) -> tuple[str | None, str | UnsetType]:
    """The output to show, and the message for the cases if it failed."""
    if not (output := compiled.output):
        return None, UNSET
    shown, message = await session.compute(
        feedback.of_compile, output, source, size_bytes=(len(output) + len(source.text)) // 8
    )
    return None if compiled.ok and shown == message else shown, message
