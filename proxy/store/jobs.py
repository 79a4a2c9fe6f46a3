"""Stored jobs of any kind, and the steps of their life: added, claimed, finished and called back."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import StoreUnavailableError
from contracts.jobs import Caller, Job, Lane
from proxy.store.database import Database, Work
from proxy.store.prepared import Prepared
from proxy.store.schema import QUEUED, RUNNING, jobs, work

PENDING = "pending"
STORE_RETRY_SECONDS = 1
CHANNEL = "judgeport"
"""A notice is the name of a class that has new jobs, or the token of something awaited that has changed."""
NOTIFY = sa.select(sa.func.pg_notify(CHANNEL, sa.bindparam("subject")))

row = jobs.c
THIS_ROW = row.token == sa.bindparam("this")
UNFINISHED = row.finished_at.is_(None)
ADD = jobs.insert().inline().values(status_id=QUEUED, attempts=0, callback_tries=0)
CLAIM = jobs.update().where(THIS_ROW, UNFINISHED).values(status_id=RUNNING)
# The count of attempts fences a result that comes late, after the job has gone to another worker.
# The same result may come again, if the answer to its commit was lost.
FINISH = jobs.update().where(
    THIS_ROW, UNFINISHED | (row.finished_at == sa.bindparam("at")), row.attempts <= sa.bindparam("attempt")
)
ENTRY_COLUMNS = (
    *("token", "kind", "owner_key", "key_label", "client", "owner_user", "lane", "language", "created_at"),
    *("batch", "image", "callback_url"),
)
ENDING_COLUMNS = ("status_id", "finished_at", "result", "filesystem")
OWED = (row.token, row.kind, row.callback_url, row.callback_tries, row.callback_due_at)


class Entry(NamedTuple):
    """A job in the queue."""

    job: Job
    batch: str
    """REQUEST/PROGRAM. Jobs that came together and have one program share this, and so share a compile."""
    image: str
    """Empty if it shows only in the job's work."""
    callback_url: str | None
    attempt: int = 1
    work: bytes | None = None

    @property
    def shares_a_compile(self) -> bool:
        return not self.batch.endswith("/")


class New(NamedTuple):
    entry: Entry
    work: bytes
    language_id: int
    extra: bool
    also: Work[object] | None = None
    """The kind's own write, in the same transaction."""


class Ending(NamedTuple):
    status_id: int
    """The kind's own number for it, above those of a job that is queued or running."""
    finished_at: float
    result: bytes
    filesystem: bytes | None = None
    also: Work[object] | None = None
    """The kind's own write, in the same transaction, if this ending counts."""


class Owed(NamedTuple):
    """A callback."""

    token: str
    kind: str
    url: str
    tries: int = 0
    due_at: float | None = 0


def notify(connection: Connection, subject: str) -> None:
    """Tells the other processes, if there can be any, at the commit."""
    if connection.dialect.name == "postgresql":
        connection.execute(NOTIFY, {"subject": subject})


def by_program(entries: Sequence[Entry]) -> list[Entry]:
    """One program's jobs next to each other, so that few compiles are held at once."""
    first = {entry.batch: index for index, entry in reversed([*enumerate(entries)])}
    return sorted(entries, key=lambda entry: first[entry.batch])


def entry_of(found: sa.Row[*tuple[Any, ...]], attempt: int) -> Entry:
    job = Job(
        id=found.token,
        kind=found.kind,
        caller=Caller(found.owner_key, found.key_label, found.client),
        user=found.owner_user,
        lane=Lane(found.lane),
        request=found.batch.partition("/")[0],
        language=found.language,
        created_at=found.created_at,
    )
    return Entry(job, found.batch, found.image, found.callback_url, attempt)


