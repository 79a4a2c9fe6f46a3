"""An author's checker, which runs in a sandbox that the student's program has never been in."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from contracts.errors import InputError, naming
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.paths import check_distinct
from contracts.plan import File, Outcome, TaskResult
from contracts.problems import Checking, Marking
from proxy.grading import harnesses, reports
from proxy.grading.session import Session
from proxy.grading.stdio.conventions import CONVENTIONS, NoRulingError, Texts
from proxy.programs.program import Program, in_a_contest, words_of
from proxy.programs.sources import program_of_sources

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


def _program(checking: Checking, language: Language, role: str) -> Program:
    """With its runtime's hook for uncaught errors set, where such an error would exit as a rejection does."""
    harness = harnesses.load(language, "checker", CheckerHarness, optional=True)
    if not harness.can_check:
        raise InputError(f"`{role}.language`: a program in {language.key} cannot take a checker's arguments")
    with naming(f"{role}.files"):
        check_distinct([*harness.files, *checking.program.files])
    plain = program_of_sources(in_a_contest(language), checking.program)
    hooks = (File(path, harnesses.render(language, name, {}).encode()) for path, name in harness.files.items())
    prepare = ("sh", "-c", f'{harness.prepare} && exec "$@"', "sh") if harness.prepare else ()
    return msgspec.structs.replace(
        plain,
        language=msgspec.structs.replace(language, env=language.env | harness.env),
        files=(*plain.files, *hooks),
        compile=prepare + harness.command(plain.compile),
        run=harness.command(words_of(harness.run) or plain.run),
    )


def _text(said: bytes) -> str:
    return said[:MAX_MESSAGE_BYTES].decode(errors="replace")


class Ruled(NamedTuple):
    verdict: Verdict
    shown: dict[str, Any]
    to_author: str | None
    """In place of the message that is shown."""
    files: Mapping[str, bytes] = {}
    """What was left by a program that accepted."""


def _fault(summary: str, report: str) -> Ruled:
    """A compiler's or a crash's report quotes the checker's source, which is for its author alone."""
    return Ruled(Verdict.JUDGE_ERROR, {"message": summary}, f"{summary}\n{report}".strip())


class Checker:
    role = "checker"

    def __init__(self, session: Session, checking: Checking) -> None:
        self._session = session
        self._convention = CONVENTIONS[checking.convention]
        self._limits = session.limits.of_author(checking.limits)
        language = session.catalogue.first_here(checking.program.languages, f"{self.role}.language")
        self.code = _program(checking, language, self.role)

    async def fault_in_compiling(self) -> Ruled | None:
        if (compiled := await self._session.compile(self.code)).ok:
            return None
        return _fault(f"The {self.role} does not compile", (compiled.output or "")[:MAX_MESSAGE_BYTES])

    async def check(self, texts: Texts, arguments: Sequence[str], marking: Marking) -> Ruled:
        if fault := await self.fault_in_compiling():
            return fault
        task = self._session.task(self.code, (*self._convention.arguments, *arguments), self._limits)
        return self.ruled(await self._session.run(self.code, self._convention.given(task, texts)), marking)

    def ruled(self, result: TaskResult, marking: Marking) -> Ruled:
        for_student, for_author = map(_text, self._convention.messages(result))
        said = "\n".join(filter(None, (for_student, for_author)))
        try:
            if result.outcome is not Outcome.EXITED:
                raise NoRulingError
            accepts, credit = self._convention.ruling(result, marking)
        except NoRulingError as error:
            summary = str(error) or f"The checker failed ({result.outcome}, exit code {result.exit_code})"
            return _fault(summary.replace("checker", self.role, 1), said)
        shown = {"message": for_student} | ({} if credit is None else {"score": credit})
        return Ruled(reports.right_if(accepts), shown, said, result.files if accepts else {})
