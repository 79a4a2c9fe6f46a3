"""The limit classes that a store has data of: finding them, and renaming or dropping all that one has."""

import asyncio
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import SetupError
from proxy.store import blobs, roster
from proxy.store.database import Database
from proxy.store.revisions import CURRENT
from proxy.store.schema import files, gradings, jobs, revision_data, revisions, work, workers, workspaces

row = jobs.c


class Changed(NamedTuple):
    submissions: int
    files: int


async def stored(database: Database, besides: Collection[str]) -> set[str]:
    tables = (jobs, files, revisions)
    names = (sa.select(table.c.limit_class).where(table.c.limit_class.not_in(besides)) for table in tables)
    query = sa.union(*names)
    return await database.scan(lambda connection: set(connection.scalars(query)))


async def unfinished(database: Database, besides: Collection[str]) -> Counter[str]:
    """How many submissions of each class have yet to run or to be called back. Each kind has an index."""
    names = sa.select(row.limit_class).where(row.limit_class.not_in(besides))
    query = sa.union_all(names.where(row.finished_at.is_(None)), names.where(row.callback_due_at.is_not(None)))
    return await database.read(lambda connection: Counter(connection.scalars(query)))


async def served(database: Database, names: Collection[str]) -> set[str]:
    """Those that a running process has. One that was just killed is still on the roster, so this waits
    for each class's next heartbeat, or for its silence."""
    if not (names and database.is_shared):
        return set()
    query = sa.select(workers.c.limit_class, sa.func.max(workers.c.seen_at)).group_by(workers.c.limit_class)
    query = query.where(workers.c.limit_class.in_(names), roster.ALIVE)

    def last_beats(connection: Connection) -> dict[str, float]:
        return {found[0]: found[1] for found in connection.execute(query)}

    first = latest = await database.read(last_beats)
    while latest.items() & first.items():
        await asyncio.sleep(roster.BEAT_SECONDS / 4)
        latest = await database.read(last_beats)
    return set(latest)


def rename(connection: Connection, old: str, new: str) -> Changed:
    """Adds to what `new` has. Of an upload that both have, the one that was used last is kept."""
    blobs.lock(connection)
    current = sa.select(revisions.c.problem).where(revisions.c.state == CURRENT)
    both = sa.intersect(*(current.where(revisions.c.limit_class == name) for name in (old, new)))
    if shared := connection.scalar(both):
        raise SetupError(f"Both classes have a problem {shared}. Delete one of the two first.")
    twin = files.alias()
    fresher = sa.exists().where(twin.c.owner == files.c.owner, twin.c.id == files.c.id)
    fresher = fresher.where(twin.c.used_at >= files.c.used_at)
    count = connection.execute(sa.select(sa.func.count()).where(files.c.limit_class == old)).scalar_one()
    for here, there in ((new, old), (old, new)):
        connection.execute(
            files.delete().where(files.c.limit_class == here, fresher.where(twin.c.limit_class == there))
        )
    connection.execute(files.update().where(files.c.limit_class == old).values(limit_class=new))
    for table in (workspaces, revisions, gradings):
        connection.execute(table.update().where(table.c.limit_class == old).values(limit_class=new))
    renamed = connection.execute(jobs.update().where(row.limit_class == old).values(limit_class=new))
    return Changed(renamed.rowcount, count)


def drop(connection: Connection, name: str) -> Changed:
    blobs.delete_referring(workspaces.c.blob, workspaces.c.limit_class == name, connection)
    keys = sa.select(revisions.c.key).where(revisions.c.limit_class == name)
    blobs.delete_referring(revision_data.c.blob, revision_data.c.revision.in_(keys), connection)
    for table in (revisions, gradings):
        connection.execute(table.delete().where(table.c.limit_class == name))
    tokens = sa.select(row.token).where(row.limit_class == name)
    connection.execute(work.delete().where(work.c.token.in_(tokens)))
    return Changed(
        connection.execute(jobs.delete().where(row.limit_class == name)).rowcount,
        blobs.delete_referring(files.c.id, files.c.limit_class == name, connection),
    )