class JobStore:
    def __init__(self, database: Database, limit_class: str) -> None:
        self.database = database
        self.limit_class = limit_class
        self.worker = secrets.token_hex(8)
        self._ours = row.limit_class == limit_class
        added = (*ENTRY_COLUMNS, "limit_class", "language_id", "extra", "callback_status", "turn", "tier")
        self._add = Prepared(ADD, database.dialect, *added)
        self._add_work = Prepared(work.insert(), database.dialect, "token", "content")
        self._claim = Prepared(CLAIM.values(worker=self.worker), database.dialect, "attempts")
        # Where a job came from is for its line in the log, and is not kept after that.
        finish = FINISH.values(worker=self.worker, client="")
        self._finish = Prepared(finish, database.dialect, *ENDING_COLUMNS, "callback_due_at")

    def add(self, news: Sequence[New]) -> asyncio.Future[None]:
        return self.database.write(lambda connection: self._insert(connection, news, {}))

    def _insert(self, connection: Connection, news: Sequence[New], turns: dict[str, tuple[int, int]]) -> None:
        rows = []
        for (job, batch, image, url, *_), _, language_id, extra, also in news:
            if also:
                also(connection)
            who = (job.caller.key, job.caller.label, job.caller.client, job.user)
            values = (job.id, job.kind, *who, job.lane.value, job.language, job.created_at, batch, image, url)
            turn, tier = turns.get(job.id, (0, 0))
            rows.append(
                dict(zip(ENTRY_COLUMNS, values, strict=True))
                | {"limit_class": self.limit_class, "language_id": language_id, "extra": extra}
                | {"callback_status": PENDING if url else None, "turn": turn, "tier": tier}
            )
        self._add.run(connection, *rows)
        self._add_work.run(connection, *({"token": new.entry.job.id, "content": new.work} for new in news))

    def claim(self, entry: Entry) -> asyncio.Future[int]:
        values = {"this": entry.job.id, "attempts": entry.attempt}
        claim = self.database.write(lambda connection: self._claim.run(connection, values))
        claim.add_done_callback(asyncio.Future.exception)  # nobody need wait for it
        return claim

    async def work_of(self, token: str) -> bytes | None:
        query = sa.select(work.c.content).where(work.c.token == token)
        return await self.database.read(lambda connection: connection.execute(query).scalar_one_or_none())

    def finish(self, entry: Entry, ending: Ending) -> asyncio.Future[bool]:
        """On PostgreSQL the next job is claimed only after this."""
        soon = entry.job.lane is Lane.AWAITED or self.database.is_shared
        return self.database.write(lambda connection: self._store_ending(connection, entry, ending), soon)

    def _store_ending(self, connection: Connection, entry: Entry, ending: Ending) -> bool:
        values: dict[str, object] = dict(zip(ENDING_COLUMNS, ending, strict=False))
        values |= {"this": entry.job.id, "attempt": entry.attempt, "at": ending.finished_at}
        due_at = ending.finished_at if entry.callback_url else None
        counts = bool(self._finish.run(connection, values | {"callback_due_at": due_at}))
        if counts and ending.also:
            ending.also(connection)
        return counts

    def _put_back(self, *which: sa.ColumnElement[bool]) -> sa.Update:
        return jobs.update().where(self._ours, UNFINISHED, row.status_id == RUNNING, *which).values(status_id=QUEUED)

    async def give_back(self) -> None:
        """Undoes this process's claims, as it stops."""
        undoing = self._put_back(row.worker == self.worker).values(attempts=row.attempts - 1)
        await self.database.write(lambda connection: connection.execute(undoing).rowcount)

    async def requeue(self) -> list[Entry]:
        """Puts back what was running when the last server ended, and returns all that is unfinished."""
        with suppress(StoreUnavailableError):  # only the status shown depends on it, and a full disk can still be read
            await self.database.write(lambda connection: connection.execute(self._put_back()).rowcount)
        query = sa.select(*row[*ENTRY_COLUMNS, "attempts"]).where(self._ours, UNFINISHED).order_by(row.id)
        rows = await self.database.read(lambda connection: connection.execute(query).all())
        return [entry_of(found, found.attempts + 1) for found in rows]

    async def callbacks_owed(self) -> list[Owed]:
        query = sa.select(*OWED).where(self._ours, row.callback_due_at.is_not(None))
        return await self.database.read(lambda connection: [Owed(*found) for found in connection.execute(query)])

    async def note_callback(self, token: str, status: str, tries: int, due_at: float | None) -> None:
        note = jobs.update().where(row.token == token)
        note = note.values(callback_status=status, callback_tries=tries, callback_due_at=due_at)
        await self.database.write(lambda connection: connection.execute(note).rowcount)
