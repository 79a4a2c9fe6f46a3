"""The files that submissions leave: compressed, within a total for each class, and the oldest out first."""

import asyncio
import time
import zlib
from contextlib import suppress
from functools import partial

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import StoreUnavailableError
from contracts.judge0 import Filesystem
from contracts.plan import KIB
from proxy.concurrency.threads import compute
from proxy.store import blobs
from proxy.store.database import Database
from proxy.store.schema import workspaces

IN_ROW_BYTES = 4 * KIB
"""Up to this a workspace is in its job's row. Above it, the row has the hash of a blob."""
HOLD_SECONDS = 300
"""For the request that waits for a workspace, in case it has hung up."""
SLACK = 16
"""Trimming leaves one part in this many free, and is not needed until that is used."""
SAMPLE_BYTES, SAMPLE_EVERY_BYTES = 2 * KIB, 64 * KIB

kept = workspaces.c


def _pack(filesystem: Filesystem) -> tuple[blobs.Content, int]:
    """Also returns its size before. Data that no sample of shrinks is only wrapped, which is many times quicker."""
    plain = msgspec.msgpack.encode(filesystem)
    samples = (plain[at : at + SAMPLE_BYTES] for at in range(0, len(plain), SAMPLE_EVERY_BYTES))
    shrinks = any(len(zlib.compress(sample, 1)) < 0.9 * len(sample) for sample in samples)
    return blobs.content_of(zlib.compress(plain, int(shrinks))), len(plain)


def _unpack(packed: bytes) -> Filesystem:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=Filesystem)


async def load(database: Database, column: bytes) -> Filesystem | None:
    """From what `keep` returned. None if it is gone."""
    found: Filesystem | str = msgspec.msgpack.decode(column, type=Filesystem | str)
    if not isinstance(found, str):
        return found
    with suppress(blobs.BlobGoneError):
        return await asyncio.to_thread(_unpack, await blobs.read(database, found))
    return None


class Workspaces:
    def __init__(self, database: Database, limit_class: str, most_bytes: int) -> None:
        self._database = database
        self._limit_class = limit_class
        self._ours = kept.limit_class == limit_class
        self._slack_bytes = most_bytes // SLACK
        self._trimmed_bytes = most_bytes - self._slack_bytes
        self._added_bytes = 0
        self._is_due = asyncio.Event()
        self._trimming = asyncio.Lock()

    async def keep(self, token: str, filesystem: Filesystem, awaited: bool) -> bytes:
        """Returns what goes in the job's row. One that is awaited is held, whatever the total, until `let_go`."""
        if sum(len(path) + len(content or b"") for path, content in filesystem.items()) <= IN_ROW_BYTES:
            return msgspec.msgpack.encode(filesystem)
        if self._is_due.is_set():  # a trim that is under way has fallen behind
            async with self._trimming:
                pass
        content, plain_bytes = await compute(partial(_pack, filesystem), slow=True)
        size = max(content.size, IN_ROW_BYTES)  # for its rows, so that their number is bounded too
        row = {"token": token, "blob": content.hash, "limit_class": self._limit_class, "size": size}
        row |= {"plain_size": plain_bytes, "kept_at": time.time(), "held_until": awaited * (time.time() + HOLD_SECONDS)}

        def refer(connection: Connection) -> None:
            connection.execute(workspaces.delete().where(kept.token == token, kept.blob == content.hash))  # a rerun's
            connection.execute(workspaces.insert(), row)

        try:
            if awaited or size <= self._trimmed_bytes:
                await blobs.put(self._database, content, refer)
                self._count(size)
        except StoreUnavailableError:  # the result matters more, and waits in the queue's own way
            if awaited:
                return msgspec.msgpack.encode(filesystem)
        return msgspec.msgpack.encode(content.hash)

    def _count(self, size: int) -> None:
        self._added_bytes += size
        if self._added_bytes > self._slack_bytes:
            self._is_due.set()

    async def let_go(self, token: str) -> None:
        unhold = workspaces.update().where(kept.token == token).values(held_until=0).returning(kept.size)
        with suppress(StoreUnavailableError):
            self._count(sum(await self._database.write(lambda connection: connection.scalars(unhold).all())))

    async def trim(self) -> None:
        """One that would not fit by itself goes, and takes no others with it."""
        self._added_bytes = 0
        fits = kept.size <= self._trimmed_bytes
        total = sa.func.sum(sa.case((fits, kept.size), else_=0)).over(order_by=kept.kept_at.desc())
        each = sa.select(kept.token, kept.held_until, (~fits | (total > self._trimmed_bytes)).label("over"))
        found = each.where(self._ours).subquery().c
        query = sa.select(found.token).where(found.over, found.held_until < time.time())
        tokens = await self._database.scan(lambda connection: connection.scalars(query).all())
        for at in range(0, len(tokens), blobs.ROWS_AT_ONCE):
            which = kept.token.in_(tokens[at : at + blobs.ROWS_AT_ONCE])
            await self._database.free(partial(blobs.delete_referring, kept.blob, which))
            await blobs.free(self._database)

    async def trim_when_due(self) -> None:
        while await self._is_due.wait():
            self._is_due.clear()
            with suppress(StoreUnavailableError):
                async with self._trimming:
                    await self.trim()
