"""Connections to either kind of database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

Place = Path | str
"""An SQLite file's path, or a PostgreSQL URL."""
# Some builds of SQLite overwrite all that is deleted, so that deleting takes as much time and room as writing.
PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "journal_size_limit=67108864", "secure_delete=FAST")


def sqlite_engine(path: Path, *pragmas: str, **parameters: str) -> sa.Engine:
    url = sa.URL.create("sqlite", database=path.absolute().as_uri(), query={"uri": "true", **parameters})
    engine = sa.create_engine(url, hide_parameters=True, paramstyle="named")

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # the driver would leave reads and DDL outside transactions
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.connection.execute("BEGIN")

    return engine


def postgresql_engine(url: str, is_writer: bool = False) -> sa.Engine:
    from proxy.store import postgresql  # here, to spare a server on SQLite psycopg's memory

    return postgresql.engine(url, is_writer)


def engine_of(place: Place, is_writer: bool = False) -> sa.Engine:
    return postgresql_engine(place, is_writer) if isinstance(place, str) else sqlite_engine(place, *PRAGMAS)


@contextmanager
def transaction_on(engine: sa.Engine) -> Iterator[Connection]:
    """For an engine that is used once."""
    try:
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()
