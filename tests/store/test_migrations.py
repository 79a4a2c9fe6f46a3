import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from contracts.errors import SetupError
from proxy.store.database import Database
from proxy.store.schema import metadata


def differences(connection):
    context = MigrationContext.configure(connection, opts={"compare_server_default": True})
    return compare_metadata(context, metadata)


def primary_keys(connection):
    """Alembic does not compare these."""
    return {name: sa.inspect(connection).get_pk_constraint(name)["constrained_columns"] for name in metadata.tables}


async def test_the_migrations_produce_exactly_the_schema(tmp_path):
    async with Database(tmp_path / "db") as database:
        assert await database.read(differences) == []
        expected = {name: table.primary_key.columns.keys() for name, table in metadata.tables.items()}
        assert await database.read(primary_keys) == expected


async def test_a_database_from_a_newer_version_is_refused(tmp_path):
    async with Database(tmp_path / "db"):
        pass
    with closing(sqlite3.connect(tmp_path / "db")) as connection, connection:
        connection.execute("UPDATE judgeport_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer judgeport"):
        await Database(tmp_path / "db").__aenter__()
