"""Deleting submissions that finished more than RETENTION_DAYS ago."""

import asyncio
from contextlib import suppress

from contracts.errors import StoreUnavailableError
from proxy.store.submissions import DAY_SECONDS, SubmissionStore


async def expire_for_ever(store: SubmissionStore, days: float) -> None:
    while days:
        with suppress(StoreUnavailableError):
            await store.expire(days)
        await asyncio.sleep(min(3600, max(1, days * DAY_SECONDS / 10)))
