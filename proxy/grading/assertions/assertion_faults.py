"""Whether an error is the author's: one that is there whatever the learner wrote. Variants of the source tell."""

import asyncio
import re
from typing import Any, NamedTuple

import msgspec

from contracts.grading import LocatedError
from contracts.jobs import Verdict
from contracts.plan import TaskResult
from proxy.grading.assertions.assembly import Assembly
from proxy.grading.assertions.assertion_records import RECORDS_FILE
from proxy.grading.assertions.learner import INDENT
from proxy.grading.session import Session
from proxy.programs.verdicts import failure_of

MAX_TRACEBACK_BYTES = 64 * 1024
LARGE_LENGTH = 10_000
"""Less of the author's code than this is not what makes a source too large."""
AROUND = ("pre_code", "post_code")


class Failure(NamedTuple):
    error: LocatedError
    test: int | None = None

    @property
    def place(self) -> tuple[object, ...]:
        return self.error.name, self.error.part, self.test, self.error.line

    @property
    def message(self) -> str:
        """For when it is the author's."""
        part = self.error.part if self.test is None else f"tests[{self.test}]"
        where = f"`{part}`" if part else "`pre_code` or `post_code`"
        line = f", line {self.error.line}" if self.error.line else ""
        return f"The problem is faulty, whatever the learner writes: {self.error.name} in {where}{line}"


async def run(session: Session, assembly: Assembly) -> TaskResult:
    code = assembly.program()
    return await session.run(code, msgspec.structs.replace(session.task(code), outputs=(RECORDS_FILE,)))


async def failure_in_compile(assembly: Assembly, output: str | None) -> Failure:
    return Failure(*await asyncio.to_thread(assembly.locate, output or "", "CompileError"))


def failure_in_run(assembly: Assembly, result: TaskResult) -> Failure | None:
    if not (verdict := failure_of(assembly.language, result)):
        return None
    report, name = result.stderr[-MAX_TRACEBACK_BYTES:].decode(errors="replace"), verdict.title().replace("_", "")
    if verdict in (Verdict.RUNTIME_ERROR, Verdict.MEMORY_LIMIT):
        return Failure(*assembly.locate(report, name))
    return Failure(LocatedError(name=name, traceback=report))  # it was killed, so stderr is not about its end


async def traced(session: Session, assembly: Assembly, failure: Failure) -> Failure:
    """A thrown value that is not an error has no traceback, so a second run looks for its place."""
    if failure.error.line or not re.search(assembly.harness.untraced, failure.error.traceback):
        return failure
    variant = await asyncio.to_thread(assembly.changed, traced=True)
    again = failure_in_run(variant, await run(session, variant))
    return again if again and again.error.line else failure


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


class Inquiry:
    """Its questions give the author's failure, or None if the error may be the learner's."""

    def __init__(self, session: Session, assembly: Assembly) -> None:
        self._session = session
        self._assembly = assembly
        self._harness = assembly.harness

    async def _variant(self, **changes: Any) -> Assembly:
        return await asyncio.to_thread(self._assembly.changed, **changes)

    async def syntax_error(self, **changes: Any) -> Failure | None:
        """Of the source with these changes."""
        variant = await self._variant(only_parse=True, **changes)
        if not (code := variant.program(self._harness.parse_options)).compile:
            return failure_in_run(variant, await run(self._session, variant))
        compiled = await self._session.compile(code)
        return None if compiled.ok else await failure_in_compile(variant, compiled.output)

    def _stand_ins(self) -> list[str]:
        """`pre_code` and `post_code` may be the two ends of something that needs a middle."""
        pieces = self._assembly.pieces
        before, after = (
            [line for line in self._harness.code_of(text).split("\n") if line.strip()] or [""]
            for text in (pieces.pre_code, pieces.post_code)
        )
        indents = _indent_of(after[0]), _indent_of(before[-1]) + INDENT, _indent_of(after[0]) + INDENT
        texts = (text.replace("{indent}", indent) + "\n" for text in self._harness.stand_ins for indent in indents)
        return list(dict.fromkeys(texts))

    async def of_syntax(self, failure: Failure) -> Failure | None:
        if not (around := await self.syntax_error(learner="")):
            return None
        if in_tests := await self.syntax_error(pre_code="", learner="", post_code=""):
            return _placed(in_tests, failure, ("tests",))
        for stand_in in await asyncio.to_thread(self._stand_ins):
            if not await self.syntax_error(learner=stand_in):
                return None
        if failure.error.part not in AROUND and await self.syntax_error(pre_code="", post_code="", tests=()):
            return None
        return _placed(around, failure, AROUND)

    def of_size(self, failure: Failure) -> Failure | None:
        pieces = self._assembly.pieces
        length = sum(map(len, (pieces.pre_code, pieces.post_code, *pieces.tests)))
        if length < LARGE_LENGTH or not (match := re.search(self._harness.too_large, failure.error.traceback, re.M)):
            return None
        error, test = self._assembly.locate(match[0], failure.error.name)
        if error.part == "learner" and error.line:
            return None
        if test is None and error.part != "learner" and length < len(pieces.learner):  # their share of one class
            return None
        part = error.part if error.line else "tests"
        return Failure(msgspec.structs.replace(error, part=part, traceback=failure.error.traceback), test)

    def _sure_errors(self, assembly: Assembly, output: str) -> dict[tuple[object, ...], Failure]:
        reports = re.findall(self._harness.authors_error, output, re.MULTILINE)
        failures = (Failure(*assembly.locate(report, "CompileError")) for report in reports)
        return {each.place: each for each in failures if each.error.line and each.error.part != "learner"}

    async def of_types(self, failure: Failure) -> Failure | None:
        """Only errors that a missing name cannot cause, and that are the same without the learner's code."""
        if not (suspects := await asyncio.to_thread(self._sure_errors, self._assembly, failure.error.traceback)):
            return None
        variant = await self._variant(learner="")
        compiled = await self._session.compile(variant.program(self._harness.check_options))
        remaining = await asyncio.to_thread(self._sure_errors, variant, compiled.output or "")
        return next((suspect for place, suspect in suspects.items() if place in remaining), None)

    async def of_pre_code(self, failure: Failure) -> Failure | None:
        if failure.error.part != "pre_code" or failure.error.name == self._harness.missing_name:
            return None
        variant = await self._variant(learner="", post_code="", tests=())
        if not (await self._session.compile(variant.program())).ok:
            return None
        alone = failure_in_run(variant, await run(self._session, variant))
        return failure if alone and (await traced(self._session, variant, alone)).place == failure.place else None


def _placed(found: Failure, seen: Failure, parts: tuple[str, ...]) -> Failure:
    """A variant's failure, which is in one of these parts. The real one is better, as its lines are the source's."""
    if found.error.part in parts:
        return seen if seen.place == found.place else found
    part = None if parts == AROUND else "tests"
    return Failure(msgspec.structs.replace(found.error, part=part, line=None, code=None))
