"""Stored problems, and the submissions to them."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "judgeport_revisions",
        sa.Column("key", sa.String(32), primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("limit_class", "problem", "state")),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False, server_default="") for name in ("kind", "title", "content_hash")),
        sa.Column("shown", sa.LargeBinary),
    )
    op.create_index("judgeport_revisions_of_problems", "judgeport_revisions", ["limit_class", "problem", "state"])
    op.create_table(
        "judgeport_revision_data",
        sa.Column("revision", sa.String(32), primary_key=True),
        sa.Column("blob", sa.String(64), primary_key=True, index=True),
    )
    op.create_table(
        "judgeport_gradings",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.String(36), nullable=False, unique=True) for name in ("token", "job")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("limit_class", "problem", "owner_user", "language")),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("revision", sa.String(32), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("finished_at", sa.Double),
        sa.Column("verdict", sa.Text),
        *(sa.Column(name, sa.Double) for name in ("score", "points", "max_points")),
        sa.Column("message", sa.Text),
        sa.Column("sent", sa.LargeBinary, nullable=False),
        sa.Column("report", sa.LargeBinary),
        sa.Column("preview", sa.LargeBinary),
    )
    op.create_index("judgeport_gradings_of_problems", "judgeport_gradings", ["limit_class", "problem", "id"])
    unfinished = sa.text("finished_at IS NULL")
    op.create_index(
        *("judgeport_gradings_unfinished", "judgeport_gradings", ["revision"]),
        sqlite_where=unfinished,
        postgresql_where=unfinished,
    )
