"""All that serves one limit class."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from contracts.errors import SetupError
from proxy.engine.engine import Engine
from proxy.engine.probes import probe_limits
from proxy.engine.slots import Slots
from proxy.languages.catalogue import Catalogue
from proxy.languages.loader import load_toolchains
from proxy.programs import Programs
from proxy.sandbox.builder import Progress
from proxy.sandbox.docker import connect
from proxy.service.drain import Drain
from proxy.service.metrics import Metrics
from proxy.service.sandboxing import open_engine
from proxy.settings import Settings
from proxy.store import data_dir
from proxy.store.database import Database
from proxy.store.files import FileStore
from proxy.store.submissions import SubmissionStore
from proxy.submissions.callbacks import Callbacks
from proxy.submissions.judge import Judge
from proxy.submissions.queue import Queue
from proxy.submissions.retention import expire_for_ever
from proxy.submissions.worker import Worker

DEFAULT_CLASS = "default"


class Service:
    def __init__(self, settings: Settings, engine: Engine, catalogue: Catalogue, database: Database) -> None:
        self.settings = settings
        self.engine = engine
        self.catalogue = catalogue
        self.drain = Drain()
        self.slots = Slots(settings.faber.max_concurrency)
        self.metrics = Metrics(self.slots, engine.cache)
        self.files = FileStore(database, DEFAULT_CLASS, settings.faber)
        self.submissions = SubmissionStore(database, DEFAULT_CLASS)
        self.programs = Programs(engine, self.metrics.count)
        self.judge = Judge(engine, catalogue, settings, self.metrics.count)
        self.callbacks = Callbacks(self.submissions, settings.judge0)
        worker = Worker(self.submissions, self.judge)
        self.queue = Queue(
            self.submissions, worker, self.callbacks, settings.judge0.count, settings.judge0.max_queue_size
        )
        self.metrics.gauge("judgeport_queue_size", "Submissions that wait").set_function(lambda: self.queue.size)
        self.metrics.gauge("judgeport_queue_working", "Submissions that run").set_function(lambda: self.queue.working)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Does the work that no request is waiting on, beginning with what the last server left."""
        async with self.callbacks, self.queue:
            await self.callbacks.resume()
            expiry = asyncio.create_task(expire_for_ever(self.submissions, self.settings.judge0.retention_days))
            try:
                yield
            finally:
                expiry.cancel()
                await asyncio.wait([expiry])


@asynccontextmanager
async def open_service(settings: Settings, directory: Path, progress: Progress) -> AsyncIterator[Service]:
    toolchains = load_toolchains(settings.server.languages_dir)
    async with AsyncExitStack() as stack:
        owner = stack.enter_context(data_dir.own(directory))
        database = await stack.enter_async_context(Database(directory / "judgeport.db"))
        docker = await stack.enter_async_context(connect())
        engine = await stack.enter_async_context(open_engine(docker, settings, toolchains, owner, progress))
        if broken := [finding for finding in await probe_limits(engine) if not finding.enforced]:
            raise SetupError("\n".join(["This engine cannot enforce every limit.", *map(str, broken)]))
        service = Service(settings, engine, Catalogue(toolchains.languages, engine.pool.images), database)
        await stack.enter_async_context(service.working())
        yield service
