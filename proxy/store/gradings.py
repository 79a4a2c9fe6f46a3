"""Submissions to stored problems, with their marks. Only a submission's latest job may write to it."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from proxy.store import blobs
from proxy.store.database import Database
from proxy.store.jobs import ENTRY_COLUMNS, Entry, entry_of, notify
from proxy.store.revisions import current_head
from proxy.store.schema import RUNNING, gradings, jobs, revisions, work

T = TypeVar("T")

KIND = "problem"
EXPIRY_BATCH = 20

row = gradings.c


class Marks(NamedTuple):
    verdict: str | None = None
    score: float | None = None
    points: float | None = None
    max_points: float | None = None
    message: str | None = None
    """For the author."""


class Summary(NamedTuple):
    token: str
    job: str
    problem: str
    user: str
    language: str
    number: int
    created_at: float
    state: str
    marks: Marks


class Grading(NamedTuple):
    summary: Summary
    report: bytes | None
    sent: bytes | None = None


class Due(NamedTuple):
    """What a job has to grade."""

    token: str
    problem: str
    content_hash: str
    sent: bytes


STATE = sa.case((row.finished_at.is_not(None), "done"), (jobs.c.status_id == RUNNING, "running"), else_="queued")
SUMMARY = sa.select(
    *row["token", "job", "problem", "owner_user", "language", "number", "created_at"], STATE, *row[*Marks._fields]
).join(jobs, jobs.c.token == row.job)


def _summary(found: Sequence[Any]) -> Summary:
    at = len(Summary._fields) - 1
    return Summary._make((*found[:at], Marks(*found[at : at + len(Marks._fields)])))


def _delete_jobs(connection: Connection, tokens: Sequence[str]) -> None:
    for table in (jobs, work):
        connection.execute(table.delete().where(table.c.token.in_(tokens)))


class GradingStore:
    def __init__(self, database: Database, limit_class: str) -> None:
        self._database = database
        self._limit_class = limit_class
        self._ours = row.limit_class == limit_class

    def _on_current(self, problem: str, connection: Connection) -> dict[str, object]:
        blobs.lock(connection)
        head = current_head(connection, self._limit_class, problem)
        return {"revision": head.key, "number": head.number}

    def add(self, problem: str, entry: Entry, sent: bytes, connection: Connection) -> None:
        """With its first job, whose id it has."""
        job = entry.job
        values = {"token": job.id, "job": job.id, "limit_class": self._limit_class, "problem": problem, "sent": sent}
        own = {"owner_user": job.user, "language": job.language, "created_at": job.created_at}
        connection.execute(gradings.insert(), values | own | self._on_current(problem, connection))

    def hand_over(self, problem: str, token: str, job: str, connection: Connection) -> None:
        """To a new job, on the current revision. The job before it is deleted, wherever it has got to."""
        values = self._on_current(problem, connection) | Marks()._asdict() | {"job": job}
        _delete_jobs(connection, connection.scalars(sa.select(row.job).where(row.token == token)).all())
        again = gradings.update().where(row.token == token).values(finished_at=None, report=None, preview=None)
        connection.execute(again.values(values))
        notify(connection, token)

    async def due(self, job: str) -> Due | None:
        query = sa.select(row.token, row.problem, revisions.c.content_hash, row.sent).where(row.job == job)
        query = query.join(revisions, revisions.c.key == row.revision)
        found = await self._database.read(lambda connection: connection.execute(query).first())
        return Due(*found) if found else None

    def _note(self, job: str, values: dict[str, object], connection: Connection) -> None:
        noting = gradings.update().where(row.job == job, row.finished_at.is_(None)).values(values)
        if token := connection.scalar(noting.returning(row.token)):
            notify(connection, token)

    async def note_progress(self, job: str, report: bytes) -> None:
        await self._database.write(partial(self._note, job, {"report": report}), soon=False)

    def finish(self, job: str, marks: Marks, report: bytes, preview: bytes | None, connection: Connection) -> None:
        """`preview` is the author's report, if that differs."""
        self._note(
            job, marks._asdict() | {"finished_at": time.time(), "report": report, "preview": preview}, connection
        )

    async def _one(self, which: sa.ColumnElement[bool], *columns: sa.ColumnElement[bytes]) -> Grading | None:
        query = SUMMARY.add_columns(*columns).where(self._ours, which)
        found = await self._database.read(lambda connection: connection.execute(query).first())
        return Grading(_summary(found), *found[-len(columns) :]) if found else None

    async def find(self, problem: str, token: str, for_author: bool = False) -> Grading | None:
        columns = (sa.func.coalesce(row.preview, row.report), row.sent) if for_author else (row.report,)
        return await self._one((row.token == token) & (row.problem == problem), *columns)

    async def of_job(self, job: str) -> Grading | None:
        return await self._one(row.job == job, row.report)

    def _of(self, problem: str, user: str | None) -> sa.ColumnElement[bool]:
        return self._ours & (row.problem == problem) & (sa.true() if user is None else row.owner_user == user)

    async def page(self, problem: str, user: str | None, offset: int, size: int) -> tuple[list[Summary], int]:
        """The newest first, and how many there are in all."""

        def page(connection: Connection) -> tuple[list[Summary], int]:
            query = SUMMARY.where(self._of(problem, user)).order_by(row.id.desc()).offset(offset).limit(size)
            total = connection.execute(sa.select(sa.func.count()).where(self._of(problem, user))).scalar_one()
            return list(map(_summary, connection.execute(query))), total

        return await self._database.scan(page)

    async def fold(self, problem: str, user: str | None, work: Callable[[Iterable[Summary]], T]) -> T:
        """`work` gets them all, the oldest first, in a thread."""
        query = SUMMARY.where(self._of(problem, user)).order_by(row.id).execution_options(yield_per=1000)
        return await self._database.scan(lambda connection: work(map(_summary, connection.execute(query))))

    async def last_id(self, problem: str) -> int:
        query = sa.select(sa.func.max(row.id)).where(self._of(problem, None))
        return await self._database.read(lambda connection: connection.scalar(query)) or 0

    async def entries(self, problem: str, ids: range, most: int) -> list[tuple[int, Entry, bool]]:
        """The first few in this range: each one's id, its job, and whether that is done."""
        query = sa.select(*jobs.c[*ENTRY_COLUMNS], row.id, row.finished_at).join(jobs, jobs.c.token == row.job)
        query = (
            query.where(self._of(problem, None), row.id >= ids.start, row.id < ids.stop).order_by(row.id).limit(most)
        )
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        return [(found.id, entry_of(found, 1), found.finished_at is not None) for found in rows]

    async def expire(self, seconds: float) -> None:
        """Deletes what finished that long ago, a little at a time. One that owes a callback stays."""
        old = sa.select(row.job).join(jobs, jobs.c.token == row.job).where(jobs.c.callback_due_at.is_(None))
        old = old.where(self._ours, row.finished_at < time.time() - seconds).limit(EXPIRY_BATCH)

        def delete(tokens: Sequence[str], connection: Connection) -> None:
            _delete_jobs(connection, tokens)
            connection.execute(gradings.delete().where(row.job.in_(tokens)))

        while tokens := await self._database.scan(lambda connection: connection.scalars(old).all()):
            await self._database.free(partial(delete, tokens))
