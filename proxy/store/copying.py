"""Copying every table of one store into another, of either kind, a few megabytes at a time."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql import insert

from proxy.store.database import FAILURES, FILE_NAME
from proxy.store.engines import sqlite_engine, transaction_on
from proxy.store.schema import blobs, jobs, metadata, pieces

Progress = Callable[[str], None]
Rows = list[dict[str, object]]

ROWS_AT_ONCE = 500
BYTES_AT_ONCE = 8 * 2**20
COPIED_NAME = "copied"
"""A file beside a store, whose time is that of the store's last copy into PostgreSQL."""


def _rows(source: Connection, query: sa.Select[*tuple[Any, ...]]) -> Iterator[Sequence[object]]:
    """One at a time, as each may be large. SQLAlchemy's own way on PostgreSQL would make a round trip for each."""
    if source.dialect.name == "postgresql":
        yield from source.connection.cursor().stream(str(query.compile(source)), binary=True)
    else:
        yield from source.execute(query)


def _batches(source: Connection, query: sa.Select[*tuple[Any, ...]]) -> Generator[Rows, None, None]:
    names, batch, size = query.selected_columns.keys(), Rows(), 0
    for values in _rows(source, query):
        batch.append(dict(zip(names, values, strict=True)))
        size += sum(len(value) for value in values if isinstance(value, bytes | str))
        if len(batch) == ROWS_AT_ONCE or size > BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def copy(source: Connection, target: Connection, progress: Progress) -> None:
    """Into empty tables, exactly."""
    for table in metadata.sorted_tables:
        count = 0
        with closing(_batches(source, table.select())) as batches:
            for batch in batches:
                target.execute(table.insert(), batch)
                progress(f"{table.name}: {(count := count + len(batch)):,}")
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))


def merge(source: Connection, target: Connection, progress: Progress) -> dict[str, int]:
    """From SQLite into PostgreSQL, beside what that has. Rows get new serial numbers, in the order of their old ones.
    Returns how many rows each table gained."""
    added = {}
    for table in metadata.sorted_tables:
        # On SQLite jobs have no turns, so they get them in the order that they came.
        columns = (jobs.c.id.label("turn") if each is jobs.c.turn else each for each in table.c)
        query = sa.select(*(each for each in columns if each is not table.autoincrement_column))
        adding = insert(table).on_conflict_do_nothing().returning(*table.primary_key)
        added[table.name] = 0
        for batch in _batches(source, query.order_by(sa.literal_column("rowid"))):
            added[table.name] += len(target.execute(adding, batch).all())
            progress(f"{table.name}: {added[table.name]:,}")
    # Those of a blob that the target had already.
    target.execute(pieces.delete().where(~sa.exists().where(blobs.c.id == pieces.c.blob)))
    return added


def _owed_in(directory: Path) -> Sequence[str]:
    """The store may be of any revision, and is left as it is."""
    try:
        copied = directory / COPIED_NAME
        since = copied.stat().st_mtime if copied.exists() else 0
        with transaction_on(sqlite_engine(directory / FILE_NAME, mode="ro")) as connection:
            table = jobs.name if sa.inspect(connection).has_table(jobs.name) else "submissions"
            tokens = f"SELECT token FROM {table} WHERE created_at > :since AND"
            query = sa.text(f"{tokens} finished_at IS NULL UNION ALL {tokens} callback_due_at IS NOT NULL")
            return connection.scalars(query, {"since": since}).all()
    except FAILURES:  # there is none, or it is not this user's to read
        return []


def count_left_behind(directory: Path, target: Connection) -> int:
    """The jobs of the directory's store that have yet to run or to be called back, and that were never copied."""
    if not (tokens := _owed_in(directory)):
        return 0
    there = sa.select(sa.func.count()).where(jobs.c.token == sa.any_(sa.bindparam("tokens")))
    return len(tokens) - target.execute(there, {"tokens": list(tokens)}).scalar_one()
