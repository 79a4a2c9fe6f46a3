"""Grading by unit tests: the public ones and the hidden ones, each in sandboxes of their own."""

import asyncio
from typing import NamedTuple

from msgspec import UNSET

from contracts.errors import SandboxUnavailableError
from contracts.grading import CaseReply, Finding
from contracts.jobs import Verdict
from contracts.problems import Sources
from contracts.unit_tests import UnitTestsProblem
from proxy.concurrency.together import together
from proxy.grading import explaining
from proxy.grading.session import Session
from proxy.grading.unit_tests import marking, workspace
from proxy.grading.unit_tests.frameworks import Framework, framework_of
from proxy.grading.unit_tests.marking import Grouping, Marks
from proxy.grading.unit_tests.running import Case, Running
from proxy.grading.unit_tests.suites import suites_of
from proxy.programs.entries import listed
from proxy.programs.program import Program

MESSAGE_LENGTH = 2000


class Prepared(NamedTuple):
    """A problem that can be graded, before any test has run."""

    framework: Framework
    runs: list[Running]
    grouping: Grouping
    warnings: list[Finding]

    def cases(self) -> list[Case]:
        return [case for running in self.runs for case in running.cases()]

    def give_the_rest(self, reply: CaseReply) -> None:
        for running in self.runs:
            running.settle((), reply)


async def prepare(session: Session, problem: UnitTestsProblem, preview: bool = True) -> Prepared:
    """Raises InputError for a fault of the author's. With `preview`, that may quote the hidden tests."""
    framework = framework_of(problem.framework, session.catalogue)
    runs = [Running(session, framework, suite) for suite in await suites_of(session, framework, problem, preview)]
    prepared = Prepared(framework, runs, await asyncio.to_thread(Grouping, problem.groups), [])
    return prepared._replace(warnings=await asyncio.to_thread(prepared.grouping.checked, prepared.cases(), preview))


def _programs(prepared: Prepared, sources: Sources) -> list[Program]:
    """The warning is of the public suite alone, or it would tell the hidden files' names."""
    if ignored := sources.files.keys() - workspace.kept(prepared.framework, prepared.runs[0].suite, sources).keys():
        message = f"These files are left out, as the problem has its own tests and settings: {listed(ignored)}"
        prepared.warnings.append(Finding("files_left_out", None, message))
    return [workspace.program_of(prepared.framework, running.suite, sources) for running in prepared.runs]


async def _hidden(session: Session, running: Running, code: Program, share_bytes: int) -> None:
    """The compiler's words become a private case's message, which only the author sees."""
    if (compiled := await session.compile(code)).ok:
        await running.run(code, share_bytes)
    else:
        message = (compiled.output or "")[:MESSAGE_LENGTH] or UNSET
        running.settle((), CaseReply(verdict=Verdict.COMPILE_ERROR, message=message))


async def grade(
    session: Session, problem: UnitTestsProblem, sources: Sources, preview: bool = True, skips: bool = True
) -> Marks:
    workspace.check(sources)
    prepared, output = None, None
    try:
        async with session.turn():
            prepared = await prepare(session, problem, preview)
            code, *others = await asyncio.to_thread(_programs, prepared, sources)
            compiled = await session.compile(code)
            output, message = await explaining.of_compile(session, explaining.source_of(code, ""), compiled)
            if compiled.ok:
                (public, *hidden), share_bytes = prepared.runs, session.share_bytes(len(prepared.cases()))
                apart = (_hidden(session, *each, share_bytes) for each in zip(hidden, others, strict=True))
                await together([public.run(code, share_bytes), *apart])
            else:
                prepared.give_the_rest(CaseReply(verdict=Verdict.COMPILE_ERROR, message=message))
    except SandboxUnavailableError as error:
        if not prepared:
            raise
        prepared.give_the_rest(CaseReply(verdict=Verdict.JUDGE_ERROR, message=str(error)))
    return await asyncio.to_thread(
        marking.marked, prepared.grouping, prepared.cases(), output, prepared.warnings, skips
    )
