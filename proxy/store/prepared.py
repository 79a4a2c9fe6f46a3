"""The statements that every submission needs, run on the driver's own cursor.

SQLAlchemy still writes their SQL. Its work around each execution took more CPU than the database did.
"""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Dialect


class Prepared:
    """Values go to the driver as they are, so they must be of plain types."""

    def __init__(self, statement: sa.Insert | sa.Update, dialect: Dialect, *columns: str) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=columns)
        self._sql = compiled.string
        self._constants = compiled.params

    def run(self, connection: Connection, values: Mapping[str, object]) -> Any:
        """Returns the cursor."""
        cursor = connection.connection.cursor()
        failure = connection.dialect.loaded_dbapi.Error
        try:
            cursor.execute(self._sql, {**self._constants, **values})
        except failure as error:
            raise sa.exc.DBAPIError(None, None, error) from error
        return cursor
