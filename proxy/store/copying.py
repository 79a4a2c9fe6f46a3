"""Copying one store into another, whole or not at all."""

from collections.abc import Callable

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql import insert

from proxy.store.schema import files, jobs, work

ROWS_AT_ONCE = 500
BYTES_AT_ONCE = 16 * 2**20


def copy(source: Connection, target: Connection, progress: Callable[[str], None]) -> dict[str, int]:
    """Returns how many rows each table gained. Those that the target has already are left as they are."""
    added = {}
    for table in (files, work, jobs):
        # On SQLite jobs have no turns, so they get them in the order that they came.
        columns = [
            jobs.c.id.label("turn") if each is jobs.c.turn else each for each in table.c if each is not jobs.c.id
        ]
        query = sa.select(*columns).order_by(sa.literal_column("rowid"))
        rows: list[dict[str, object]] = []
        added[table.name] = size = 0
        found = source.execute(query).mappings()
        while (row := found.fetchone()) or rows:
            if row:
                rows.append(dict(row))
                size += sum(len(value) for value in row.values() if isinstance(value, bytes))
            if not row or len(rows) == ROWS_AT_ONCE or size > BYTES_AT_ONCE:
                added[table.name] += len(
                    target.execute(insert(table).on_conflict_do_nothing().returning(*table.primary_key), rows).all()
                )
                progress(f"{table.name}: {added[table.name]:,}")
                rows, size = [], 0
    return added
