"""The processes that share a PostgreSQL: which are alive, and what each has."""

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql import insert

from proxy.store.database import Database
from proxy.store.schema import workers

BEAT_SECONDS = 2
SILENT_SECONDS = 12
"""A worker that has not been heard from for this long is taken for dead."""
NOW = sa.cast(sa.extract("epoch", sa.func.now()), sa.Double)
ALIVE = workers.c.seen_at > NOW - SILENT_SECONDS

Versions = dict[str, dict[str, str]]
"""The images that a worker has, and the versions of the tools in each."""


class Workforce(msgspec.Struct, frozen=True):
    available: int = 0
    working: int = 0
    failed: int = 0
    images: Versions = {}


class Roster:
    """Each process reports what it has and does for a class, and sees the sum of all."""

    def __init__(self, database: Database, limit_class: str, worker_id: str) -> None:
        self._database = database
        self._limit_class = limit_class
        self._id = worker_id

    async def report(self, own: Workforce) -> None:
        values = {"seen_at": NOW, "state": msgspec.msgpack.encode(own)}
        upsert = insert(workers).values(id=self._id, limit_class=self._limit_class, **values)

        def report(connection: Connection) -> None:
            connection.execute(upsert.on_conflict_do_update(index_elements=[workers.c.id], set_=values))
            connection.execute(workers.delete().where(workers.c.seen_at < NOW - 3600))

        await self._database.write(report)

    async def leave(self) -> None:
        await self._database.write(
            lambda connection: connection.execute(workers.delete().where(workers.c.id == self._id)).rowcount
        )

    async def total(self) -> Workforce:
        alive = (workers.c.limit_class == self._limit_class, ALIVE)
        states = await self._database.read(
            lambda connection: connection.scalars(sa.select(workers.c.state).where(*alive)).all()
        )
        each = [msgspec.msgpack.decode(state, type=Workforce) for state in states]
        return Workforce(
            available=sum(one.available for one in each),
            working=sum(one.working for one in each),
            failed=sum(one.failed for one in each),
            images={name: versions for one in each for name, versions in one.images.items()},
        )
