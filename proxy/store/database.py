"""The database: one thread writes, and commits together whatever has come while it was busy."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import alembic.util
import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import SetupError, StoreUnavailableError
from proxy.store.upgrading import upgrade

T = TypeVar("T")
Work = Callable[[Connection], T]

FILE_NAME = "judgeport.db"
FILE_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
SHARED_SIZE = "SELECT pg_database_size(current_database())"
READERS = 2
LOOP_TURNS_BEFORE_COMMIT = 3
"""Enough for a new submission to be claimed and sent to its sandbox."""
PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "journal_size_limit=67108864")


def _sqlite_engine(path: Path) -> sa.Engine:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), hide_parameters=True, paramstyle="named")

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # the driver would leave reads and DDL outside transactions
        for pragma in PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.connection.execute("BEGIN")

    return engine


def _postgresql_engine(url: str) -> sa.Engine:
    """libpq reads the URL. A connection is tried before use, to outlive a restart."""
    import psycopg  # here, to spare a server on SQLite its memory

    return sa.create_engine(
        "postgresql+psycopg://",
        creator=partial(psycopg.connect, url, connect_timeout=5),
        pool_pre_ping=True,
        hide_parameters=True,
    )


def _unavailable(error: sa.exc.DBAPIError) -> StoreUnavailableError:
    return StoreUnavailableError(f"The database failed: {error.orig}")


class Database:
    def __init__(self, place: Path | str) -> None:
        """An SQLite file's path, or a PostgreSQL URL."""
        self.is_shared = isinstance(place, str)
        self._name = "the database at DATABASE_URL" if self.is_shared else str(place)
        open_engine = partial(_postgresql_engine, place) if isinstance(place, str) else partial(_sqlite_engine, place)
        self._reading, self._writing = open_engine(), open_engine()
        self.dialect = self._writing.dialect
        self._connection: Connection | None = None
        self._writer = ThreadPoolExecutor(1, "writer")
        self._readers = ThreadPoolExecutor(READERS, "reader")
        self._scanner = ThreadPoolExecutor(1, "scanner")
        self._pending: list[tuple[Work[Any], asyncio.Future[Any]]] = []
        self._flusher: asyncio.Task[None] | None = None

    async def __aenter__(self) -> "Database":
        await asyncio.get_running_loop().run_in_executor(self._writer, self._migrate)
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._flusher:
            await self._flusher
        self._writer.shutdown()
        self._readers.shutdown()
        self._scanner.shutdown()
        if self._connection:
            self._connection.close()
        self._reading.dispose()
        self._writing.dispose()

    def _migrate(self) -> None:
        try:
            with self._writing.begin() as connection:
                upgrade(connection)
        except sa.exc.DBAPIError as error:
            raise SetupError(f"Cannot open {self._name}: {error.orig}") from error
        except alembic.util.CommandError as error:
            raise SetupError(f"Cannot open {self._name}: it was written by a newer judgeport ({error})") from error

    def connect(self) -> Connection:
        """For reading."""
        return self._reading.connect()

    async def read(self, work: Work[T]) -> T:
        return await self._read_in(self._readers, work)

    async def scan(self, work: Work[T]) -> T:
        """For a read of a whole table, which must not hold up those by token."""
        return await self._read_in(self._scanner, work)

    async def _read_in(self, threads: ThreadPoolExecutor, work: Work[T]) -> T:
        def run() -> T:
            with self.connect() as connection:
                return work(connection)

        try:
            return await asyncio.get_running_loop().run_in_executor(threads, run)
        except sa.exc.DBAPIError as error:
            raise _unavailable(error) from error

    async def size_bytes(self) -> int:
        size = sa.text(SHARED_SIZE if self.is_shared else FILE_SIZE)
        return await self.read(lambda connection: int(connection.scalar(size)))

    def write(self, work: Work[T]) -> asyncio.Future[T]:
        """Done when the work is on disk. Writes are made in order, whether or not they are awaited."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._pending.append((work, future))
        if not self._flusher:
            self._flusher = asyncio.create_task(self._flush())
        return future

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
        if self.is_shared:
            with self._writing.begin() as connection:
                yield connection
        else:
            self._connection = self._connection or self._writing.connect()
            try:
                with self._connection.begin():
                    yield self._connection
            except Exception:  # a commit that failed may have left its transaction open
                self._connection.invalidate()
                self._connection.close()
                self._connection = None
                raise

    def _commit(self, works: list[Work[Any]]) -> list[Any]:
        """A result or an exception for each work. One that fails takes no other with it."""
        try:
            with self._transaction() as connection:
                return [work(connection) for work in works]
        except Exception as error:
            if len(works) > 1:
                return [self._commit([work])[0] for work in works]
            return [_unavailable(error) if isinstance(error, sa.exc.DBAPIError) else error]
