"""A case's reply, with the student's own part of what the runtime said and a message in plain words."""

from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from contracts.errors import SandboxUnavailableError
from contracts.grading import CaseReply
from contracts.jobs import Verdict
from contracts.plan import TaskResult
from proxy.grading import feedback, harnesses, reports, several_files
from proxy.grading.feedback import Patterns, Source
from proxy.grading.session import Compiled, Session
from proxy.grading.several_files import Several
from proxy.programs.program import Program


def source_of(code: Program, text: str, function: str = "") -> Source:
    patterns = harnesses.load(code.language, "feedback", Patterns, optional=True)
    if not code.own:
        return Source(harnesses.clean(text), code.names["source_file"], patterns, function)
    texts = {file.path: file.content.decode(errors="replace") for file in code.files if file.path in code.own}
    file = code.names["source_file"] if code.names["source_file"] in texts else next(iter(texts))
    paths = tuple(each.path for each in code.files)
    return Several(
        "".join(texts.values()),
        file,
        patterns,
        function,
        texts=texts,
        came_as=code.own,
        paths=paths,
        authors_alone=code.authors_alone,
    )


async def case_of(
    session: Session, source: Source, result: TaskResult, verdict: Verdict, share_bytes: int, details: dict[str, Any]
) -> CaseReply:
    if verdict is not Verdict.ACCEPTED:
        stderr, message = await session.compute(
            several_files.of_run if isinstance(source, Several) else feedback.of_run,
            *(verdict, result.stderr.decode(errors="replace"), result.exit_code, result.signal, source),
            size_bytes=(len(result.stderr) + len(source.text)) // 8,
        )
        result = msgspec.structs.replace(result, stderr=stderr.encode())
        if message and not (verdict is Verdict.OUTPUT_LIMIT and "message" in details):
            details = details | {"message": message}
    return reports.case_of(verdict, result, share_bytes, **details)


async def _check_authors_files(session: Session, alone: Program) -> None:
    """A fatal error is a missing header, which may be the student's to write."""
    output = (await session.compile(alone)).output or ""
    errors = [line for line in output.splitlines() if ": error: " in line]
    if errors and ": fatal error: " not in output:
        raise SandboxUnavailableError(f"The problem's own files do not compile: {errors[0][: feedback.MAX_SUMMARY]}")


async def of_compile(session: Session, source: Source, compiled: Compiled) -> tuple[str | None, str | UnsetType]:
    """The output to show, and the message for the cases if it failed. Raises SandboxUnavailableError, as for any
    fault that is not the student's, if the author's files fail by themselves."""
    if not compiled.ok and isinstance(source, Several) and source.authors_alone:
        await _check_authors_files(session, source.authors_alone)
    if not (output := compiled.output):
        return None, UNSET
    shown, message = await session.compute(
        several_files.of_compile if isinstance(source, Several) else feedback.of_compile,
        output,
        source,
        size_bytes=(len(output) + len(source.text)) // 8,
    )
    return None if compiled.ok and shown == message else shown, message
