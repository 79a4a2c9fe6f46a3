"""All that serves one limit class."""

import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from contracts.errors import SetupError
from proxy.concurrency.processes import Processes
from proxy.engine.engine import Engine
from proxy.engine.probes import probe_limits
from proxy.engine.slots import Slots
from proxy.jobs.callbacks import Callbacks
from proxy.jobs.queue import Queue
from proxy.jobs.retry import Programs
from proxy.jobs.worker import Worker
from proxy.judge0.job import Judge
from proxy.languages.catalogue import Catalogue
from proxy.languages.loader import Toolchains, load_toolchains
from proxy.sandbox.docker import connect
from proxy.sandbox.images.builder import Progress
from proxy.service import former_classes, retention
from proxy.service.drain import Drain
from proxy.service.metrics import Metrics
from proxy.service.sandboxing import open_engines
from proxy.settings import Settings
from proxy.settings.classes import Classes
from proxy.store import data_dir
from proxy.store.database import FILE_NAME, Database
from proxy.store.files import FileStore
from proxy.store.submissions import SubmissionStore

if TYPE_CHECKING:
    from proxy.jobs.shared_queue import SharedQueue


class Service:
    def __init__(self, name: str, settings: Settings, engine: Engine, toolchains: Toolchains, database: Database):
        self.name = name
        self.settings = settings
        self.engine = engine
        self.catalogue = Catalogue(toolchains.languages, engine.pool.images)
        self.drain = Drain()
        self.slots = Slots(settings.faber.max_concurrency)
        self.metrics = Metrics(self.slots)
        self.files = FileStore(database, name, settings.faber)
        self.submissions = SubmissionStore(database, name)
        self.programs = Programs(engine, self.metrics.count)
        self.processes = Processes(settings.faber.max_concurrency)
        self.judge = Judge(self.programs, self.catalogue, settings)
        self.callbacks = Callbacks(self.submissions, settings.judge0)
        self.queue = self._queue(Worker(self.submissions, self.judge, self.metrics.count_submission))
        self.metrics.gauge("judgeport_queue_size", "Submissions that wait").set_function(lambda: self.queue.size)
        self.metrics.gauge("judgeport_queue_working", "Submissions that run").set_function(lambda: self.queue.working)

    def _queue(self, worker: Worker) -> "Queue | SharedQueue":
        if not self.submissions.database.is_shared:
            judge0 = self.settings.judge0
            return Queue(self.submissions, worker, self.callbacks, judge0.count, judge0.max_queue_size)
        from proxy.jobs.shared_queue import SharedQueue  # here, to spare a server on SQLite its memory

        return SharedQueue(self.submissions, worker, self.callbacks, self.catalogue, self.settings)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Does the work that no request is waiting on, beginning with what the last server left."""
        expire = partial(retention.expire, self.submissions.database, self.name, self.settings)
        async with self.processes, self.callbacks, self.queue, retention.sweeping(expire, self.settings):
            yield


@asynccontextmanager
async def open_services(
    classes: Classes, directory: Path, progress: Progress, only: Collection[str] = ()
) -> AsyncIterator[list[Service]]:
    """One for each class, in order. With a DATABASE_URL the directory is not used. A process that works
    for only some classes leaves the rest of the store alone."""
    server = next(iter(classes.values())).server
    toolchains = load_toolchains(server.languages_dir)
    async with AsyncExitStack() as stack:
        owner = secrets.token_hex(8) if server.database_url else stack.enter_context(data_dir.own(directory))
        database = await stack.enter_async_context(Database(server.database_url or directory / FILE_NAME))
        if only:
            classes = {name: classes[name] for name in only}
        else:
            await stack.enter_async_context(former_classes.minding(database, classes, directory))
        docker = await stack.enter_async_context(connect())
        opening = open_engines(docker, [*classes.values()], toolchains, owner, progress)
        engines = await stack.enter_async_context(opening)
        for engine in engines.values():
            if broken := [finding for finding in await probe_limits(engine) if not finding.enforced]:
                raise SetupError("\n".join(["This engine cannot enforce every limit.", *map(str, broken)]))
        services = [
            Service(name, each, engines[each.isolation], toolchains, database) for name, each in classes.items()
        ]
        for service in services:
            await stack.enter_async_context(service.working())
        yield services
