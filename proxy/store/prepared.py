"""The statements that every submission needs, run on the driver's own cursor.

SQLAlchemy still writes their SQL. Its work around each execution took more CPU than the database did.
"""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Dialect


class Prepared:
    """Values go to the driver as they are, so they must be of plain types."""

    def __init__(
        self, statement: sa.Insert | sa.Update | sa.Select[*tuple[Any, ...]], dialect: Dialect, *columns: str
    ) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=columns)
        self._sql = compiled.string
        self._constants = compiled.params

    def run(self, connection: Connection, *rows: Mapping[str, object]) -> int:
        """Returns how many rows it changed."""
        try:
            cursor = connection.connection.cursor()
            cursor.executemany(self._sql, [{**self._constants, **row} for row in rows])
        except connection.dialect.loaded_dbapi.Error as error:
            raise sa.exc.DBAPIError(None, None, error) from error
        return int(cursor.rowcount)

    def rows(self, connection: Connection, *lookups: Mapping[str, object]) -> list[tuple[Any, ...]]:
        """Raises the driver's own errors."""
        cursor = connection.connection.cursor()
        return [row for each in lookups for row in cursor.execute(self._sql, {**self._constants, **each})]
