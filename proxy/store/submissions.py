"""Reading, counting and deleting the stored jobs that are Judge0's submissions."""

import operator
import time
from collections import OrderedDict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.judge0 import Record, Result, Status, Submission
from contracts.plan import MIB
from proxy.store import blobs, workspaces
from proxy.store.database import Database
from proxy.store.jobs import UNFINISHED
from proxy.store.prepared import Prepared
from proxy.store.schema import DAY, jobs, work
from proxy.store.workspaces import kept

KIND = "submission"
DAY_SECONDS = 86400
EXPIRY_BATCH = 500
EXPIRY_BYTES = MIB
GROUP_BYTES = 8 * MIB
GLANCE_BYTES = MIB
MOST_RECENT = 20_000
RESULTS, SUBMISSIONS = msgspec.msgpack.Decoder(Result), msgspec.msgpack.Decoder(Submission)

row = jobs.c


class Parts(NamedTuple):
    """Which of a record's large parts to load."""

    submission: bool = False
    filesystem: bool = False


class Tally(NamedTuple):
    extra: bool
    language_id: int
    status_id: int
    day: int
    """Since 1970, in UTC."""
    submissions: int


def _selection(parts: Parts) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(row.token, row.created_at, row.finished_at, row.status_id, row.callback_status, row.result)
    if parts.filesystem:
        query = query.add_columns(row.filesystem)
    if parts.submission:
        query = query.add_columns(work.c.content.label("submission")).join(work, work.c.token == row.token)
    return query


def _size(query: sa.Select[*tuple[Any, ...]]) -> sa.ColumnElement[int]:
    """Of a row's large columns together, and of the workspace that it may name."""
    large = (column for column in query.selected_columns if isinstance(column.type, sa.LargeBinary))
    sizes: list[sa.ColumnElement[int]] = [sa.func.length(column) for column in large]
    if "filesystem" in query.selected_columns:
        sizes.append(sa.select(sa.func.max(kept.plain_size)).where(kept.token == row.token).scalar_subquery())
    return reduce(operator.add, (sa.func.coalesce(size, 0) for size in sizes))


def _plausible(tokens: Collection[str]) -> dict[str, list[str]]:
    """Other text is no token, and is kept from the database, which may refuse it."""
    return {"tokens": [token for token in tokens if len(token) == 36 and token.isascii() and "\0" not in token]}


def _record(found: Sequence[Any], parts: Parts) -> Record:
    token, created_at, finished_at, status_id, callback_status, result = found[:6]
    return Record(
        token=token,
        created_at=created_at,
        finished_at=finished_at,
        result=RESULTS.decode(result) if result else Result(status=Status(status_id)),
        callback_status=callback_status,
        submission=SUBMISSIONS.decode(found[-1]) if parts.submission else None,
    )


