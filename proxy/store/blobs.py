"""Large data, stored once under its SHA-256, and written, read and freed a piece at a time.

A blob lives while a column that schema.py marks with REFERS_TO_BLOB has its hash. Add such a row with `put`, and
delete it with `delete_referring`. A blob with no hash is a draft until its time is up, and then waste.
"""

import asyncio
import hashlib
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from io import SEEK_END, BytesIO
from itertools import accumulate
from typing import BinaryIO, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import StoreUnavailableError
from contracts.plan import MIB
from proxy.concurrency.threads import compute
from proxy.store.database import Database, Work
from proxy.store.schema import REFERS_TO_BLOB, blobs, metadata, pieces

T = TypeVar("T")

PIECE_BYTES = MIB
DRAFT_SECONDS = 300
"""A draft that gains no piece for this long was left by a crash."""
FREED_AT_ONCE_BYTES = 2 * PIECE_BYTES
ROWS_AT_ONCE = 200
LOCK = sa.text("SELECT pg_advisory_xact_lock(2359)")
UNNAMED = blobs.c.hash.is_(None)


class BlobGoneError(Exception):
    """It was freed before it had been read to its end."""

    def __init__(self) -> None:
        super().__init__("The data was deleted while it was being read")


class Content(NamedTuple):
    source: bytes | BinaryIO
    size: int
    hash: str
    start: int = 0
    """Where in the source it is."""


def _piece(content: Content, at: int) -> bytes:
    source, start, size = content.source, content.start + at, min(PIECE_BYTES, content.size - at)
    if isinstance(source, bytes | bytearray):
        return source[start : start + size]
    source.seek(start)
    return source.read(size)


def content_of(source: bytes | BinaryIO) -> Content:
    """Reads all of it, so call this in a thread."""
    size = len(source) if isinstance(source, bytes | bytearray) else source.seek(0, SEEK_END)
    digest = hashlib.sha256()
    for at in range(0, size, PIECE_BYTES):
        digest.update(_piece(Content(source, size, ""), at))
    return Content(source, size, digest.hexdigest())


def lock(connection: Connection) -> None:
    """Until the commit, no other process names a blob, refers to one or makes waste of one."""
    if connection.dialect.name == "postgresql":
        connection.execute(LOCK)


def delete_referring(column: sa.Column[str], which: sa.ColumnElement[bool], connection: Connection) -> int:
    """Deletes rows of the column's table, and makes waste of the blobs that they alone kept. Returns how many rows."""
    lock(connection)
    if hashes := connection.scalars(column.table.delete().where(which).returning(column)).all():
        columns = (each for table in metadata.tables.values() for each in table.c if each.info == REFERS_TO_BLOB)
        unused = (~sa.exists().where(each == blobs.c.hash) for each in columns)
        waste = blobs.update().where(blobs.c.hash == sa.bindparam("this"), *unused).values(hash=None, draft_until=0)
        connection.execute(waste, [{"this": each} for each in set(hashes)])
    return len(hashes)


def _free_some(connection: Connection) -> bool:
    waste = sa.select(blobs.c.id).where(UNNAMED, blobs.c.draft_until < time.time()).limit(ROWS_AT_ONCE)
    if not (ids := connection.scalars(waste).all()):
        return False
    lock(connection)
    condemn = blobs.update().where(blobs.c.id.in_(ids), UNNAMED, blobs.c.draft_until < time.time())
    ids = connection.scalars(condemn.values(draft_until=0).returning(blobs.c.id)).all()
    sizes = sa.select(pieces.c.blob, pieces.c.number, sa.func.length(pieces.c.content)).where(pieces.c.blob.in_(ids))
    found = connection.execute(sizes.limit(ROWS_AT_ONCE)).all()
    totals = accumulate(size for *_, size in found)
    keys = [each._asdict() for each, total in zip(found, totals, strict=True) if total <= FREED_AT_ONCE_BYTES]
    if keys:
        this = (pieces.c.blob == sa.bindparam("blob"), pieces.c.number == sa.bindparam("number"))
        connection.execute(pieces.delete().where(*this), keys)
    connection.execute(blobs.delete().where(blobs.c.id.in_(ids), ~sa.exists().where(pieces.c.blob == blobs.c.id)))
    return True


async def free(database: Database) -> None:
    """Deletes the waste, in writes so small that others come between them."""
    while await database.free(_free_some):
        pass


async def put(database: Database, content: Content, refer: Work[T]) -> T:
    """`refer` adds the row that keeps the blob. It runs under the `lock`, in the transaction that completes it."""
    name, last = secrets.token_hex(16), max(content.size - 1, 0) // PIECE_BYTES
    draft = blobs.update().where(blobs.c.id == name, UNNAMED, blobs.c.draft_until > 0)

    def add(number: int, piece: bytes, connection: Connection) -> list[T]:
        until = time.time() + DRAFT_SECONDS
        if number in (0, last):
            lock(connection)
            if connection.scalar(sa.select(blobs.c.id).where(blobs.c.hash == content.hash)):
                return [refer(connection)]
        if not number:
            connection.execute(blobs.insert(), {"id": name, "size": content.size, "draft_until": until})
        going_on = draft.values(draft_until=until, hash=content.hash if number == last else None)
        if not connection.execute(going_on).rowcount:
            raise StoreUnavailableError("The database was too slow to store it")
        connection.execute(pieces.insert(), {"blob": name, "number": number, "content": piece})
        return [refer(connection)] if number == last else []

    try:
        number, referred = 0, list[T]()
        while not referred:
            piece = await compute(partial(_piece, content, number * PIECE_BYTES), slow=last > 0)
            referred = await database.write(partial(add, number, piece))
            number += 1
        return referred[0]
    finally:
        if last:  # the draft is left if this failed, or if a twin was completed first
            with suppress(StoreUnavailableError):
                if await database.free(lambda connection: connection.execute(draft.values(draft_until=0)).rowcount):
                    await free(database)


async def read_pieces(database: Database, blob_hash: str, patiently: bool = False) -> AsyncIterator[bytes]:
    """A patient reader waits out a database that is down."""
    query = sa.select(blobs.c.size, pieces.c.content).join(pieces, pieces.c.blob == blobs.c.id)

    def piece(number: int, connection: Connection) -> sa.Row[int, bytes] | None:
        return connection.execute(query.where(blobs.c.hash == blob_hash, pieces.c.number == number)).first()

    number, size = 0, 1
    while number * PIECE_BYTES < size:
        try:
            found = await database.read(partial(piece, number))
        except StoreUnavailableError:
            if not patiently:
                raise
            await asyncio.sleep(1)
            continue
        if not found:
            raise BlobGoneError
        number, size = number + 1, found.size
        yield found.content


async def read(database: Database, blob_hash: str) -> bytes:
    whole = BytesIO()
    async for piece in read_pieces(database, blob_hash):
        whole.write(piece)
    return whole.getvalue()
