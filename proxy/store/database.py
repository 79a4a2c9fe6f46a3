"""The database: one thread writes, and commits together whatever has come while it was busy."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import alembic.util
import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import SetupError, StoreUnavailableError
from proxy.store import stale_log
from proxy.store.engines import Place, engine_of
from proxy.store.faults import Faults, explained
from proxy.store.room import Room
from proxy.store.upgrading import upgrade

T = TypeVar("T")
Work = Callable[[Connection], T]

FILE_NAME = "judgeport.db"
FILE_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
SHARED_SIZE = "SELECT pg_database_size(current_database())"
READERS = 2
LOOP_TURNS_BEFORE_COMMIT = 3
"""Enough for a new submission to be claimed and sent to its sandbox."""
SHARING_SECONDS = 0.004
ROOM_SECONDS = 0.1
"""How often a writer looks at the room on its disk."""
FAILURES = (sa.exc.DBAPIError, sqlite3.Error, OSError)


def _limit_size(connection: Connection, size_bytes: int) -> None:
    """SQLite takes a limit below its file's size as that size."""
    (page_bytes,) = connection.connection.execute("PRAGMA page_size").fetchone()
    connection.connection.execute(f"PRAGMA max_page_count = {min(max(size_bytes // page_bytes, 1), 2**30)}")


