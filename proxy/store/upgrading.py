"""Bringing a database to today's schema, beside whatever else it holds."""

import alembic.command
import alembic.config
import sqlalchemy as sa
from sqlalchemy import Connection

from proxy.store.schema import VERSION_TABLE, metadata

MIGRATION_LOCK = 2358


def _has_a_store_under_plain_names(connection: Connection, tables: list[str]) -> bool:
    """Before revision 0006, whose tables had names that an application's own may have too."""
    if not {"alembic_version", "submissions", "submitted"} <= set(tables):
        return False
    return "callback_due_at" in {column["name"] for column in sa.inspect(connection).get_columns("submissions")}


def upgrade(connection: Connection) -> None:
    """A new store is made whole, as the first migrations would use those plain names on the way."""
    if connection.dialect.name == "postgresql":  # several processes may start at once
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    config = alembic.config.Config(attributes={"connection": connection})
    config.set_main_option("script_location", "proxy.store:migrations")
    if VERSION_TABLE not in (tables := sa.inspect(connection).get_table_names()):
        if not _has_a_store_under_plain_names(connection, tables):
            metadata.create_all(connection, checkfirst=False)
            return alembic.command.stamp(config, "head")
        connection.execute(sa.text(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)"))
        connection.execute(sa.text(f"INSERT INTO {VERSION_TABLE} SELECT version_num FROM alembic_version"))
        connection.execute(sa.text("DROP TABLE alembic_version"))
    return alembic.command.upgrade(config, "head")
