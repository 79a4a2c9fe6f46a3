"""The queue of several machines: procrastinate's jobs in PostgreSQL."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import msgspec
import procrastinate
import psycopg
import structlog
from procrastinate.exceptions import ProcrastinateException
from sqlalchemy import Connection

from contracts.errors import QueueFullError, StoreUnavailableError
from contracts.judge0 import Record, Submission
from proxy.concurrency.threads import compute
from proxy.jobs.batches import RecentHolds, new_batch
from proxy.jobs.callbacks import Callbacks
from proxy.jobs.job_taker import JobTaker
from proxy.jobs.worker import Worker
from proxy.judge0 import translation
from proxy.languages.catalogue import Catalogue
from proxy.settings import Settings
from proxy.store import jobs
from proxy.store.jobs import Job, Roster, Workforce
from proxy.store.submissions import New, Parts, SubmissionStore

log = structlog.get_logger()

RECHECK_SECONDS = 5
"""A notice that is sent while a connection is down is lost, so a waiting request also looks now and then."""
ABANDONED_SECONDS = 20
OUTAGES = (StoreUnavailableError, ProcrastinateException, psycopg.Error, OSError)
Duty = Callable[[], Awaitable[None]]


async def _end(tasks: Sequence[asyncio.Task[None]]) -> None:
    """Cancels more than once, as psycopg's pool uses asyncio.wait_for, which can drop a cancellation."""
    while not all(task.done() for task in tasks):
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=0.1)


class SharedQueue:
    def __init__(
        self, store: SubmissionStore, worker: Worker, callbacks: Callbacks, catalogue: Catalogue, settings: Settings
    ) -> None:
        self.size = 0
        self.working = 0
        self._store = store
        self._worker = worker
        self._callbacks = callbacks
        self._catalogue = catalogue
        self._settings = settings
        self._count = settings.judge0.count
        self._roster = Roster(store.database, store.limit_class, secrets.token_hex(8))
        self._holds = RecentHolds(self._count)
        self._waiting: dict[str, asyncio.Event] = {}
        self._images_changed = asyncio.Event()
        self._images: jobs.Versions = {}
        connector = procrastinate.PsycopgConnector(conninfo=settings.server.database_url, min_size=1, max_size=2)
        self._app = procrastinate.App(connector=connector)
        self._app.task(name=jobs.TASK, retry=procrastinate.RetryStrategy(wait=1))(self._job)
        self._taker = JobTaker(self._app, self._count, settings.server.shutdown_timeout_ms / 1000)

    async def __aenter__(self) -> "SharedQueue":
        await self._app.open_async()
        await self._beat()
        self._duties = self._start(self._beat_for_ever, self._listen)
        self._taking = self._start(self._take_jobs) if self._count else []
        return self

    async def __aexit__(self, *_: object) -> None:
        await _end(self._taking)
        await self._taker.drain()
        await _end(self._duties)
        with suppress(*OUTAGES):
            await self._roster.leave()
        await self._taker.close()

    async def workforce(self) -> Workforce:
        await self._roster.report(Workforce(self._count, self.working, self._worker.failures, self._images))
        self.size = await self._store.database.read(self._store.count_waiting)
        return await self._roster.total()

    async def _add(self, news: Sequence[New], awaited: bool) -> None:
        catalogue = self._catalogue

        def job_of(new: New) -> Job:
            language = catalogue.by_id(new.submission.extra)[new.submission.language_id]
            image = translation.image_of(new.submission, language, catalogue.by_key.values(), catalogue.is_installed)
            queue = jobs.queue_name(self._store.limit_class, image)
            return Job(new.token, new.batch, queue, awaited, first=new is news[0])

        has_zips = any(new.submission.additional_files for new in news)
        new_jobs = await compute(lambda: [job_of(new) for new in news], slow=has_zips)

        def add(connection: Connection) -> None:
            if self._store.count_waiting(connection) + len(news) > self._settings.judge0.max_queue_size:
                raise QueueFullError
            self._store.insert(connection, news)
            jobs.defer(connection, new_jobs)

        await self._store.database.write(add)

    async def submit(self, submissions: Sequence[Submission]) -> list[str]:
        await self._add(news := new_batch(submissions), awaited=False)
        return [new.token for new in news]

    async def submit_and_wait(self, submission: Submission) -> Record:
        (new,) = new_batch([submission])
        finished = self._waiting[new.token] = asyncio.Event()
        try:
            await self._add([new], awaited=True)
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(RECHECK_SECONDS):
                        await finished.wait()
                finished.clear()
                with suppress(StoreUnavailableError):
                    record = (await self._store.find([new.token], Parts(filesystem=True))).get(new.token)
                    if not record:
                        break
                    if record.result.status.finished:
                        return msgspec.structs.replace(record, submission=submission)
        finally:
            del self._waiting[new.token]
        raise StoreUnavailableError("The submission is no longer in the database")

    async def _job(self, token: str, batch: str, awaited: bool) -> None:
        """A job may run twice, when a worker is wrongly taken for dead. Only the later attempt can finish it."""
        structlog.contextvars.bind_contextvars(submission=token[:8])
        self.working += 1
        try:
            with self._holds.of(batch) as hold:
                record = await self._worker.attempt(token, hold)
        finally:
            self.working -= 1
        if record and record.callback_status:
            self._callbacks.owe(token)
        if awaited:
            await jobs.announce(self._store.database, token)

    def _start(self, *duties: Duty) -> list[asyncio.Task[None]]:
        return [asyncio.create_task(self._despite_outages(duty)) for duty in duties]

    @staticmethod
    async def _despite_outages(duty: Duty) -> None:
        while True:
            try:
                await duty()
            except Exception as error:
                if (task := asyncio.current_task()) and task.cancelling():
                    return
                (log.warning if isinstance(error, OUTAGES) else log.exception)("queue_interrupted", cause=repr(error))
                await asyncio.sleep(1)

    async def _listen(self) -> None:
        """Not through procrastinate: on Python 3.11 its listener cannot be cancelled while notices keep coming."""
        async with await psycopg.AsyncConnection.connect(self._settings.server.database_url, autocommit=True) as link:
            while True:
                await link.execute(f"LISTEN {jobs.FINISHED_CHANNEL}")  # again and again, to notice a dead link
                async for notice in link.notifies(timeout=RECHECK_SECONDS):
                    if finished := self._waiting.get(notice.payload):
                        finished.set()

    async def _take_jobs(self) -> None:
        """Until the database goes away, or this machine's images change."""
        self._images_changed.clear()
        queues = [jobs.queue_name(self._store.limit_class, image) for image in self._images]
        await self._taker.take(queues, until=self._images_changed)

    async def _beat_for_ever(self) -> None:
        await asyncio.sleep(jobs.BEAT_SECONDS)
        await self._beat()

    async def _beat(self) -> None:
        images = self._catalogue.versions_here() if self._count else {}
        if images.keys() != self._images.keys():
            self._images_changed.set()
        self._images = images
        self._holds.release_idle()
        self._catalogue.elsewhere = (await self.workforce()).images
        await self._taker.beat()

        # procrastinate does not retry a dead worker's jobs by itself. Every process tries, and one wins.
        if stalled := await self._app.job_manager.get_stalled_jobs(seconds_since_heartbeat=jobs.SILENT_SECONDS):
            await jobs.replace(self._store.database, [job.id for job in stalled])
        for token, tries in await self._store.take_over_callbacks(ABANDONED_SECONDS):
            self._callbacks.owe(token, tries)
