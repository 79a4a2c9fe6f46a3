"""The tables as they are today. Every change here needs a migration."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    text,
)

metadata = MetaData()
VERSION_TABLE = "judgeport_version"
REFERS_TO_BLOB = {"refers_to": "blob"}
"""The `info` of a column that holds blobs' hashes, and so keeps them. It needs an index."""
QUEUED, RUNNING = 1, 2
DAY = "(CAST(created_at AS BIGINT) / 86400)"
"""A query uses the index on this only if it has the same text."""


def _only(rows: str) -> dict[str, Any]:
    return {"sqlite_where": text(rows), "postgresql_where": text(rows)}


blobs = Table(
    "judgeport_blobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", String(64), unique=True),
    Column("size", BigInteger, nullable=False),
    Column("draft_until", Double, nullable=False),
)

pieces = Table(
    "judgeport_pieces",
    metadata,
    Column("blob", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

files = Table(
    "judgeport_files",
    metadata,
    Column("limit_class", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("id", String(64), primary_key=True, index=True, info=REFERS_TO_BLOB),
    Column("filename", Text, nullable=False),
    Column("content_type", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("used_at", Double, nullable=False),
)


def _text(name: str, default: str = "") -> Column[str]:
    return Column(name, Text, nullable=False, server_default=default)


def _of_shared_queue(name: str, rows: str, *columns: str) -> Index:
    return Index(f"judgeport_jobs_{name}", "limit_class", *columns, **_only(rows)).ddl_if(dialect="postgresql")


# This table is also the queue. What was asked for is in a table of its own, because SQLite rewrites
# a whole row to change one column.
jobs = Table(
    "judgeport_jobs",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("token", String(36), nullable=False, unique=True),
    Column("limit_class", Text, nullable=False),
    Column("extra", Boolean, nullable=False),
    Column("language_id", Integer, nullable=False),
    Column("batch", Text, nullable=False),
    Column("status_id", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("callback_status", Text),
    Column("callback_tries", Integer, nullable=False),
    Column("callback_due_at", Double),
    _text("kind", "submission"),
    _text("lane", "background"),
    *map(_text, ("owner_key", "owner_user", "key_label", "client", "language", "image", "worker")),
    Column("turn", BigInteger, nullable=False, server_default="0"),
    Column("tier", Integer, nullable=False, server_default="0"),
    Column("callback_url", Text),
    Column("result", LargeBinary),
    Column("filesystem", LargeBinary),
    Index("judgeport_jobs_unfinished", "id", **_only("finished_at IS NULL")),
    Index(
        "judgeport_jobs_tallies",
        *("limit_class", "kind", "extra", "language_id", "status_id", text(DAY)),
        **_only("finished_at IS NOT NULL"),
    ),
    # With this name, a version that knows no judgeport_version stops here, and makes no empty store beside this one.
    Index("submissions_callbacks_due", "callback_due_at", **_only("callback_due_at IS NOT NULL")),
    _of_shared_queue("queued", f"status_id = {QUEUED}", "turn", "tier", "id"),
    _of_shared_queue("running", f"status_id = {RUNNING}", "turn"),
    _of_shared_queue("of_keys", "finished_at IS NULL AND tier = 0", "owner_key", "turn"),
    _of_shared_queue("of_lanes", "finished_at IS NULL", "owner_key", "owner_user", "lane", "tier", "turn"),
)

work = Table(
    "judgeport_work",
    metadata,
    Column("token", String(36), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# A job that ran twice may have two. Its own row names the one that counts.
workspaces = Table(
    "judgeport_workspaces",
    metadata,
    Column("token", String(36), primary_key=True),
    Column("blob", String(64), primary_key=True, index=True, info=REFERS_TO_BLOB),
    Column("limit_class", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("plain_size", BigInteger, nullable=False),
    Column("kept_at", Double, nullable=False),
    Column("held_until", Double, nullable=False),
)

# A row stays when its data has gone, so that a problem's numbers are never used again.
revisions = Table(
    "judgeport_revisions",
    metadata,
    Column("key", String(32), primary_key=True),
    Column("limit_class", Text, nullable=False),
    Column("problem", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    *map(_text, ("kind", "title", "content_hash")),
    Column("shown", LargeBinary),
    Index("judgeport_revisions_of_problems", "limit_class", "problem", "state"),
)

revision_data = Table(
    "judgeport_revision_data",
    metadata,
    Column("revision", String(32), primary_key=True),
    Column("blob", String(64), primary_key=True, index=True, info=REFERS_TO_BLOB),
)

# Submissions to stored problems. Each is graded by its `job`, which a rejudge replaces.
gradings = Table(
    "judgeport_gradings",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("token", String(36), nullable=False, unique=True),
    Column("job", String(36), nullable=False, unique=True),
    Column("limit_class", Text, nullable=False),
    Column("problem", Text, nullable=False),
    Column("owner_user", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revision", String(32), nullable=False),
    Column("number", Integer, nullable=False),
    Column("finished_at", Double),
    Column("verdict", Text),
    *(Column(name, Double) for name in ("score", "points", "max_points")),
    Column("message", Text),
    Column("sent", LargeBinary, nullable=False),
    Column("report", LargeBinary),
    Column("preview", LargeBinary),
    Index("judgeport_gradings_of_problems", "limit_class", "problem", "id"),
    Index("judgeport_gradings_unfinished", "revision", **_only("finished_at IS NULL")),
)

# Used on PostgreSQL alone.
workers = Table(
    "judgeport_workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("limit_class", Text, nullable=False),
    Column("seen_at", Double, nullable=False),
    Column("state", LargeBinary, nullable=False),
)
