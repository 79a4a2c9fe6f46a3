"""Alembic runs this, with the connection that `upgrade` gives it."""

from alembic import context

from proxy.store.schema import VERSION_TABLE

connection = context.config.attributes["connection"]
context.configure(connection=connection, transactional_ddl=True, version_table=VERSION_TABLE)
with context.begin_transaction():
    context.run_migrations()
