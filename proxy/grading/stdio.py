"""Problems on stdin and stdout, judged by a comparison or by the author's checker."""

import asyncio
from typing import Any

import msgspec

from contracts.errors import InputError
from contracts.grading import CaseReply, GradeReply, StdioCase, StdioRequest, TextComparison, Verdict
from contracts.languages import Language
from contracts.plan import File, Outcome, TaskResult
from proxy.grading import verdicts
from proxy.grading.author_files import files_of
from proxy.grading.session import Session
from proxy.judging import compare
from proxy.judging.program import Program, clean, program_of

CHECKER_FILES = ("input.txt", "output.txt", "answer.txt")
CHECKER_VERDICTS = {0: Verdict.ACCEPTED, 1: Verdict.WRONG_ANSWER, 2: Verdict.WRONG_ANSWER}
MAX_MESSAGE_BYTES = 4000


def _stdin(case: StdioCase) -> bytes:
    """With its last line ended, as readers of lines in several languages need."""
    text = clean(case.stdin.encode())
    return text + b"\n" if text and not text.endswith(b"\n") else text


def _same(output: bytes, expected: str, how: TextComparison) -> bool:
    wanted = clean(expected.encode())
    if how.mode == "tokens":
        return compare.same_tokens(output, wanted, how.tolerance)
    return output in (wanted, expected.encode()) if how.mode == "exact" else compare.same_lines(output, wanted)


async def _check(
    session: Session, checker: Program, case: StdioCase, run: TaskResult, preview: bool
) -> tuple[Verdict, str]:
    """By testlib's convention, in a sandbox that the student's program has never been in."""

    def fault(summary: str, report: str) -> tuple[Verdict, str]:
        """A compiler's or a crash's report quotes the checker's source, which is for its author alone."""
        return Verdict.JUDGE_ERROR, f"{summary}\n{report}".strip() if preview else summary

    if not (compiled := await session.compile(checker)).ok:
        return fault("The checker does not compile", (compiled.output or "")[:MAX_MESSAGE_BYTES])
    contents = (_stdin(case), run.stdout, clean((case.expected or "").encode()))
    task = session.task(checker, CHECKER_FILES, trusted=True)
    result = await session.run(
        checker, msgspec.structs.replace(task, files=(*task.files, *map(File, CHECKER_FILES, contents)))
    )
    said = (result.stderr or result.stdout)[:MAX_MESSAGE_BYTES].decode(errors="replace")
    if result.outcome is Outcome.EXITED and result.exit_code in CHECKER_VERDICTS:
        return CHECKER_VERDICTS[result.exit_code], said
    return fault(f"The checker failed ({result.outcome}, exit code {result.exit_code})", said)


def _validate(request: StdioRequest) -> None:
    if request.compare and request.checker:
        raise InputError("Give `compare` or `checker`, not both")
    if request.checker and not request.checker.source.strip():
        raise InputError("`checker.source` is empty, and so would accept every answer")
    if request.compare and request.compare.tolerance is not None and request.compare.mode != "tokens":
        raise InputError('`compare.tolerance` needs "mode": "tokens"')
    for index, case in enumerate(request.cases):
        if case.expected is None and not request.checker:
            raise InputError(f"`cases[{index}].expected` is missing, and there is no `checker`")


async def grade(session: Session, request: StdioRequest, language: Language, checks_in: Language | None) -> GradeReply:
    _validate(request)
    code, checker = program_of(language, request.source.encode()), None
    if request.checker and checks_in:
        files = files_of(request.checker.files, "checker.files", CHECKER_FILES)
        checker = program_of(checks_in, request.checker.source.encode(), files)
    task, how = session.task(code), request.compare or TextComparison()
    share_bytes = session.share_bytes(len(request.cases))

    async def judge_case(index: int) -> CaseReply:
        case = request.cases[index]
        run = await session.run(code, msgspec.structs.replace(task, stdin=_stdin(case)))
        details: dict[str, Any] = {}
        if failure := verdicts.failure_of(language, run):
            verdict = failure
        elif checker:
            verdict, details["message"] = await _check(session, checker, case, run, request.preview)
        else:
            verdict = verdicts.right_if(await asyncio.to_thread(_same, run.stdout, case.expected or "", how))
        return verdicts.case_of(verdict, run, share_bytes, **details)

    graded = await session.grade(code, len(request.cases), judge_case, request.stop_on_failure)
    given = [(case.public, {"stdin": case.stdin, "expected": case.expected}) for case in request.cases]
    return verdicts.reply_of(graded, given, request.preview)
