"""Large data is stored in pieces, under its hash. Uploads move there, and large workspaces go there from here on."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

PIECE_BYTES = 2**20


def _move_uploads(connection: sa.Connection, blobs: sa.Table, pieces: sa.Table) -> None:
    """One at a time, and each leaves its row at once, so that the next can have its room."""
    first = sa.text("SELECT content FROM judgeport_files WHERE id = :id LIMIT 1")
    for file_id in connection.scalars(sa.text("SELECT DISTINCT id FROM judgeport_files")).all():
        content = connection.execute(first, {"id": file_id}).scalar_one()
        connection.execute(sa.text("UPDATE judgeport_files SET content = '' WHERE id = :id"), {"id": file_id})
        connection.execute(blobs.insert(), {"id": file_id, "hash": file_id, "size": len(content), "draft_until": 0})
        for number, at in enumerate(range(0, len(content) or 1, PIECE_BYTES)):
            piece = {"blob": file_id, "number": number, "content": content[at : at + PIECE_BYTES]}
            connection.execute(pieces.insert(), piece)


def upgrade() -> None:
    blobs = op.create_table(
        "judgeport_blobs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("hash", sa.String(64), unique=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("draft_until", sa.Double, nullable=False),
    )
    pieces = op.create_table(
        "judgeport_pieces",
        sa.Column("blob", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "judgeport_workspaces",
        sa.Column("token", sa.String(36), primary_key=True),
        sa.Column("blob", sa.String(64), primary_key=True, index=True),
        sa.Column("limit_class", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("plain_size", sa.BigInteger, nullable=False),
        sa.Column("kept_at", sa.Double, nullable=False),
        sa.Column("held_until", sa.Double, nullable=False),
    )
    op.create_index("ix_judgeport_files_id", "judgeport_files", ["id"])
    _move_uploads(op.get_bind(), blobs, pieces)
    op.execute("ALTER TABLE judgeport_files DROP COLUMN content")
