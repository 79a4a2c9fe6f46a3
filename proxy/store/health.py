"""Whether the store is whole, and can take work."""

import asyncio
import random
import secrets
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import StoreUnavailableError
from contracts.plan import MIB
from proxy.store.database import Database
from proxy.store.schema import jobs, pieces

TRIAL_BYTES = MIB
TRIAL_SECONDS = 1
SILENT_SECONDS = 3


def _look(connection: Connection) -> None:
    connection.execute(sa.select(jobs.c.id).limit(1)).all()


def _write_and_delete(connection: Connection) -> None:
    name = secrets.token_hex(16)
    connection.execute(pieces.insert(), {"blob": name, "number": 0, "content": random.randbytes(TRIAL_BYTES)})
    connection.execute(pieces.delete().where(pieces.c.blob == name))


class StoreHealth:
    """Callers share one check at a time. It writes only while writes are in doubt, and then once a second at most."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._check: asyncio.Task[bool] | None = None
        self._next_trial = 0.0
        self._passed_trial = False

    async def is_good(self) -> bool:
        if not self._check or self._check.done():
            self._check = asyncio.create_task(self._can_write())
        done, _ = await asyncio.wait([check := self._check], timeout=SILENT_SECONDS)
        if not done:
            self._database.faults.note("store_failed", f"The database has not answered for {SILENT_SECONDS} seconds")
        return bool(done) and check.result() and not self._database.faults.damaged

    async def _can_write(self) -> bool:
        database = self._database
        with suppress(StoreUnavailableError):
            await database.write(_look)
            if not (database.write_failed or database.is_cramped):
                return True
            if time.monotonic() >= self._next_trial:
                self._next_trial, self._passed_trial = time.monotonic() + TRIAL_SECONDS, False
                await database.write(_write_and_delete)
                self._passed_trial, database.write_failed = True, False
            return self._passed_trial
        return False


@asynccontextmanager
async def searching_for_damage(database: Database, store: Path) -> AsyncIterator[None]:
    """Reads all of an SQLite file, once, beside the server's work."""
    stopping = False

    def search() -> None:
        try:
            with closing(sqlite3.connect(store)) as connection:
                connection.set_progress_handler(lambda: stopping, 10_000)
                if (finding := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    database.faults.note("store_damaged", finding)
        except sqlite3.Error as error:
            if not stopping:
                database.faults.unavailable(error)

    searching = asyncio.create_task(asyncio.to_thread(search))
    try:
        yield
    finally:
        stopping = True
        await searching