class SubmissionStore:
    def __init__(self, database: Database, limit_class: str) -> None:
        self.database = database
        self.limit_class = limit_class
        self._ours = (row.limit_class == limit_class) & (row.kind == KIND)
        wanted = row.token.in_(sa.bindparam("tokens", expanding=True))
        every_parts = [Parts(submission, filesystem) for submission in (False, True) for filesystem in (False, True)]
        self._by_tokens = queries = {parts: _selection(parts).where(self._ours, wanted) for parts in every_parts}
        self._sizes = {parts: query.with_only_columns(row.token, _size(query)) for parts, query in queries.items()}
        self._small = {parts: query.where(_size(query) <= sa.bindparam("most")) for parts, query in queries.items()}
        self._recent: OrderedDict[str, None] = OrderedDict()
        self._glances = {}
        for parts in (Parts(), Parts(submission=True)):
            query = _selection(parts).where(self._ours, row.token == sa.bindparam("this", ""))
            self._glances[parts] = Prepared(query.where(_size(query) <= sa.bindparam("most", 0)), database.dialect)

    def expect_polls(self, tokens: Iterable[str]) -> None:
        self._recent.update(dict.fromkeys(tokens))
        while len(self._recent) > MOST_RECENT:
            self._recent.popitem(last=False)

    def _glance(self, tokens: Collection[str], parts: Parts) -> dict[str, Record] | None:
        """All of them, or none."""
        if parts not in self._glances or not all(token in self._recent for token in tokens):
            return None
        lookups = [{"this": token, "most": GLANCE_BYTES // len(tokens)} for token in tokens]
        rows = self.database.glance(lambda connection: self._glances[parts].rows(connection, *lookups))
        return {found[0]: _record(found, parts) for found in rows} if rows and len(rows) == len(tokens) else None

    async def find(self, tokens: Collection[str], parts: Parts) -> dict[str, Record]:
        return self._glance(tokens, parts) or await self._find(self._by_tokens[parts], _plausible(tokens), parts)

    async def find_small(self, tokens: Collection[str], parts: Parts) -> dict[str, Record]:
        """Only records so small that all of them together make one group."""
        values = {**_plausible(tokens), "most": GROUP_BYTES // max(len(tokens), 1)}
        return self._glance(tokens, parts) or await self._find(self._small[parts], values, parts)

    async def _find(
        self, query: sa.Select[*tuple[Any, ...]], values: Mapping[str, object], parts: Parts
    ) -> dict[str, Record]:
        rows = await self.database.read(lambda connection: connection.execute(query, values).all())
        records = {found.token: _record(found, parts) for found in rows}
        for found in rows if parts.filesystem else ():
            records[found.token] = await self.with_filesystem(records[found.token], found.filesystem)
        return records

    async def with_filesystem(self, record: Record, column: bytes | None) -> Record:
        filesystem = await workspaces.load(self.database, column) if column else None
        return msgspec.structs.replace(
            record, filesystem=filesystem, filesystem_is_gone=bool(column) and filesystem is None
        )

    async def sizes(self, tokens: Sequence[str], parts: Parts) -> dict[str, int]:
        query, values = self._sizes[parts], _plausible(tokens)
        rows = await self.database.read(lambda connection: connection.execute(query, values).all())
        return {found[0]: found[1] for found in rows}

    async def in_groups(self, tokens: Sequence[str], parts: Parts, enough_bytes: int = GROUP_BYTES) -> list[list[str]]:
        """The tokens in order, cut so that a group's records fit in memory: all together may be gigabytes."""
        sizes = await self.sizes(tokens, parts)
        groups: list[list[str]] = [[]]
        group_bytes = 0
        for token in tokens:
            if group_bytes > enough_bytes:
                groups.append([])
                group_bytes = 0
            groups[-1].append(token)
            group_bytes += sizes.get(token, 0)
        return groups

    async def page(self, offset: int, size: int) -> tuple[list[str], int]:
        """Tokens, the newest first, and how many there are in all."""

        def page(connection: Connection) -> tuple[list[str], int]:
            query = sa.select(row.token).where(self._ours).order_by(row.id.desc()).offset(offset).limit(size)
            total = connection.execute(sa.select(sa.func.count()).where(self._ours)).scalar_one()
            return list(connection.scalars(query)), total

        return await self.database.scan(page)

    async def tallies(self) -> list[Tally]:
        """Finished submissions and the rest are counted apart, as an index has each kind."""
        keys = (row.extra, row.language_id, row.status_id, sa.literal_column(DAY, sa.BigInteger))
        counts = sa.select(*keys, sa.func.count()).where(self._ours).group_by(*keys)
        query = sa.union_all(counts.where(row.finished_at.is_not(None)), counts.where(UNFINISHED))
        return await self.database.scan(lambda connection: [Tally(*found) for found in connection.execute(query)])

    async def delete(self, tokens: Collection[str]) -> None:
        def delete(connection: Connection) -> int:
            had_workspaces = blobs.delete_referring(kept.blob, kept.token.in_(tokens), connection)
            connection.execute(jobs.delete().where(row.token.in_(tokens)))
            connection.execute(work.delete().where(work.c.token.in_(tokens)))
            return had_workspaces

        if await self.database.free(delete):
            await blobs.free(self.database)

    async def expire(self, days: float) -> None:
        """Deletes what finished that long ago, a little at a time. Unfinished work, a callback too, stays."""
        old = row.finished_at < time.time() - days * DAY_SECONDS
        query = sa.select(row.token).where(self._ours, old, row.callback_due_at.is_(None)).limit(EXPIRY_BATCH)
        while tokens := await self.database.scan(lambda connection: connection.scalars(query).all()):
            for group in await self.in_groups(tokens, Parts(submission=True, filesystem=True), EXPIRY_BYTES):
                await self.delete(group)
