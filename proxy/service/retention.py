"""Deleting submissions that finished more than RETENTION_DAYS ago, expired uploads, and what else is no longer kept."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

from contracts.errors import StoreUnavailableError
from proxy.settings import Settings
from proxy.store import blobs
from proxy.store.database import Database
from proxy.store.files import FileStore
from proxy.store.gradings import GradingStore
from proxy.store.revisions import RevisionStore
from proxy.store.submissions import DAY_SECONDS, SubmissionStore
from proxy.store.workspaces import Workspaces

LONGEST_PAUSE_SECONDS = 3600


async def expire(database: Database, limit_class: str, settings: Settings) -> None:
    if days := settings.judge0.retention_days:
        await SubmissionStore(database, limit_class).expire(days)
        await GradingStore(database, limit_class).expire(days * DAY_SECONDS)
    await RevisionStore(database, limit_class).drop_unused()
    await FileStore(database, limit_class, settings.faber).expire()
    await Workspaces(database, limit_class, settings.store.kept_workspaces_max_bytes).trim()
    await blobs.free(database)


@asynccontextmanager
async def running(duty: Callable[[], Coroutine[None, None, None]]) -> AsyncIterator[None]:
    task = asyncio.create_task(duty())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def sweeping(sweep: Callable[[], Awaitable[None]], settings: Settings) -> AbstractAsyncContextManager[None]:
    """Sweeps at once, and then ten times within the life of what is kept most briefly."""
    life_seconds = min(
        settings.judge0.retention_days * DAY_SECONDS or float("inf"), settings.faber.faber_store_ttl_secs
    )

    async def for_ever() -> None:
        while True:
            with suppress(StoreUnavailableError):
                await sweep()
            await asyncio.sleep(min(LONGEST_PAUSE_SECONDS, max(1, life_seconds / 10)))

    return running(for_ever)
