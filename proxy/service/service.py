"""All that serves one limit class."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from contracts.errors import SetupError
from proxy.engine.engine import Engine
from proxy.engine.probes import probe_limits
from proxy.engine.slots import Slots
from proxy.sandbox.builder import Progress
from proxy.sandbox.docker import connect
from proxy.service.drain import Drain
from proxy.service.metrics import Metrics
from proxy.service.sandboxing import open_engine
from proxy.settings import Settings
from proxy.store import data_dir
from proxy.store.database import Database
from proxy.store.files import FileStore

DEFAULT_CLASS = "default"


class Service:
    def __init__(self, settings: Settings, engine: Engine, database: Database) -> None:
        self.settings = settings
        self.engine = engine
        self.drain = Drain()
        self.slots = Slots(settings.faber.max_concurrency)
        self.files = FileStore(database, DEFAULT_CLASS, settings.faber)
        self.metrics = Metrics(self.slots, engine.cache)


@asynccontextmanager
async def open_service(settings: Settings, directory: Path, progress: Progress) -> AsyncIterator[Service]:
    async with AsyncExitStack() as stack:
        owner = stack.enter_context(data_dir.own(directory))
        database = await stack.enter_async_context(Database(directory / "judgeport.db"))
        docker = await stack.enter_async_context(connect())
        engine = await stack.enter_async_context(open_engine(docker, settings, owner, progress))
        if broken := [finding for finding in await probe_limits(engine) if not finding.enforced]:
            raise SetupError("\n".join(["This engine cannot enforce every limit.", *map(str, broken)]))
        yield Service(settings, engine, database)
