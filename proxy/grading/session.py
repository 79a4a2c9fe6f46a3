"""One grading request's use of the engine: one compile for each program, and its cases."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

import msgspec

from contracts.errors import InputError, SandboxUnavailableError
from contracts.grading import CaseReply
from contracts.jobs import Verdict
from contracts.plan import MIB, Profile, Task, TaskResult
from proxy.concurrency.processes import Processes
from proxy.concurrency.together import together
from proxy.grading.limits import SessionLimits
from proxy.grading.reports import Graded
from proxy.grading.scoring import Scoring
from proxy.jobs.execution import Execution
from proxy.programs import program
from proxy.programs.program import Program
from proxy.settings import Settings
from proxy.settings.kinds import CORES

JudgeCase = Callable[[int], Awaitable[CaseReply]]
FREE_OUTPUT_BYTES = MIB
"""Past this, a grading goes on only when it has room for all that its reply may show."""
CUT_OFF = "Not graded within GRADE_TIMEOUT_MS"


class Compiled(NamedTuple):
    ok: bool
    output: str | None = None


class Session:
    def __init__(
        self,
        execution: Execution,
        processes: Processes,
        settings: Settings,
        limits: SessionLimits,
        profile: Profile,
        wait_for_room: Callable[[int], Awaitable[None]],
    ) -> None:
        self.execution = execution
        self.settings = settings
        self.limits = limits
        self.compute = processes.compute
        self._profile = profile
        self._wait_for_room = wait_for_room
        self._output_bytes = 0
        self._waiting_for_room = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Waits for the first slot. Raises SandboxUnavailableError when the request's time is up."""
        try:
            async with asyncio.timeout(self.settings.grading.grade_timeout_ms / 1000):
                await self.execution.begin()
                yield
        except TimeoutError:
            raise SandboxUnavailableError(CUT_OFF) from None

    def task(self, code: Program, arguments: Sequence[str] = (), trusted: bool = False) -> Task:
        """The request's profile and limits are for the student's code, not for the author's."""
        task = program.run_task(code, self.limits.author if trusted else self.limits.student, arguments)
        return msgspec.structs.replace(
            task,
            env=task.env | {"ONLINE_JUDGE": "true"},
            profile=Profile.COMPILE if trusted else self._profile,
            outputs_bytes=self.settings.faber.request_output_limit_bytes,
        )

    def share_bytes(self, case_count: int) -> int:
        """How much of each of its outputs one case may show."""
        return self.settings.faber.request_output_limit_bytes // case_count

    @property
    def most_room_bytes(self) -> int:
        """For a case's answer: a workspace, less a little for the program."""
        return self.settings.server.workspace_max_bytes * 7 // 8

    def check_room(self, size_bytes: int, field: str, in_memory: bool) -> None:
        """Refuses an answer that no program could give. A file that a task writes counts as its memory."""
        if size_bytes > self.most_room_bytes:
            setting = "WORKSPACE_MAX_BYTES"
        elif in_memory and size_bytes > self.limits.student.memory_bytes:
            setting = "`limits.memory_bytes`" if "memory_bytes" in self.limits.given else "MEMORY_MAX"
        else:
            return
        raise InputError(f"`{field}` is too large to judge: it needs {size_bytes} bytes of room. Raise {setting}.")

    async def _run(self, code: Program, task: Task | None) -> list[TaskResult]:
        plan = program.plan_of(code, self.settings.limits.compile, task, self.execution.job.caller.key)
        return [result for (result,) in await self.execution.run(plan, hold=self.execution.hold)]

    async def compile(self, code: Program) -> Compiled:
        if not code.compile:
            return Compiled(ok=True)
        (result,) = await self._run(code, None)
        return Compiled(
            result.succeeded, program.compile_output(code.language, result).decode(errors="replace") or None
        )

    async def run(self, code: Program, task: Task) -> TaskResult:
        """In a sandbox of its own, on a copy of what the compile made."""
        if self._output_bytes > FREE_OUTPUT_BYTES:
            async with self._waiting_for_room:
                await self._wait_for_room(2 * self.settings.faber.request_output_limit_bytes)
        result = (await self._run(code, task))[-1]
        self._output_bytes += result.size_bytes
        if result.error:  # the container was lost with the compile in it, and compiling again failed
            raise SandboxUnavailableError(result.error)
        return result

    async def grade(self, code: Program, scoring: Scoring, judge_case: JudgeCase) -> Graded:
        """Raises only QueueFullError. A fault of ours is the verdict of each case that it kept from running."""
        judged: dict[int, CaseReply] = {}
        compiled, missing = Compiled(ok=True), CaseReply(verdict=Verdict.COMPILE_ERROR)
        try:
            async with self.turn():
                compiled = await self.compile(code)
                if compiled.ok:
                    await self._judge_cases(scoring, judge_case, judged)
        except SandboxUnavailableError as error:
            missing = CaseReply(verdict=Verdict.JUDGE_ERROR, message=str(error))
        cases = [judged.get(index, missing) for index in range(scoring.count)]
        return Graded(compiled.output, scoring.settled(cases) if compiled.ok else cases)

    async def _judge_cases(self, scoring: Scoring, judge_case: JudgeCase, judged: dict[int, CaseReply]) -> None:
        failed: set[str | None] = set()

        async def judge(index: int) -> None:
            try:
                judged[index] = await judge_case(index)
            except SandboxUnavailableError as error:
                judged[index] = CaseReply(verdict=Verdict.JUDGE_ERROR, message=str(error))
            scoring.note(index, judged[index], failed)

        await self.for_each(scoring.to_run(failed), judge)

    async def for_each(self, cases: Iterable[int], work: Callable[[int], Awaitable[None]]) -> None:
        """As many at once as there are cores, each in its turn."""
        indexes = iter(cases)

        async def one_by_one() -> None:
            for index in indexes:
                await work(index)

        faber = self.settings.faber
        await together(one_by_one() for _ in range(min(CORES, faber.max_parallel_tasks, faber.max_concurrency)))
