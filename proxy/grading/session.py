"""One grading's use of the engine: one compile for each program, and its runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from io import BytesIO
from typing import Any, NamedTuple

import msgspec

from contracts.errors import InputError, SandboxUnavailableError
from contracts.grading import ProblemLimits
from contracts.languages import Language
from contracts.plan import MIB, Fetch, Limits, Plan, Profile, Stored, Task, TaskResult
from contracts.problems import Content
from proxy.concurrency.processes import Processes
from proxy.concurrency.together import together
from proxy.grading.limits import SessionLimits
from proxy.grading.reports import Graded
from proxy.jobs.execution import Execution
from proxy.languages.catalogue import Catalogue
from proxy.programs import program
from proxy.programs.program import Program
from proxy.settings import Settings
from proxy.settings.faber import allowed_profile
from proxy.settings.kinds import CORES

FREE_OUTPUT_BYTES = MIB
"""Past this, a grading goes on only when it has room for all that its reply may show."""
CUT_OFF = "Not graded within GRADE_TIMEOUT_MS"


class Compiled(NamedTuple):
    ok: bool
    output: str | None = None


class Bench(NamedTuple):
    """What all gradings of a class work with."""

    settings: Settings
    catalogue: Catalogue
    processes: Processes
    fetch: Fetch


class Session:
    """For a job that has begun, and has no deadline but its cases' limits."""

    def __init__(
        self,
        bench: Bench,
        execution: Execution,
        language: Language | None,
        limits: ProblemLimits | None,
        profile: str | None,
    ) -> None:
        self.execution = execution
        self.settings, self.catalogue, self.compute = bench.settings, bench.catalogue, bench.processes.compute
        self._fetch = bench.fetch
        self._output_bytes = 0
        self._profile = allowed_profile(profile, self.settings.faber, "sandbox_profile")
        self.limits = SessionLimits(limits, language, self.catalogue, self.settings.limits)
        self.shown_bytes = self.settings.faber.request_output_limit_bytes
        """For each kind of output, of all cases together."""
        self.on_progress: Callable[[Callable[[], Graded]], object] = id
        """Is given a way to get what a student may see so far."""

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        yield

    async def read(self, content: Content, most_bytes: int | None = None) -> bytes:
        if not isinstance(content, Stored):
            return content[:most_bytes]
        whole = BytesIO()
        async for piece in self._fetch(content.hash):
            if whole.write(piece) and most_bytes is not None and whole.tell() >= most_bytes:
                whole.truncate(most_bytes)
                break
        return whole.getvalue()

    def task(self, code: Program, arguments: Sequence[str] = (), authors: Limits | None = None) -> Task:
        """The problem's profile and limits are for the student's code. The author's comes with its own limits."""
        task = program.run_task(code, authors or self.limits.student, arguments)
        return msgspec.structs.replace(
            task,
            env=task.env | {"ONLINE_JUDGE": "true"},
            profile=Profile.COMPILE if authors else self._profile,
            outputs_bytes=self.settings.faber.request_output_limit_bytes,
        )

    def share_bytes(self, case_count: int) -> int:
        """How much of each of its outputs one case may show."""
        return self.shown_bytes // case_count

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

    def _plan(self, code: Program, task: Task | None) -> Plan:
        plan = program.plan_of(code, self.settings.limits.compile, task, self.execution.job.caller.key)
        return msgspec.structs.replace(plan, fetch=self._fetch)

    async def _run(self, code: Program, task: Task | None) -> list[TaskResult]:
        return [result for (result,) in await self.execution.run(self._plan(code, task), hold=self.execution.hold)]

    async def compile(self, code: Program) -> Compiled:
        if not code.compile:
            return Compiled(ok=True)
        (result,) = await self._run(code, None)
        return Compiled(
            result.succeeded, program.compile_output(code.language, result).decode(errors="replace") or None
        )

    async def run(self, code: Program, task: Task) -> TaskResult:
        """In a sandbox of its own, on a copy of what the compile made."""
        await self._before_run()
        result = (await self._run(code, task))[-1]
        if result.error:  # the container was lost with the compile in it, and compiling again failed
            raise SandboxUnavailableError(result.error)
        self._output_bytes += result.size_bytes
        return result

    async def run_joined(
        self, guest: tuple[Program, Task], host: tuple[Program, Task]
    ) -> tuple[TaskResult, TaskResult]:
        """Each waits for the other, so both have the later deadline."""
        await self._before_run()
        plans = [self._plan(*side) for side in (guest, host)]
        first, second = (
            msgspec.structs.replace(plan, deadline_ms=max(each.deadline_ms for each in plans)) for plan in plans
        )
        of_guest, of_host = (results[-1][0] for results in await self.execution.run_joined(first, second))
        self._output_bytes += of_guest.size_bytes + of_host.size_bytes
        return of_guest, of_host

    async def run_hosting(
        self, host: tuple[Program, Task], guests: Program, guest: Callable[[int, TaskResult | None], Task | None]
    ) -> list[TaskResult | None]:
        """`guest` is given how many there have been, and how the last one ended. Returns the last guest's result, and
        the host's, of which one that was stopped has none."""

        def next_guest(count: int, last: TaskResult | None) -> Plan | None:
            return self._plan(guests, task) if (task := guest(count, last)) else None

        first = next_guest(0, None)
        assert first
        of_each = await self.execution.run_joined(first, self._plan(*host), next_guest)
        return [results[-1][0] if results else None for results in of_each]

    async def _before_run(self) -> None:
        """A stored job's report is bounded, and needs no room."""

    async def for_each(self, cases: Iterable[int], work: Callable[[int], Awaitable[None]]) -> None:
        """As many at once as there are cores, each in its turn."""
        indexes = iter(cases)

        async def one_by_one() -> None:
            for index in indexes:
                await work(index)

        faber = self.settings.faber
        await together(one_by_one() for _ in range(min(CORES, faber.max_parallel_tasks, faber.max_concurrency)))


class RequestSession(Session):
    """For a grading that ends with its request, and whose reply counts in the budget."""

    def __init__(self, wait_for_room: Callable[[int], Awaitable[None]], *parts: Any) -> None:
        super().__init__(*parts)
        self._wait_for_room = wait_for_room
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

    async def _before_run(self) -> None:
        if self._output_bytes > FREE_OUTPUT_BYTES:
            async with self._waiting_for_room:
                await self._wait_for_room(2 * self.shown_bytes)
