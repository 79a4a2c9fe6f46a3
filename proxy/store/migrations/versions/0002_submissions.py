"""Judge0's submissions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "submissions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("token", sa.String(36), nullable=False, unique=True),
        sa.Column("limit_class", sa.Text, nullable=False),
        sa.Column("extra", sa.Boolean, nullable=False),
        sa.Column("language_id", sa.Integer, nullable=False),
        sa.Column("batch", sa.Text, nullable=False),
        sa.Column("status_id", sa.Integer, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("finished_at", sa.Double),
        sa.Column("callback_status", sa.Text),
        sa.Column("callback_tries", sa.Integer, nullable=False),
        sa.Column("callback_due_at", sa.Double),
        sa.Column("result", sa.LargeBinary),
        sa.Column("filesystem", sa.LargeBinary),
    )
    for name, column, rows in (
        ("submissions_unfinished", "id", sa.text("finished_at IS NULL")),
        ("submissions_callbacks_due", "callback_due_at", sa.text("callback_due_at IS NOT NULL")),
    ):
        op.create_index(name, "submissions", [column], sqlite_where=rows, postgresql_where=rows)
    op.create_table(
        "submitted",
        sa.Column("token", sa.String(36), primary_key=True),
        sa.Column("submission", sa.LargeBinary, nullable=False),
    )
