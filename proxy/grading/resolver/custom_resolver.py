"""A custom resolver. The author's script and the student's code have a sandbox each, joined by pipes."""

import asyncio
import re
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import MAX_CASES
from contracts.jobs import Verdict
from contracts.plan import File, Joint, Outcome, Task, TaskResult
from contracts.signals import NAMES
from proxy.grading import harnesses
from proxy.grading.resolver import csharp_stand_in
from proxy.grading.resolver.resolver_harness import (
    LIMITS_HIT,
    OUTPUT,
    CustomSide,
    NoResultsError,
    Problem,
    compile_or_give_up,
    logs_of,
)
from proxy.grading.session import Session
from proxy.programs.program import Program

FOLDER = ".judgeport/"
ASKED, MEMBERS, REFUSED = (FOLDER + name for name in ("asked", "members", "refused"))
MAX_PROCESSES = 2 * MAX_CASES
MAX_MEMBERS_BYTES = 500_000
NOT_JSON = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|(NaN|-?Infinity)', re.DOTALL)


def _fault_in_json(written: bytes) -> Exception | None:
    try:
        msgspec.json.decode(written.decode("utf-8-sig"), type=msgspec.Raw)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        return error
    return None


def _written(problem: Problem, result: TaskResult) -> bytes:
    """As it is. Only numbers that JSON lacks, which Python writes all the same, become strings."""
    if (written := result.files.get(OUTPUT)) is None:
        cause = result.file_errors[OUTPUT]
    elif not _fault_in_json(written):
        return written
    elif error := _fault_in_json(written := NOT_JSON.sub(lambda match: match[1] or b'"%b"' % match[2], written)):
        cause = f"it is not JSON ({error})"
    else:
        return written
    reasons = (logs_of(result), problem.limit_hit(result), f"{OUTPUT} cannot be used: {cause}")
    raise NoResultsError("\n".join(filter(None, reasons)))


def _ending(problem: Problem, result: TaskResult) -> str:
    if limit := problem.limit_hit(result):
        return limit
    how = f"the signal {NAMES.get(result.signal, result.signal)}" if result.signal else f"exit code {result.exit_code}"
    return f"The program ended with {how} before the function returned"


class _Sides:
    def __init__(self, session: Session, problem: Problem) -> None:
        self._session, self._problem = session, problem
        self._shared = [file for file in problem.files.values() if not file.path.startswith("_")]
        self._types = csharp_stand_in.authors_types(file for file in self._shared if file.path.endswith(".cs"))
        self.student = self._program(problem.harness.student, problem.source, self._shared)

    def _program(self, side: CustomSide, source: bytes, files: Sequence[File]) -> Program:
        problem, context = self._problem, {"library": csharp_stand_in.LIBRARY, "authors": self._types}
        ours = (
            File(FOLDER + path, harnesses.render(problem.language, name, context).encode())
            for path, name in side.files.items()
        )
        return problem.program(source, [*files, *ours], side.run)

    def _students_task(self, output: str, *arguments: str) -> Task:
        return self._problem.task(self._session.task(self.student, arguments), self._shared, output)

    def guest(self, count: int, last: TaskResult | None) -> Task | None:
        """Each tells the resolver how the one before it ended. One that was asked nothing needs no successor: either
        it cannot start, or the resolver has hung."""
        if last and (ASKED not in last.files or count >= MAX_PROCESSES):
            return None
        limits, ending = self._session.limits, _ending(self._problem, last) if last else ""
        task = self._students_task(ASKED, str(limits.student.output_bytes), ending)
        return replace(task, joint=Joint(peer_cpu_ms=limits.of_author().cpu_ms, outlives=()))

    async def stand_in(self) -> bytes:
        """What the resolver's side has as the student's source, for its compile."""
        if not self.student.compile:
            return self._problem.source
        task = replace(self._students_task(MEMBERS), outputs_bytes=MAX_MEMBERS_BYTES)
        result = await self._session.run(self.student, task)
        if MEMBERS not in result.files:
            raise NoResultsError(f"{logs_of(result)}\n{_ending(self._problem, result)}".strip())
        try:
            return (await asyncio.to_thread(csharp_stand_in.source_of, result.files[MEMBERS], self._types)).encode()
        except ValueError as error:
            raise NoResultsError(str(error)) from None

    def host(self, stand_in: bytes) -> tuple[Program, Task]:
        """It waits for each of the student's processes, so its time on the clock is bounded by theirs."""
        session, problem, files = self._session, self._problem, list(self._problem.files.values())
        code, limits = self._program(problem.harness.resolver, stand_in, files), session.limits.of_author()
        limits = replace(limits, wall_ms=limits.wall_ms + MAX_PROCESSES * session.limits.student.wall_ms)
        task = problem.task(session.task(code, authors=limits), files, OUTPUT)
        readable = File(problem.harness.student_file, problem.source)
        return code, replace(
            task, files=(*task.files, readable), outputs=(OUTPUT, REFUSED), joint=Joint(role="host_of_many")
        )


async def grade(session: Session, problem: Problem) -> bytes:
    sides = await asyncio.to_thread(_Sides, session, problem)
    async with session.turn():
        await compile_or_give_up(session, sides.student)
        code, task = sides.host(await sides.stand_in())
        await compile_or_give_up(session, code)
        last, result = await session.run_hosting((code, task), sides.student, sides.guest)
    if not result:
        assert last
        if last.outcome is Outcome.TIMED_OUT:
            raise NoResultsError(LIMITS_HIT[Verdict.TIME_LIMIT])
        raise NoResultsError(f"{logs_of(last)}\n{_ending(problem, last)}".strip())
    if refusal := result.files.get(REFUSED):
        raise InputError(f"`files`: {problem.resolver}: {refusal[:1000].decode(errors='replace')}")
    return await asyncio.to_thread(_written, problem, result)
