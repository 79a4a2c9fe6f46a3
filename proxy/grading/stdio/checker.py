"""An author's checker: it runs by testlib's convention, in a sandbox that the student's program has never been in."""

import re
from typing import Any

import msgspec

from contracts.errors import InputError
from contracts.grading import Checker
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.plan import File, Outcome, TaskResult
from proxy.grading import harnesses
from proxy.grading.author_files import files_of
from proxy.grading.session import Session
from proxy.programs import program
from proxy.programs.program import Program, words_of

FILES = ("input.txt", "output.txt", "answer.txt")
VERDICTS = {0: Verdict.ACCEPTED, 1: Verdict.WRONG_ANSWER, 2: Verdict.WRONG_ANSWER}
POINTS_EXIT_CODE = 7
POINTS = re.compile(rb"points (\d{1,9}(?:\.\d{1,20})?)(?!\S)")
PARTLY_CORRECT = re.compile(rb"partially correct \((\d{1,3})\)")
MAX_MESSAGE_BYTES = 4000


class CheckerHarness(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """checker.toml; resolvers/README.md describes it."""

    run: str = ""
    env: dict[str, str] = {}
    files: dict[str, str] = {}
    prepare: str = ""
    words: dict[str, str] = {}
    can_check: bool = True

    def command(self, plain: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(word for each in plain for word in (words_of(self.words[each]) if each in self.words else [each]))


def checker_program(checker: Checker, language: Language) -> Program:
    """With its runtime's hook for uncaught errors set, where such an error would exit as a rejection does."""
    harness = harnesses.load(language, "checker", CheckerHarness, optional=True)
    if not harness.can_check:
        raise InputError(f"`checker.language`: a program in {language.key} cannot take a checker's arguments")
    if not checker.source.strip():
        raise InputError("`checker.source` is empty, and so would accept every answer")
    files = files_of(checker.files, "checker.files", (*FILES, *harness.files))
    files += [File(path, harnesses.render(language, name, {}).encode()) for path, name in harness.files.items()]
    plain = program.program_of(language, checker.source.encode(), files)
    prepare = ("sh", "-c", f'{harness.prepare} && exec "$@"', "sh") if harness.prepare else ()
    return msgspec.structs.replace(
        plain,
        language=msgspec.structs.replace(language, env=language.env | harness.env),
        compile=prepare + harness.command(plain.compile),
        run=harness.command(words_of(harness.run) or plain.run),
    )


def _ruling(result: TaskResult) -> tuple[Verdict, dict[str, Any]] | None:
    """None if it gave none. testlib's `_pc(n)` exits with n, even with 0, so that only its message tells."""
    if result.outcome is not Outcome.EXITED:
        return None
    if (partly := PARTLY_CORRECT.match(result.stderr)) and result.exit_code in (int(partly[1]), 50 + int(partly[1])):
        return Verdict.WRONG_ANSWER, {}
    if result.exit_code == POINTS_EXIT_CODE and (points := POINTS.match(result.stderr)) and float(points[1]) <= 1:
        return (Verdict.ACCEPTED if float(points[1]) == 1 else Verdict.WRONG_ANSWER), {"score": float(points[1])}
    return (VERDICTS[result.exit_code], {}) if result.exit_code in VERDICTS else None


async def check(
    session: Session, checker: Program, contents: tuple[bytes, bytes, bytes], preview: bool
) -> tuple[Verdict, dict[str, Any]]:
    """The verdict, and the fields that the case shows."""

    def fault(summary: str, report: str) -> tuple[Verdict, dict[str, Any]]:
        """A compiler's or a crash's report quotes the checker's source, which is for its author alone."""
        return Verdict.JUDGE_ERROR, {"message": f"{summary}\n{report}".strip() if preview else summary}

    if not (compiled := await session.compile(checker)).ok:
        return fault("The checker does not compile", (compiled.output or "")[:MAX_MESSAGE_BYTES])
    task = session.task(checker, FILES, trusted=True)
    result = await session.run(checker, msgspec.structs.replace(task, files=(*task.files, *map(File, FILES, contents))))
    said = (result.stderr or result.stdout)[:MAX_MESSAGE_BYTES].decode(errors="replace")
    if ruling := _ruling(result):
        return ruling[0], ruling[1] | {"message": said}
    if result.exit_code == POINTS_EXIT_CODE and POINTS.match(result.stderr):
        return fault("The checker gave more points than a case is worth, which is 1", said)
    return fault(f"The checker failed ({result.outcome}, exit code {result.exit_code})", said)
