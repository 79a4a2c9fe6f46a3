"""Running a plan: its steps in order, within its deadline."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

import msgspec

from contracts.errors import SandboxUnavailableError
from contracts.plan import Outcome, Plan, Task, TaskResult
from proxy.concurrency.together import together
from proxy.engine import budget
from proxy.engine.cache import Entry, Hold, StepCache, key_of
from proxy.sandbox.pool import Meeting, Pool
from proxy.sandbox.protocol.console import Console
from proxy.sandbox.sandbox import FINGERPRINT_BYTES, Sandbox

Results = list[list[TaskResult]]
"""A list for each step."""
NextGuest = Callable[[int, TaskResult], Plan | None]
"""Is given how many guests there have been, and how the last one ended."""

AFTER_FAILURE = TaskResult(outcome=Outcome.NOT_STARTED, error="Not started: an earlier task failed")
AFTER_DEADLINE = TaskResult(
    outcome=Outcome.NOT_STARTED, error="Not started: the overall deadline has passed", past_deadline=True
)


class _PartedError(Exception):
    """One side has ended, and the other is to be stopped."""


def _check_room(tasks: Sequence[Task], workspace_bytes: int) -> None:
    """Before any of them is sent, as a container has memory for no more."""
    files = {(path, stored) for task in tasks for path, stored in task.stored_files.items()}
    if (size := sum(stored.size for _, stored in files)) > workspace_bytes:
        raise SandboxUnavailableError(f"Stored files of {size} bytes do not fit. Raise WORKSPACE_MAX_BYTES.")


class Engine:
    def __init__(self, pool: Pool, cache: StepCache) -> None:
        self.pool = pool
        self.cache = cache
        self._steps = StepCache(0) if pool.housing.folders else cache
        """A compile may read the operator's folders, which can change. So it is then kept for its own job alone."""

    async def check(self) -> None:
        """Raises SandboxUnavailableError, with the cause, if no sandbox can run."""
        await self.pool.check()

    async def recover(self, until: float) -> None:
        """Waits until a sandbox can run again, or else until that time on the monotonic clock."""
        while time.monotonic() < until:
            await asyncio.sleep(0.25)
            with suppress(SandboxUnavailableError):
                await self.check()
                return

    async def run(self, plan: Plan, hold: Hold | None = None, console: Console | None = None) -> Results:
        """Plans that share a hold share their cached steps, even with the cache off."""
        async with self.pool.sandbox(plan.image, plan.network) as sandbox:
            sandbox.console = console
            return await self._run_in(sandbox, plan, hold)

    async def run_joined(
        self, guest: Plan, host: Plan, hold: Hold | None, next_guest: NextGuest | None
    ) -> list[Results]:
        """Plans of one image, whose last tasks are joined. Returns the last guest's results, and the host's.

        With `next_guest`, a guest that ends before its host gets a successor, or else the host is stopped. A side that
        was stopped has no results."""
        of_each: list[Results] = [[], []]

        async def side(at: int, sandbox: Sandbox, plan: Plan) -> TaskResult:
            of_each[at] = await self._run_in(sandbox, plan, hold)
            if (result := of_each[at][-1][0]).our_fault:  # its peer could wait for it in vain
                raise SandboxUnavailableError(result.error or "The machine was too busy, or ran out of memory")
            return result

        async def hosting(sandbox: Sandbox) -> None:
            await side(1, sandbox, host)
            if next_guest:
                raise _PartedError

        async def visiting(meeting: Meeting) -> None:
            plan: Plan | None = guest
            count = 0
            while plan:
                async with meeting.guest() as sandbox:
                    result = await side(0, sandbox, plan)
                if not next_guest or result.outlasted_peer:
                    return
                plan = next_guest(count := count + 1, result)
            raise _PartedError

        async with self.pool.meeting(host.image) as meeting:
            with suppress(_PartedError):
                await together([hosting(meeting.host), visiting(meeting)])
        return of_each

    async def _run_in(self, sandbox: Sandbox, plan: Plan, hold: Hold | None) -> Results:
        for tasks in plan.steps:
            _check_room(tasks, self.pool.workspace_bytes)
        with closing(_Attempt(plan, sandbox, self._steps, hold)) as attempt:
            return await attempt.run()


