"""An author's checker, which runs in a sandbox that the student's program has never been in."""

from typing import Any

import msgspec

from contracts.errors import InputError
from contracts.grading import Checker
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.plan import File, Outcome
from proxy.grading import harnesses, reports
from proxy.grading.author_files import files_of
from proxy.grading.session import Session
from proxy.grading.stdio.conventions import CONVENTIONS, Convention, NoRulingError, Texts
from proxy.programs import program
from proxy.programs.program import Program, words_of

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
    files = files_of(checker.files, "checker.files", (*CONVENTIONS[checker.convention].reserved, *harness.files))
    files += [File(path, harnesses.render(language, name, {}).encode()) for path, name in harness.files.items()]
    plain = program.program_of(language, checker.source.encode(), files)
    prepare = ("sh", "-c", f'{harness.prepare} && exec "$@"', "sh") if harness.prepare else ()
    return msgspec.structs.replace(
        plain,
        language=msgspec.structs.replace(language, env=language.env | harness.env),
        compile=prepare + harness.command(plain.compile),
        run=harness.command(words_of(harness.run) or plain.run),
    )


def _text(said: bytes) -> str:
    return said[:MAX_MESSAGE_BYTES].decode(errors="replace")


async def check(
    session: Session, checker: Program, convention: Convention, texts: Texts, worth: float, preview: bool
) -> tuple[Verdict, dict[str, Any]]:
    """The verdict, and the fields that the case shows."""

    def fault(summary: str, report: str) -> tuple[Verdict, dict[str, Any]]:
        """A compiler's or a crash's report quotes the checker's source, which is for its author alone."""
        return Verdict.JUDGE_ERROR, {"message": f"{summary}\n{report}".strip() if preview else summary}

    if not (compiled := await session.compile(checker)).ok:
        return fault("The checker does not compile", (compiled.output or "")[:MAX_MESSAGE_BYTES])
    task = convention.given(session.task(checker, convention.arguments, trusted=True), texts)
    result = await session.run(checker, task)
    for_student, for_author = map(_text, convention.messages(result))
    said = "\n".join(filter(None, (for_student, for_author)))
    try:
        if result.outcome is not Outcome.EXITED:
            raise NoRulingError
        accepts, credit = convention.ruling(result, worth)
    except NoRulingError as error:
        return fault(str(error) or f"The checker failed ({result.outcome}, exit code {result.exit_code})", said)
    shown = {"message": said if preview else for_student} | ({} if credit is None else {"score": credit})
    return reports.right_if(accepts), shown
