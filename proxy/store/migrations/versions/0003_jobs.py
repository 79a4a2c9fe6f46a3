"""The roster of workers and, on PostgreSQL, procrastinate's queue."""

from importlib.resources import files

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("limit_class", sa.Text, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.Column("state", sa.LargeBinary, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        # The schema of procrastinate 3.10, which pyproject.toml holds to. Moving past it needs a
        # revision that runs procrastinate's own later migrations on databases made before then.
        op.get_bind().connection.execute((files("procrastinate.sql") / "schema.sql").read_text(encoding="utf-8"))