class _Attempt:
    def __init__(self, plan: Plan, sandbox: Sandbox, cache: StepCache, hold: Hold | None) -> None:
        self._plan = plan
        self._sandbox = sandbox
        self._cache = cache
        self._shared_hold = hold
        self._own_hold = Hold()
        self._earlier: list[bytes | Sequence[Task]] = []
        """The key of the latest cached step, and the steps since."""
        self._earlier_bytes = 0
        self._deadline = time.monotonic() + plan.deadline_ms / 1000

    def close(self) -> None:
        self._own_hold.release()

    def _next_hold(self) -> Hold:
        """A plan alone holds just its latest cached step: all 64 could take far more memory than the cache may."""
        self._own_hold.release()
        self._own_hold = Hold()
        return self._shared_hold or self._own_hold

    def _left_ms(self) -> int:
        return int((self._deadline - time.monotonic()) * 1000)

    async def run(self) -> Results:
        results: Results = []
        room_bytes = self._plan.output_bytes
        skipped: TaskResult | None = None
        for number, tasks in enumerate(self._plan.steps, 1):
            started = time.monotonic()
            step = [skipped] * len(tasks) if skipped else await self._step(tasks, number == len(self._plan.steps))
            if tasks[0].cache:
                step[0] = msgspec.structs.replace(step[0], cached_step_us=int((time.monotonic() - started) * 1e6))
            if room_bytes is not None:
                for index, result in enumerate(step):
                    step[index] = budget.fit(result, room_bytes)
                    room_bytes -= step[index].size_bytes
            results.append(step)
            if any(result.past_deadline for result in step):
                skipped = AFTER_DEADLINE
            elif self._plan.stop_on_failure and not all(result.succeeded for result in step):
                skipped = AFTER_FAILURE
        return results

    async def _step(self, tasks: Sequence[Task], is_last: bool) -> list[TaskResult]:
        # In a parallel step a sibling could poison the snapshot.
        cacheable = len(tasks) == 1 and tasks[0].cache and self._earlier_bytes <= FINGERPRINT_BYTES
        if cacheable and (self._shared_hold or self._cache.max_bytes) and self._left_ms() > 0:
            workspace = await self._sandbox.fingerprint()  # also ends the use of the last step's snapshot
            if workspace is not None:
                key = key_of(self._sandbox.snapshot_scope, self._plan, self._earlier, workspace, tasks[0])
                self._earlier, self._earlier_bytes = [key], 0
                return [await self._cached(key, tasks[0], self._next_hold())]
        self._earlier.append(tasks)
        self._earlier_bytes += sum(len(task.stdin) + sum(len(file.content) for file in task.files) for task in tasks)
        return await self._run(tasks, is_last)

    async def _run(self, tasks: Sequence[Task], ends_plan: bool = False) -> list[TaskResult]:
        if (left_ms := self._left_ms()) <= 0:
            return [AFTER_DEADLINE] * len(tasks)
        if any(task.stored_stdin or task.stored_files for task in tasks):
            assert self._plan.fetch
            tasks = await self._sandbox.load(tasks, self._plan.fetch)
            self._deadline = time.monotonic() + left_ms / 1000  # the time that this took is ours
        return await self._sandbox.run(tasks, left_ms, ends_plan)

    async def _cached(self, key: bytes, task: Task, hold: Hold) -> TaskResult:
        while not (entry := self._cache.find(key, hold)):
            if self._left_ms() <= 0:
                return AFTER_DEADLINE
            if not (other := self._cache.under_way.get(key)):
                return await self._run_for_all(key, task, hold)
            other.holds.append(hold)
            with suppress(TimeoutError):
                async with asyncio.timeout(self._deadline - time.monotonic()):
                    await other.ended.wait()
        if entry.snapshot:
            self._go_on_from(key, entry)
        elif entry.result.succeeded or not self._plan.stop_on_failure:
            return (await self._run([task]))[0]  # later steps need its files, and they were not kept
        self._cache.hits += 1
        return msgspec.structs.replace(entry.result, cached=True)

    async def _run_for_all(self, key: bytes, task: Task, hold: Hold) -> TaskResult:
        with self._cache.running(key, hold) as run:
            (result,) = await self._run([task])
            if not (result.our_fault or result.exec_failed):
                snapshot = await self._sandbox.save(task.tmp_is_litter) if result.succeeded else None
                entry = Entry(result, snapshot)
                self._go_on_from(key, entry)
                self._cache.store(key, entry, run)
            return result

    def _go_on_from(self, key: bytes, entry: Entry) -> None:
        """The plan that made a snapshot goes on from it too, so that nothing can tell a hit from a miss."""
        if entry.snapshot:
            self._own_hold.add(key, entry)
            self._sandbox.restore(entry.snapshot)
