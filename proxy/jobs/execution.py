"""A job under way: how it runs its plans, tries again after a fault of ours, and accounts for its time."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

import structlog

from contracts.errors import CapacityError, InputError, QueueFullError, SandboxUnavailableError
from contracts.jobs import Job, Lane, Verdict
from contracts.plan import Plan, TaskResult
from proxy.concurrency.line import Line, Ticket
from proxy.engine.cache import Hold
from proxy.engine.engine import Engine, NextGuest, Results
from proxy.jobs.metrics import JobMetrics
from proxy.jobs.scheduler import Scheduler, Share
from proxy.programs.verdicts import fault_in
from proxy.sandbox.protocol.console import WINDOW_PIECES as WINDOW_PIECES
from proxy.sandbox.protocol.console import Console as Console

log = structlog.get_logger()


class Patience(NamedTuple):
    tries: int
    outage_seconds: float
    """How long to wait for the sandbox to come back."""
    fault_in: Callable[[Plan, Results], str | None]


FOR_A_VERDICT = Patience(3, 30, fault_in)
"""Long enough for the engine to restart."""
FOR_OUTCOMES = Patience(2, 0, lambda plan, results: None)
"""The caller gets results as they are, and can retry by itself."""


class _Work(NamedTuple):
    """Plans that run at one time."""

    plans: Sequence[Plan]
    attempt: Callable[[], Awaitable[list[Results]]]
    patience: Patience = FOR_A_VERDICT
    may_repeat: Callable[[], bool] = lambda: True


class Execution:
    """Ends, as a context manager, with the job's line in the log."""

    def __init__(self, job: Job, share: Share, scheduler: Scheduler, engine: Engine, metrics: JobMetrics) -> None:
        self.job = job
        self.verdict: str = Verdict.JUDGE_ERROR
        """For the log. The job sets it when it has one."""
        self.hold = Hold()
        """Keeps the job's compiles until it ends."""
        self._share = share
        self._memory, self._live = scheduler.memory, scheduler.live
        self._engine = engine
        self._metrics = metrics
        self._prompt_slots = 0
        self._at_the_door: Ticket | None = None
        self._in_hand: Ticket | None = None
        self._running = 0
        self._seconds = dict.fromkeys(("queued", "compiling", "running"), 0.0)
        self._idle_since = job.created_at

    def __enter__(self) -> "Execution":
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        self.step_aside()
        self._share.prompt_slots -= self._prompt_slots
        self.hold.release()
        if error and not self._seconds["running"] and isinstance(error, CapacityError | InputError | QueueFullError):
            return  # a request that is refused was no job
        verdict = "cancelled" if isinstance(error, asyncio.CancelledError | ConnectionError) else Verdict.JUDGE_ERROR
        note = partial(self._metrics.ended, self.job, verdict if error else self.verdict, self._seconds)
        asyncio.get_running_loop().call_soon(note)  # once the reply is on its way

    async def begin(self, width: int = 1) -> None:
        """Waits for a request's first turn, and keeps the slot for its first plan. Refuses if too many wait.
        A prompt job gets only its place in its lane, and so can wait for other things while it holds no slot."""
        share, key = self._share, self.job.caller.key
        if self.job.lane is Lane.PROMPT:
            share.check_prompt(width)
            share.prompt_slots += width
            self._prompt_slots = width
            return
        share.check_request(key)
        share.waiting[key] += 1
        try:
            self._at_the_door = await self._wait(share.door, 1)
            await self.take_slots()
        finally:
            share.waiting[key] -= 1

    def step_aside(self) -> None:
        """For a job that needs no more slots, so that another may begin."""
        if self._in_hand:
            self._share.slots.leave(self._in_hand)
        if self._at_the_door:
            self._share.door.leave(self._at_the_door)
        self._in_hand = self._at_the_door = None

    async def take_slots(self, width: int = 1) -> None:
        """For the next plan, so that what it needs is loaded only when it can run."""
        self._in_hand = await self._wait(self._share.slots, width)

    async def _wait(self, line: Line, amount: int, place: tuple[str, ...] | None = None) -> Ticket:
        """A job counts as queued while it waits and none of its plans runs."""
        if not (self._running or self._idle_since):
            self._idle_since = time.time()
        try:
            return await line.wait(self.job.place if place is None else place, amount)
        finally:
            if self._idle_since:  # another machine's clock may have dated the job
                self._seconds["queued"] += max(time.time() - self._idle_since, 0)
                self._idle_since = 0

    async def run(self, plan: Plan, patience: Patience = FOR_A_VERDICT, hold: Hold | None = None) -> Results:
        """In its turn. Raises SandboxUnavailableError if every try meets a fault of ours."""
        (results,) = await self._in_turn(_Work([plan], partial(self._alone, plan, hold), patience))
        return results

    async def run_joined(self, guest: Plan, host: Plan, next_guest: NextGuest | None = None) -> list[Results]:
        """The two take their slots together, or each could hold what the other waits for."""
        if self._in_hand:
            self._share.slots.leave(self._in_hand)
            self._in_hand = None
        return await self._in_turn(
            _Work([guest, host], partial(self._engine.run_joined, guest, host, self.hold, next_guest))
        )

    async def run_live(self, plan: Plan, console: Console) -> TaskResult:
        """With no slot. Once its task has started, it is not tried again."""
        work = _Work([plan], partial(self._alone, plan, self.hold, console), may_repeat=lambda: not console.started)
        with self._live.memory(size_bytes := plan.steps[-1][0].limits.memory_bytes):
            (results,) = await self._with_memory(size_bytes if self._live.shares_memory else 0, work)
        if error := results[-1][0].error:  # the container was lost with the compile in it, and compiling again failed
            raise SandboxUnavailableError(error)
        return results[-1][0]

    async def _alone(self, plan: Plan, hold: Hold | None, console: Console | None = None) -> list[Results]:
        return [await self._engine.run(plan, hold, console)]

    async def _in_turn(self, work: _Work) -> list[Results]:
        slots, self._in_hand = self._in_hand, None
        slots = slots or await self._wait(self._share.slots, sum(plan.width for plan in work.plans))
        try:
            return await self._with_memory(sum(plan.memory_bytes for plan in work.plans), work)
        finally:
            self._share.slots.leave(slots)

    async def _with_memory(self, size_bytes: int, work: _Work) -> list[Results]:
        memory = await self._wait(self._memory, size_bytes, self.job.owner) if size_bytes else None
        self._running += 1
        started = time.monotonic()
        try:
            of_each = await self._try(work)
        finally:
            self._running -= 1
            self._seconds["running"] += time.monotonic() - started
            if memory:
                self._memory.leave(memory)
        compiling = max(sum(step[0].cached_step_us for step in results) for results in of_each) / 1e6
        self._seconds["compiling"] += compiling
        self._seconds["running"] -= compiling
        return of_each

    async def _try(self, work: _Work) -> list[Results]:
        plans, attempt, patience, may_repeat = work
        cause = summary = until = None
        for _ in range(patience.tries):
            if cause and not may_repeat():
                break
            if cause:
                log.warning("plan_rerun", cause=cause)
                await self._engine.recover(until := until or time.monotonic() + patience.outage_seconds)
            try:
                of_each = await attempt()
            except SandboxUnavailableError as error:  # past its first clause, it may name the engine's address
                cause = str(error)
                summary = f"{re.split('[:.] ', cause)[0]}. The server's log has the cause."
            else:
                for results in of_each:
                    self._metrics.count(results)
                if not (cause := next(filter(None, map(patience.fault_in, plans, of_each)), None)):
                    return of_each
                summary = cause
        log.error("sandbox_unavailable", cause=cause)
        raise SandboxUnavailableError(summary) from SandboxUnavailableError(cause)
