"""All that serves one limit class."""

import secrets
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from contracts.errors import SetupError
from contracts.jobs import Job
from proxy.concurrency.processes import Processes
from proxy.engine.engine import Engine
from proxy.engine.probes import probe_limits
from proxy.grading.session import Bench
from proxy.jobs.callbacks import Callbacks
from proxy.jobs.drain import Drain
from proxy.jobs.execution import Execution
from proxy.jobs.kinds import Kind
from proxy.jobs.queue import Queue
from proxy.jobs.scheduler import Scheduler, Share
from proxy.jobs.watchers import Watchers
from proxy.judge0.job import Submissions
from proxy.languages.catalogue import Catalogue
from proxy.languages.loader import Toolchains, load_toolchains
from proxy.problems.job import Grader
from proxy.problems.library import Library
from proxy.sandbox.docker import connect
from proxy.sandbox.images.builder import Progress
from proxy.service import former_classes, former_store, retention
from proxy.service.metrics import Metrics
from proxy.service.sandboxing import open_engines
from proxy.settings import Settings
from proxy.settings.classes import Classes
from proxy.store import blobs, data_dir, gradings
from proxy.store.database import FILE_NAME, Database
from proxy.store.files import FileStore
from proxy.store.gradings import GradingStore
from proxy.store.health import StoreHealth, searching_for_damage
from proxy.store.jobs import JobStore
from proxy.store.revisions import RevisionStore
from proxy.store.submissions import KIND, SubmissionStore
from proxy.store.workspaces import Workspaces


class Service:
    def __init__(self, name: str, settings: Settings, engine: Engine, toolchains: Toolchains, database: Database):
        self.name = name
        self.settings = settings
        self.engine = engine
        self.catalogue = Catalogue(toolchains.languages, engine.pool.images)
        self.drain = Drain()
        self.scheduler = Scheduler(settings)
        self.metrics = Metrics(name, self.scheduler)
        self.files = FileStore(database, name, settings.faber)
        self.submissions = SubmissionStore(database, name)
        self.workspaces = Workspaces(database, name, settings.store.kept_workspaces_max_bytes)
        self.store_health = StoreHealth(database)
        self.processes = Processes(settings.faber.max_concurrency)
        self.bench = Bench(
            settings, self.catalogue, self.processes, partial(blobs.read_pieces, database, patiently=True)
        )
        self.judge = Submissions(self.catalogue, settings, self.submissions, self.workspaces)
        self.revisions = RevisionStore(database, name)
        self.library = Library(database)
        self.gradings = GradingStore(database, name)
        self.watchers = Watchers()
        self.grader = Grader(self.bench, self.library, self.gradings, self.watchers)
        self._open_queue(database, {KIND: self.judge, gradings.KIND: self.grader})

    def _open_queue(self, database: Database, kinds: Mapping[str, Kind]) -> None:
        server, store = self.settings.server, JobStore(database, self.name)
        queue_of: Callable[..., Queue] = Queue
        if database.is_shared:
            from proxy.jobs.shared_queue import SharedQueue  # here, to spare a server on SQLite psycopg's memory
            from proxy.store.shared_jobs import SharedJobStore

            store = SharedJobStore(database, self.name, server.database_url)
            queue_of = partial(SharedQueue, catalogue=self.catalogue, drain_seconds=server.shutdown_timeout_ms / 1000)
        self.callbacks = Callbacks(store, kinds, self.settings.judge0)
        share, count = self.scheduler.stored, self.metrics.count_submission
        self.queue = queue_of(store, share, self.watchers, kinds, self.callbacks, self._execution_of, count)

    def _execution_of(self, job: Job, share: Share) -> Execution:
        return Execution(job, share, self.scheduler, self.engine, self.metrics.jobs)

    @asynccontextmanager
    async def executing(self, job: Job) -> AsyncIterator[Execution]:
        """For a job that ends with its request."""
        async with self.drain.work():
            with self._execution_of(job, self.scheduler.in_request) as execution:
                yield execution

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Does the work that no request is waiting on, beginning with what the last server left."""
        expire = partial(retention.expire, self.submissions.database, self.name, self.settings)
        trimming = retention.running(self.workspaces.trim_when_due)
        async with self.processes, self.callbacks, self.queue, retention.sweeping(expire, self.settings), trimming:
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
        if database.is_shared:
            await former_store.warn_of_work_in(directory, database)
        else:
            await stack.enter_async_context(searching_for_damage(database, directory / FILE_NAME))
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
