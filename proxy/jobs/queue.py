"""Jobs that outlive their request: stored, run in their turn, and finished whatever goes wrong."""

import asyncio
import contextvars
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import TypeVar

import structlog

from contracts.errors import InputError, SandboxUnavailableError, StoreUnavailableError
from contracts.jobs import Job, Lane, Verdict
from proxy.concurrency.line import Ticket
from proxy.jobs.callbacks import Callbacks
from proxy.jobs.execution import Execution
from proxy.jobs.holds import Holds
from proxy.jobs.kinds import Kind
from proxy.jobs.scheduler import Share
from proxy.jobs.watchers import Watchers
from proxy.store.jobs import STORE_RETRY_SECONDS, Ending, Entry, JobStore, New, Owed, by_program
from proxy.store.roster import Workforce

log = structlog.get_logger()
T = TypeVar("T")

MAX_ATTEMPTS = 5
KEPT_BYTES = 4096
"""Work this small waits in memory too, which saves reading it back."""
QUICK_SECONDS = 0.1
GONE = "The submission is no longer in the database"
UNEXPECTED = "Internal error. The server's log has it."
Told = Ending | Exception | None


class Queue:
    """That of one process, which learns of jobs as it stores them. SharedQueue learns of them in another way."""

    def __init__(
        self,
        store: JobStore,
        share: Share,
        watchers: Watchers,
        kinds: Mapping[str, Kind],
        callbacks: Callbacks,
        execution_of: Callable[[Job, Share], Execution],
        on_finished: Callable[[Job, Ending], None],
    ) -> None:
        self.failures = 0
        self._store = store
        self._share = share
        self._watchers = watchers
        self._kinds = kinds
        self._callbacks = callbacks
        self._execution_of = execution_of
        self._on_finished = on_finished
        self._holds = Holds(share.total)
        self._waiters: dict[str, asyncio.Future[Told]] = {}
        self._begun: dict[asyncio.Task[None], Job] = {}
        self._spare: deque[Entry] = deque()
        self._stopping = False

    async def __aenter__(self) -> "Queue":
        self._callbacks.owe(*await self._store.callbacks_owed())
        entries = await self._store.requeue()
        self._count(entries, 1)
        self._line_up(entries)
        return self

    async def __aexit__(self, *_: object) -> None:
        """What is still running goes back to the queue."""
        self._stopping = True
        for task in self._begun:
            task.cancel()
        await asyncio.gather(*self._begun, return_exceptions=True)
        with suppress(StoreUnavailableError):
            await self._store.give_back()

    async def workforce(self) -> Workforce:
        return Workforce(self._share.total, self._share.slots.held, self.failures)

    def _count(self, entries: Iterable[Entry], change: int) -> None:
        for entry in entries:
            self._share.waiting[entry.job.caller.key] += change * (entry.job.lane is not Lane.SPARE)

    async def submit(self, news: Sequence[New]) -> None:
        """Returns once the jobs, which are one request's, are on disk. Refuses them if the queue is full."""
        self._share.check_stored(news[0].entry.job.caller.key, len(news))
        await self.add(news)

    async def add(self, news: Sequence[New]) -> None:
        self._count((new.entry for new in news), 1)
        at_once = news[0].entry.job.lane is Lane.AWAITED and not news[0].also
        at_once = at_once and self._share.slots.held < self._share.total
        entries = [
            new.entry._replace(work=new.work) if at_once or len(new.work) <= KEPT_BYTES else new.entry for new in news
        ]

        def stored(write: asyncio.Future[None]) -> None:  # runs even if the client has hung up
            if write.exception():
                self._count(entries, -1)
            else:
                self._line_up(entries)

        write = self._store.add(news)
        if at_once:
            self._line_up(entries)
        else:
            write.add_done_callback(stored)
        await asyncio.shield(write)

    async def submit_and_wait(self, new: New) -> Ending:
        token = new.entry.job.id
        self._waiters[token] = asyncio.get_running_loop().create_future()
        try:
            await self.submit([new])
            del new  # it may be large, and the store has it
            return await self._ending_of(token)
        finally:
            del self._waiters[token]

    async def _ending_of(self, token: str) -> Ending:
        if isinstance(told := await self._waiters[token], Ending):
            return told
        raise told or StoreUnavailableError(GONE)

    def _tell(self, token: str, told: Told) -> None:
        if (waiter := self._waiters.get(token)) and not waiter.done():
            waiter.set_result(told)

    def _line_up(self, entries: Sequence[Entry]) -> None:
        for entry in by_program(entries):
            (self._spare.append if entry.job.lane is Lane.SPARE else self._join)(entry)
        self._use_spare_slots()

    def _join(self, entry: Entry) -> None:
        self._share.door.join(entry.job.place, 1, partial(self._begin, entry))

    def _use_spare_slots(self) -> None:
        while self._spare and len(self._begun) < self._share.total and not self._stopping:
            self._join(self._spare.popleft())

    def _begin(self, entry: Entry, ticket: Ticket) -> None:
        if not self._stopping:
            task = asyncio.create_task(self._see_through(entry, ticket), context=contextvars.Context())
            self._begun[task] = entry.job
            task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._begun[task]
        self._use_spare_slots()

    @asynccontextmanager
    async def _claimed(self, entry: Entry) -> AsyncIterator[None]:
        """Only the status shown and the count of crashes depend on a claim. So a new job does not wait for it,
        and one that is quick needs none."""
        self._count([entry], -1)
        if entry.work is None:
            await asyncio.wait([self._store.claim(entry)])
            yield
        else:
            claim = asyncio.get_running_loop().call_later(QUICK_SECONDS, self._store.claim, entry)
            try:
                yield
            finally:
                claim.cancel()

    async def _see_through(self, entry: Entry, ticket: Ticket) -> None:
        token, kind = entry.job.id, self._kinds[entry.job.kind]
        structlog.contextvars.bind_contextvars(job=token)
        with self._execution_of(entry.job, self._share) as execution, ExitStack() as door:
            door.callback(self._share.door.leave, ticket)
            await execution.take_slots()
            try:
                async with self._claimed(entry):
                    performed = await self._patiently(entry, partial(self._perform, entry, execution))
                    if len(performed.result) <= KEPT_BYTES and not self._store.database.write_failed:
                        door.close()  # the next job need not wait for the disk
                    ending = await self._finish(entry, performed)
            except Exception as error:
                known = isinstance(error, SandboxUnavailableError | InputError)
                log.error("submission_failed", cause=str(error) if known else None, exc_info=not known)
                self.failures += 1
                execution.verdict = Verdict.JUDGE_ERROR
                ending = await self._finish(entry, kind.failed(entry.job, str(error) if known else UNEXPECTED))
            self._tell(token, ending)
            self._watchers.wake(entry.job.request)
        if ending:
            self._on_finished(entry.job, ending)
        if ending and entry.callback_url:
            self._callbacks.owe(Owed(token, entry.job.kind, entry.callback_url))

    async def _perform(self, entry: Entry, execution: Execution) -> Ending:
        if entry.attempt > MAX_ATTEMPTS:
            raise SandboxUnavailableError(f"Its worker stopped in each of {MAX_ATTEMPTS} attempts")
        if not (work := entry.work or await self._store.work_of(entry.job.id)):
            return self._kinds[entry.job.kind].failed(entry.job, GONE)
        with self._holds.of(entry.batch) if entry.shares_a_compile else nullcontext(None) as hold:
            return await self._kinds[entry.job.kind].perform(work, execution, hold)

    async def _finish(self, entry: Entry, ending: Ending) -> Ending | None:
        """None if the job is gone, or another attempt has it."""
        return ending if await self._patiently(entry, partial(self._store.finish, entry, ending)) else None

    async def _patiently(self, entry: Entry, step: Callable[[], Awaitable[T]]) -> T:
        """With a full disk or no database, a job waits here until the store is back."""
        while True:
            try:
                return await step()
            except StoreUnavailableError as error:
                log.error("result_not_stored", cause=str(error))
                self._tell(entry.job.id, error)
                await asyncio.sleep(STORE_RETRY_SECONDS)
