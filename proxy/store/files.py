"""Uploaded files, named by their SHA-256 and kept until they have gone unused for a while."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.faber import StoredFile, Upload
from proxy.settings.faber import FaberSettings
from proxy.store import blobs
from proxy.store.database import Database
from proxy.store.schema import files

NOBODY = ""
"""The owner of files that no key is known to have sent. Every key of their class may use them."""
FILE_ID = re.compile(r"[0-9a-fA-F]{64}")
DETAILS = (files.c.id, files.c.filename, files.c.content_type, files.c.size, files.c.created_at)


class StoreFullError(Exception):
    pass


def _details(row: sa.Row[*tuple[Any, ...]]) -> StoredFile:
    return StoredFile(row.id, row.filename, row.content_type, row.size, datetime.fromtimestamp(row.created_at, UTC))


def _having(ids: Collection[str]) -> sa.ColumnElement[bool]:
    """Other text names no file, and is kept from the database, which may refuse a NUL."""
    return files.c.id.in_({file_id.lower() for file_id in ids if FILE_ID.fullmatch(file_id)})


class FileStore:
    """Each owner has its own files and its own room, so that none learns of another's or crowds it out."""

    def __init__(self, database: Database, limit_class: str, settings: FaberSettings) -> None:
        self._database = database
        self._limit_class = limit_class
        self._settings = settings
        self._ours = files.c.limit_class == limit_class

    def _expired(self) -> sa.ColumnElement[bool]:
        return files.c.used_at < time.time() - self._settings.faber_store_ttl_secs

    def _open_to(self, owner: str) -> sa.ColumnElement[bool]:
        return self._ours & files.c.owner.in_([owner, NOBODY]) & ~self._expired()

    def _seen_by(self, owner: str) -> sa.ColumnElement[bool]:
        """One row for each id: an owner's own copy hides nobody's, which is then left to expire."""
        own = sa.select(files.c.id).where(self._open_to(owner), files.c.owner == owner).correlate(None)
        return self._open_to(owner) & ((files.c.owner == owner) | files.c.id.not_in(own))

    async def add(self, owner: str, content: bytes, filename: str, content_type: str) -> Upload:
        blob = await asyncio.to_thread(blobs.content_of, content)
        own, this = self._ours & (files.c.owner == owner), files.c.id == blob.hash

        def check_room(connection: Connection) -> None:
            self._check_room(connection, own & ~self._expired(), this, blob.size)

        def refer(connection: Connection) -> Upload:
            now = time.time()
            check_room(connection)
            connection.execute(files.delete().where(own, this, self._expired()))
            known = connection.scalar(sa.select(sa.exists().where(self._open_to(owner), this)))
            if not connection.execute(files.update().where(own, this).values(used_at=now)).rowcount:
                row = {"id": blob.hash, "filename": filename, "content_type": content_type, "size": blob.size}
                row |= {"limit_class": self._limit_class, "owner": owner, "created_at": now, "used_at": now}
                connection.execute(files.insert(), row)
            return Upload(blob.hash, blob.size, already_exists=bool(known))

        await self._database.read(check_room)  # before any of it is written
        return await blobs.put(self._database, blob, refer)

    def _check_room(
        self, connection: Connection, own: sa.ColumnElement[bool], this: sa.ColumnElement[bool], size: int
    ) -> None:
        if connection.scalar(sa.select(sa.exists().where(own, this))):
            return
        count, total = connection.execute(sa.select(sa.func.count(), sa.func.sum(files.c.size)).where(own)).one()
        if count >= (most := self._settings.faber_store_max_entries):
            raise StoreFullError(f"The file store is full: FABER_STORE_MAX_ENTRIES is {most}")
        if (total or 0) + size > (most := self._settings.faber_store_max_total_bytes):
            raise StoreFullError(f"The file store is full: FABER_STORE_MAX_TOTAL_BYTES is {most}")

    async def listing(self, owner: str) -> list[StoredFile]:
        query = sa.select(*DETAILS).where(self._seen_by(owner)).order_by(files.c.created_at)
        return await self._database.read(lambda connection: [_details(row) for row in connection.execute(query)])

    async def fetch(
        self, owner: str, ids: Collection[str], wait_for_room: Callable[[int], Awaitable[None]]
    ) -> dict[str, tuple[StoredFile, bytes]]:
        """Those of the files that exist, by their ids as given. Using one renews it."""
        wanted = self._seen_by(owner) & _having(ids)
        query = sa.select(*DETAILS, files.c.used_at).where(wanted)
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        # A write waits for the disk, so that is not done at every use.
        now = time.time()
        if any(now - row.used_at > self._settings.faber_store_ttl_secs / 10 for row in rows):
            renewal = files.update().where(wanted).values(used_at=now)
            await self._database.write(lambda connection: connection.execute(renewal).rowcount)
        await wait_for_room(sum(row.size for row in rows))
        found = {}
        for row in rows:
            with suppress(blobs.BlobGoneError):
                found[row.id] = _details(row), await blobs.read(self._database, row.id)
        return {file_id: found[file_id.lower()] for file_id in ids if file_id.lower() in found}

    async def delete(self, owner: str, file_id: str) -> bool:
        return await self._delete(self._open_to(owner) & _having([file_id]))

    async def expire(self) -> None:
        expired = self._ours & self._expired()
        some = sa.select(files.c.id).where(expired).limit(blobs.ROWS_AT_ONCE)
        while ids := await self._database.scan(lambda connection: connection.scalars(some).all()):
            await self._delete(expired & files.c.id.in_(ids))

    async def _delete(self, which: sa.ColumnElement[bool]) -> bool:
        if count := await self._database.free(partial(blobs.delete_referring, files.c.id, which)):
            await blobs.free(self._database)
        return bool(count)
