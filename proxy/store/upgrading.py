"""Bringing a database to today's schema, beside whatever else it holds."""

import alembic.command
import alembic.config
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from proxy.store.schema import VERSION_TABLE, metadata

MIGRATION_LOCK = 2358


def _has_a_store_under_plain_names(connection: Connection, tables: list[str]) -> bool:
    """Before revision 0006, whose tables had names that an application's own may have too."""
    if not {"alembic_version", "submissions", "submitted"} <= set(tables):
        return False
    return "callback_due_at" in {column["name"] for column in sa.inspect(connection).get_columns("submissions")}


def has_a_store(connection: Connection) -> bool:
    tables = sa.inspect(connection).get_table_names()
    return VERSION_TABLE in tables or _has_a_store_under_plain_names(connection, tables)


def _config(connection: Connection) -> alembic.config.Config:
    config = alembic.config.Config(attributes={"connection": connection})
    config.set_main_option("script_location", "proxy.store:migrations")
    return config


def is_current(connection: Connection) -> bool:
    found = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}).get_current_revision()
    return found == ScriptDirectory.from_config(_config(connection)).get_current_head()


def upgrade(connection: Connection) -> None:
    """A new store is made whole, as the first migrations would use those plain names on the way."""
    if connection.dialect.name == "postgresql":  # several processes may start at once
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    config = _config(connection)
    if VERSION_TABLE not in (tables := sa.inspect(connection).get_table_names()):
        if not _has_a_store_under_plain_names(connection, tables):
            metadata.create_all(connection, checkfirst=False)
            return alembic.command.stamp(config, "head")
        key = f"CONSTRAINT {VERSION_TABLE}_pkc PRIMARY KEY (version_num)"
        connection.execute(sa.text(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) NOT NULL, {key})"))
        connection.execute(sa.text(f"INSERT INTO {VERSION_TABLE} SELECT version_num FROM alembic_version"))
        connection.execute(sa.text("DROP TABLE alembic_version"))
    return alembic.command.upgrade(config, "head")
