"""Connections to PostgreSQL, which may pass through a pooler, and may die without a word."""

from functools import partial
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy.pool import ConnectionPoolEntry

DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 4,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
"""A peer that has been silent for 10 seconds is given up, whether or not it owes an answer. A slow query is not."""
BACKEND = "SELECT pg_backend_pid()"
"""A pooler greets its client with a process id of its own making, so the true one shows that there is a pooler."""
BOUND_IDLING = "SET LOCAL idle_in_transaction_session_timeout = '30s'"


def _parameters(url: str) -> str:
    """libpq reads the URL, whose own parameters win."""
    return make_conninfo("", **(DEFAULTS | conninfo_to_dict(url)))


def _connect(url: str) -> psycopg.Connection[Any]:
    connection = psycopg.connect(_parameters(url), autocommit=True)
    if connection.execute(BACKEND).fetchone() != (connection.info.backend_pid,):
        connection.prepare_threshold = None  # its next transaction may be in another session
    connection.autocommit = False
    return connection


async def listener(url: str) -> psycopg.AsyncConnection[Any]:
    return await psycopg.AsyncConnection.connect(_parameters(url), autocommit=True)


async def is_pooled(link: psycopg.AsyncConnection[Any]) -> bool:
    return await (await link.execute(BACKEND)).fetchone() != (link.info.backend_pid,)


def _begin_writing(connection: psycopg.Connection[Any], entry: ConnectionPoolEntry, _: object) -> None:
    """A writer that stalls or is cut off loses its locks, and so does not stall the others for good.
    The same round trip tries the connection."""
    try:
        connection.execute(BOUND_IDLING)
    except psycopg.Error as error:
        if entry.info.get("has_worked"):
            raise sa.exc.DisconnectionError from error  # for which the pool makes a new one
        raise
    entry.info["has_worked"] = True


def engine(url: str, is_writer: bool) -> sa.Engine:
    """A connection is tried before use, to outlive a restart."""
    made = sa.create_engine(
        "postgresql+psycopg://", creator=partial(_connect, url), pool_pre_ping=not is_writer, hide_parameters=True
    )
    if is_writer:
        sa.event.listen(made, "checkout", _begin_writing)
    return made
