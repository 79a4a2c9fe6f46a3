"""An author's checker, which runs in a sandbox that the student's program has never been in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from contracts.errors import InputError, naming
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.paths import check_distinct
from contracts.plan import File, Outcome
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


def _program(checking: Checking, language: Language) -> Program:
    """With its runtime's hook for uncaught errors set, where such an error would exit as a rejection does."""
    harness = harnesses.load(language, "checker", CheckerHarness, optional=True)
    if not harness.can_check:
        raise InputError(f"`checker.language`: a program in {language.key} cannot take a checker's arguments")
    with naming("checker.files"):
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
    to_author: str


def _fault(summary: str, report: str) -> Ruled:
    """A compiler's or a crash's report quotes the checker's source, which is for its author alone."""
    return Ruled(Verdict.JUDGE_ERROR, {"message": summary}, f"{summary}\n{report}".strip())


class Checker:
    def __init__(self, session: Session, checking: Checking) -> None:
        self._session = session
        self._convention = CONVENTIONS[checking.convention]
        self._limits = session.limits.of_author(checking.limits)
        self.code = _program(checking, session.catalogue.first_here(checking.program.languages, "checker.language"))

    async def check(self, texts: Texts, arguments: Sequence[str], marking: Marking) -> Ruled:
        session, convention = self._session, self._convention
        if not (compiled := await session.compile(self.code)).ok:
            return _fault("The checker does not compile", (compiled.output or "")[:MAX_MESSAGE_BYTES])
        task = session.task(self.code, (*convention.arguments, *arguments), self._limits)
        result = await session.run(self.code, convention.given(task, texts))
        for_student, for_author = map(_text, convention.messages(result))
        said = "\n".join(filter(None, (for_student, for_author)))
        try:
            if result.outcome is not Outcome.EXITED:
                raise NoRulingError
            accepts, credit = convention.ruling(result, marking)
        except NoRulingError as error:
            return _fault(str(error) or f"The checker failed ({result.outcome}, exit code {result.exit_code})", said)
        shown = {"message": for_student} | ({} if credit is None else {"score": credit})
        return Ruled(reports.right_if(accepts), shown, said)
