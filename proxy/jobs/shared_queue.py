"""The queue of several processes on PostgreSQL, each of which claims a job when it has a slot for one."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import structlog

from contracts.errors import StoreUnavailableError
from proxy.jobs.queue import GONE, MAX_ATTEMPTS, Queue
from proxy.jobs.scheduler import MOST_BEGUN_PER_SLOT
from proxy.jobs.watchers import RECHECK_SECONDS
from proxy.languages.catalogue import Catalogue
from proxy.store.jobs import Ending, Entry, New
from proxy.store.roster import BEAT_SECONDS, Roster, Versions, Workforce
from proxy.store.shared_jobs import SharedJobStore

log = structlog.get_logger()

EXTRA_CLAIM_SECONDS = 0.5
POLL_SECONDS = 0.1


async def _despite_outages(duty: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await duty()
        except Exception as error:
            if (task := asyncio.current_task()) and task.cancelling():
                return
            log.warning("queue_interrupted", cause=repr(error), exc_info=not isinstance(error, StoreUnavailableError))
            await asyncio.sleep(1)


class SharedQueue(Queue):
    _store: SharedJobStore

    def __init__(self, *parts: Any, catalogue: Catalogue, drain_seconds: float) -> None:
        super().__init__(*parts)
        self._catalogue = catalogue
        self._drain_seconds = drain_seconds
        self._roster = Roster(self._store.database, self._store.limit_class, self._store.worker)
        self._images: Versions = {}
        self._claiming = True
        self._worth_a_look = asyncio.Event()
        self._next_beat = self._next_extra = self._counted_at = 0.0
        self._counting = asyncio.Lock()

    async def __aenter__(self) -> "SharedQueue":
        await self._beat()
        self._duties = [asyncio.create_task(_despite_outages(duty)) for duty in (self._work, self._listen)]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._claiming = False
        if self._begun:
            await asyncio.wait(self._begun, timeout=self._drain_seconds)
        await self._callbacks.stop()  # while the beat goes on, or another process would send them too
        for duty in self._duties:
            duty.cancel()
        await asyncio.wait(self._duties)
        await super().__aexit__()
        with suppress(StoreUnavailableError):
            await self._roster.leave()

    async def workforce(self) -> Workforce:
        await self._roster.report(Workforce(self._share.total, self._share.slots.held, self.failures, self._images))
        await self._recount()
        return await self._roster.total()

    async def _recount(self) -> None:
        """Between counts, each process adds what it stores. Callers that come during a count share the next."""
        asked_at, waiting = time.monotonic(), self._share.waiting
        async with self._counting:
            if self._counted_at < asked_at:
                started, before = time.monotonic(), waiting.copy()
                waiting.update(await self._store.count_waiting())
                waiting.subtract(before)
                self._counted_at = started

    async def submit(self, news: Sequence[New]) -> None:
        key = news[0].entry.job.caller.key
        if not self._share.has_room(key, len(news)):
            await self._recount()
        await super().submit(news)

    async def add(self, news: Sequence[New]) -> None:
        self._count((new.entry for new in news), 1)
        await self._store.add(news)
        self._worth_a_look.set()

    async def _ending_of(self, token: str) -> Ending:
        while True:
            waiter = self._waiters[token]
            await asyncio.wait([waiter], timeout=RECHECK_SECONDS)
            if waiter.done() and isinstance(told := waiter.result(), Ending):
                return told
            self._waiters[token] = asyncio.get_running_loop().create_future()
            try:
                if ending := await self._store.ending_of(token):
                    return ending
            except LookupError:
                raise StoreUnavailableError(GONE) from None
            except StoreUnavailableError:
                continue

    def _notice(self, subject: str) -> None:
        if subject == self._store.limit_class:
            self._worth_a_look.set()
        self._tell(subject, None)
        self._watchers.wake(subject)

    async def _listen(self) -> None:
        async for subject in self._store.notices(RECHECK_SECONDS):
            self._notice(subject)
        log.info("pooler_found", polling_ms=round(POLL_SECONDS * 1000))
        await self._poll()

    async def _poll(self) -> None:
        """One query stands for all the notices that this process could use. A waiting job is news each time."""
        known: set[tuple[str, str]] = set()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            images = self._images if self._claiming and len(self._begun) < self._share.total else None
            tokens = {*self._waiters, *self._watchers.subjects()}
            states = await self._store.look(images, tokens) if tokens or images is not None else set()
            for subject, _ in states - known:
                self._notice(subject)
            known = {state for state in states if state[0] in tokens}

    @asynccontextmanager
    async def _claimed(self, entry: Entry) -> AsyncIterator[None]:
        """It was claimed as it was found."""
        yield

    def _ended(self, task: asyncio.Task[None]) -> None:
        super()._ended(task)
        self._worth_a_look.set()

    async def _work(self) -> None:
        """Beats and claims take turns, so a beat knows of every job that this process has claimed."""
        has_long_jobs = any(self._kinds[job.kind].is_long for job in self._begun.values())
        with suppress(TimeoutError):
            wake_at = min(self._next_beat, self._next_extra) if has_long_jobs else self._next_beat
            async with asyncio.timeout(wake_at - time.monotonic()):
                await self._worth_a_look.wait()
        self._worth_a_look.clear()
        if time.monotonic() >= self._next_beat:
            await self._beat()
        if entry := await self._claim(has_long_jobs):
            self._worth_a_look.set()
            if entry.image or entry.attempt > MAX_ATTEMPTS or await self._can_run(entry):
                self._line_up([entry])

    async def _claim(self, has_long_jobs: bool) -> Entry | None:
        """Long jobs would keep everyone else waiting. So beside them, now and then, an owner who has none here gets
        to begin one. A process that has a free slot is quicker to claim it."""
        begun, slots = len(self._begun), self._share.total
        if begun >= slots and not (has_long_jobs and time.monotonic() >= self._next_extra):
            return None
        self._next_extra = time.monotonic() + EXTRA_CLAIM_SECONDS
        if not self._claiming or begun >= slots * MOST_BEGUN_PER_SLOT:
            return None
        if begun < slots:
            return await self._store.claim_next(self._images)
        return await self._store.claim_beside(self._images, self._begun.values())

    async def _can_run(self, entry: Entry) -> bool:
        """For a job whose image shows only in its files. If that is not here, the job is left to those that have it."""
        image = await self._kinds[entry.job.kind].image_of(await self._store.work_of(entry.job.id) or b"")
        if image and image not in self._images:
            await self._store.leave_to(image, entry)
        return not image or image in self._images

    async def _beat(self) -> None:
        self._images = self._catalogue.versions_here() if self._share.total else {}
        self._catalogue.elsewhere = (await self.workforce()).images
        self._callbacks.owe(*await self._store.take_over(running=[job.id for job in self._begun.values()]))
        self._next_beat = time.monotonic() + BEAT_SECONDS