class Database:
    def __init__(self, place: Place) -> None:
        self.is_shared = isinstance(place, str)
        self.faults = Faults()
        self.write_failed = False
        """It stays set until someone has shown that writes work."""
        self._file = place if isinstance(place, Path) else None
        self._name = str(self._file or "the database at DATABASE_URL")
        self._most_bytes: int | None = None
        self._room_seen_until = 0.0
        self._reading, self._writing = engine_of(place), engine_of(place, is_writer=True)
        self.dialect = self._writing.dialect
        self._connection: Connection | None = None
        self._glancing: Connection | None = None
        self._writer = ThreadPoolExecutor(1, "writer")
        self._readers = ThreadPoolExecutor(READERS, "reader")
        self._scanner = ThreadPoolExecutor(1, "scanner")
        self._pending: list[tuple[Work[Any], asyncio.Future[Any]]] = []
        self._flusher: asyncio.Task[None] | None = None

    async def __aenter__(self) -> "Database":
        await asyncio.get_running_loop().run_in_executor(self._writer, self._open)
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, _: object) -> None:
        self._start_flushing()
        if self._flusher:
            await self._flusher
        self._writer.shutdown()
        self._readers.shutdown()
        self._scanner.shutdown()
        for kept in filter(None, (self._glancing, self._connection)):
            kept.close()
        self._reading.dispose()
        self._writing.dispose()
        if self._file and self.is_cramped:  # the log's room is held for the next start
            with suppress(sqlite3.Error), closing(sqlite3.connect(self._file, timeout=0)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self._room.hold_spare()
        if isinstance(error, StoreUnavailableError) and error.__cause__:  # it ends a command, so the operator reads it
            raise SetupError(f"Cannot use {self._name}: {explained(error.__cause__)}") from error

    def _open(self) -> None:
        try:
            if self._file:
                self._room = Room(self._file)
                self._most_bytes = self._room.settle()
                stale_log.set_aside(self._file)
            with self._writing.begin() as connection:
                upgrade(connection)
        except FAILURES as error:
            self.faults.unavailable(error)
            raise SetupError(f"Cannot open {self._name}: {explained(error)}") from error
        except alembic.util.CommandError as error:
            raise SetupError(f"Cannot open {self._name}: it was written by a newer judgeport ({error})") from error
        if self.is_cramped:
            self.faults.note("disk_full", f"{self._name} has no room to grow")
        elif self._file:
            with suppress(sqlite3.Error):  # a store that cannot be written to can still be read
                stale_log.mark(self._file)

    @property
    def is_cramped(self) -> bool:
        """An SQLite file that may not grow still has the room of what was deleted."""
        return self._most_bytes == 0

    def connect(self) -> Connection:
        """For reading."""
        return self._reading.connect()

    async def read(self, work: Work[T]) -> T:
        return await self._read_in(self._readers, work)

    def glance(self, work: Work[T]) -> T | None:
        """Reads on the event loop, for a few small rows that SQLite has just written, and so has in memory. The trip to
        a thread costs several times as much. None if `read` has to do it, which also reports any fault."""
        with suppress(*FAILURES):
            if self._file and not self._glancing:
                self._glancing = self._reading.connect()
                self._glancing.connection.execute("PRAGMA busy_timeout=0")
            return work(self._glancing) if self._glancing else None
        return None

    async def scan(self, work: Work[T]) -> T:
        """For a read of a whole table, which must not hold up those by token."""
        return await self._read_in(self._scanner, work)

    async def _read_in(self, threads: ThreadPoolExecutor, work: Work[T]) -> T:
        def run() -> T:
            with self.connect() as connection:
                return work(connection)

        try:
            return await asyncio.get_running_loop().run_in_executor(threads, run)
        except FAILURES as error:
            raise self.faults.unavailable(error) from error

    async def size_bytes(self) -> int:
        size = sa.text(SHARED_SIZE if self.is_shared else FILE_SIZE)
        return await self.read(lambda connection: int(connection.scalar(size)))

    def write(self, work: Work[T], soon: bool = True) -> asyncio.Future[T]:
        """Done when the work is on disk. Writes are made in order, whether or not they are awaited. One that is not
        needed `soon` waits a moment for another, to share its commit."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._pending.append((work, future))
        if soon:
            self._start_flushing()
        elif len(self._pending) == 1 and not self._flusher:
            asyncio.get_running_loop().call_later(SHARING_SECONDS, self._start_flushing)
        return future

    def _start_flushing(self) -> None:
        if self._pending and not self._flusher:
            self._flusher = asyncio.create_task(self._flush())

    def free(self, work: Work[T]) -> asyncio.Future[T]:
        """For a write that deletes, which may use the room that is kept from other writes."""

        def unlimited(connection: Connection) -> T:
            _limit_size(connection, 2**62)
            result = work(connection)
            _limit_size(connection, self._most_bytes or 0)
            return result

        return self.write(unlimited if self._file else work)

    async def _flush(self) -> None:
        while self._pending:
            for _ in range(LOOP_TURNS_BEFORE_COMMIT):
                await asyncio.sleep(0)
            group, self._pending = self._pending, []
            works = [work for work, _ in group]
            results = await asyncio.get_running_loop().run_in_executor(self._writer, self._commit, works)
            for (_, future), result in zip(group, results, strict=True):
                if not future.cancelled():
                    (future.set_exception if isinstance(result, Exception) else future.set_result)(result)
        self._flusher = None

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        """SQLite's connection is kept. PostgreSQL's goes back to the pool, which tries it before each use."""
        if not self._file:
            with self._writing.begin() as connection:
                yield connection
            return
        try:
            if time.monotonic() >= self._room_seen_until or not self._connection:
                self._room_seen_until = time.monotonic() + ROOM_SECONDS
                self._most_bytes = self._room.settle()
                self._connection = self._connection or self._writing.connect()
                _limit_size(self._connection, self._most_bytes)
            if self.is_cramped:  # so that the log begins again, and needs no more room
                with suppress(sqlite3.Error):
                    self._connection.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            with self._connection.begin():
                yield self._connection
        except Exception:  # a commit that failed may have left its transaction open
            if self._connection:
                self._connection.invalidate()
                self._connection.close()
            self._connection = None
            raise

    def _commit(self, works: list[Work[Any]], again: bool = True) -> list[Any]:
        """A result or an exception for each work. One that fails takes no other with it. On SQLite it is tried
        again, after a new look at the disk, and so it is on PostgreSQL after a deadlock."""
        try:
            with self._transaction() as connection:
                return [work(connection) for work in works]
        except Exception as error:
            lost_a_deadlock = getattr(getattr(error, "orig", None), "sqlstate", None) == "40P01"
            if len(works) > 1 or (again and (self._file or lost_a_deadlock)):
                return [self._commit([work], again=False)[0] for work in works]
            if not isinstance(error, FAILURES):
                return [error]
            self.write_failed = True
            return [self.faults.unavailable(error)]
