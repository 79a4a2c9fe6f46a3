"""The revisions of stored problems. One is a draft while its data comes in, then current, then former. Its data is
kept until no submission waits to be graded on it."""

import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import NoSuchProblemError, StoreUnavailableError
from proxy.store import blobs
from proxy.store.database import Database
from proxy.store.schema import gradings, revision_data, revisions

DRAFT, CURRENT, FORMER, GONE = "draft", "current", "former", "gone"
DRAFT_SECONDS = 86400
"""A draft as old as this was left by a crash."""

row = revisions.c


class Head(NamedTuple):
    key: str
    problem: str
    number: int
    kind: str
    title: str
    content_hash: str


def _current(
    connection: Connection, limit_class: str, problem: str, *columns: sa.Column[Any]
) -> sa.Row[*tuple[Any, ...]]:
    query = sa.select(*columns).where(row.limit_class == limit_class, row.problem == problem, row.state == CURRENT)
    if not (found := connection.execute(query.order_by(row.created_at.desc())).first()):
        raise NoSuchProblemError
    return found


def current_head(connection: Connection, limit_class: str, problem: str) -> Head:
    """Under the blobs' lock, it stays current, and so keeps its data, until the commit."""
    return Head(*_current(connection, limit_class, problem, *row[*Head._fields]))


class RevisionStore:
    def __init__(self, database: Database, limit_class: str) -> None:
        self._database = database
        self._limit_class = limit_class
        self._ours = row.limit_class == limit_class

    async def current(self, problem: str) -> Head:
        return await self._database.read(lambda connection: current_head(connection, self._limit_class, problem))

    async def shown(self, problem: str) -> tuple[int, bytes]:
        """The current number, and what was stored to be shown."""
        found = await self._database.read(
            lambda connection: _current(connection, self._limit_class, problem, row.number, row.shown)
        )
        return found.number, found.shown

    async def listing(self) -> list[Head]:
        query = sa.select(*row[*Head._fields]).where(self._ours, row.state == CURRENT).order_by(row.created_at)
        found = await self._database.scan(lambda connection: {each.problem: each for each in connection.execute(query)})
        return [Head(*found[problem]) for problem in sorted(found)]

    async def ever_existed(self, problem: str) -> bool:
        query = sa.select(row.key).where(self._ours, row.problem == problem, row.number > 0).limit(1)
        return bool(await self._database.read(lambda connection: connection.scalar(query)))

    @asynccontextmanager
    async def draft(self, problem: str) -> AsyncIterator[str]:
        """Its key. Unless the block publishes it, all that was added to it goes."""
        key = secrets.token_hex(16)
        values = {"key": key, "limit_class": self._limit_class, "problem": problem, "state": DRAFT, "number": 0}
        try:
            await self._database.write(
                lambda connection: connection.execute(revisions.insert(), values | {"created_at": time.time()}).rowcount
            )
            yield key
        finally:
            abandon = revisions.update().where(row.key == key, row.state == DRAFT).values(state=FORMER)
            with suppress(StoreUnavailableError):
                await self._database.free(lambda connection: connection.execute(abandon).rowcount)
                await self.drop_unused()

    async def add_data(self, key: str, content: blobs.Content) -> None:
        referring = revision_data.insert().values(revision=key, blob=content.hash)
        await blobs.put(self._database, content, lambda connection: connection.execute(referring).rowcount)

    def _retire(self, problem: str, connection: Connection) -> bool:
        blobs.lock(connection)
        current = revisions.update().where(self._ours, row.problem == problem, row.state == CURRENT)
        return bool(connection.execute(current.values(state=FORMER, shown=None)).rowcount)

    async def publish(self, head: Head, shown: bytes) -> tuple[int, bool]:
        """Makes a draft current. Returns its number, and whether it replaces another."""

        def publish(connection: Connection) -> tuple[int, bool]:
            replaces = self._retire(head.problem, connection)
            number = (
                1
                + connection.execute(
                    sa.select(sa.func.max(row.number)).where(self._ours, row.problem == head.problem)
                ).scalar_one()
            )
            values = head._replace(number=number)._asdict() | {"state": CURRENT, "shown": shown}
            if not connection.execute(
                revisions.update().where(row.key == head.key, row.state == DRAFT), values
            ).rowcount:
                raise StoreUnavailableError("The upload took too long")
            return number, replaces

        return await self._database.write(publish)

    async def delete(self, problem: str) -> None:
        if not await self._database.free(partial(self._retire, problem)):
            raise NoSuchProblemError
        await self.drop_unused()

    async def drop_unused(self) -> None:
        awaited = sa.exists().where(gradings.c.revision == row.key, gradings.c.finished_at.is_(None))
        left = (row.state == DRAFT) & (row.created_at < time.time() - DRAFT_SECONDS)
        unused = self._ours & (((row.state == FORMER) & ~awaited) | left)

        def drop(connection: Connection) -> None:
            blobs.lock(connection)
            for key in connection.scalars(revisions.update().where(unused).values(state=GONE).returning(row.key)).all():
                blobs.delete_referring(revision_data.c.blob, revision_data.c.revision == key, connection)
            connection.execute(revisions.delete().where(self._ours, row.state == GONE, row.number == 0))

        if await self._database.read(lambda connection: connection.scalar(sa.select(row.key).where(unused).limit(1))):
            await self._database.free(drop)
            await blobs.free(self._database)
