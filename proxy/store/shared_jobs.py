"""What stored jobs need on PostgreSQL: an order that all processes see, claims, and notices."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Sequence

import psycopg
import sqlalchemy as sa
from sqlalchemy import Connection

from contracts.errors import StoreUnavailableError
from contracts.jobs import Job, Lane
from proxy.store import postgresql
from proxy.store.database import Database
from proxy.store.jobs import (
    CHANNEL,
    ENDING_COLUMNS,
    ENTRY_COLUMNS,
    OWED,
    UNFINISHED,
    Ending,
    Entry,
    JobStore,
    New,
    Owed,
    by_program,
    entry_of,
    notify,
)
from proxy.store.roster import ALIVE
from proxy.store.schema import QUEUED, RUNNING, gradings, jobs, workers

OPENS_LANE, OPENS_REQUEST, FOLLOWS = range(3)
"""A job's tier, which orders the jobs of one turn."""
BY_AGE_EVERY = 4
"""One claim in this many takes the oldest job, as owners who keep coming back can make one turn last for ever."""
NO_TURN = -1
"""That of a job in the spare lane, which is claimed only when no other waits."""

row = jobs.c
HAS_A_TURN = row.turn > NO_TURN
# As literals, so that a prepared statement can use the indexes that have the same conditions.
IS_QUEUED, IS_RUNNING = (row.status_id == sa.literal_column(str(status)) for status in (QUEUED, RUNNING))


def _turns(jobs_of_owner: Sequence[Job], now: int, of_key: int, of_lane: Sequence[int]) -> Iterator[tuple[int, int]]:
    """A job's turn is the one after the last unfinished job that it competes with, and never in the past. An
    owner's first competes with the firsts of its key's other users, a later request's first with the owner's
    other requests, and the rest of a batch with all that the owner has. -1 stands for no such job."""
    tier = OPENS_REQUEST if max(of_lane) >= 0 else OPENS_LANE
    first = max(now, 1 + (max(of_lane[:FOLLOWS]) if tier == OPENS_REQUEST else of_key))
    yield first, tier
    for place in range(1, len(jobs_of_owner)):
        yield max(first, *of_lane) + place, FOLLOWS


class SharedJobStore(JobStore):
    def __init__(self, database: Database, limit_class: str, url: str) -> None:
        super().__init__(database, limit_class)
        self._url = url

        def last(*which: sa.ColumnElement[bool], default: int | None = -1) -> sa.ColumnElement[int]:
            found = sa.select(sa.func.max(row.turn)).where(self._ours, UNFINISHED, *which).scalar_subquery()
            return sa.func.coalesce(found, default)

        first = sa.select(sa.func.min(row.turn)).where(self._ours, IS_QUEUED, HAS_A_TURN).scalar_subquery()
        key = row.owner_key == sa.bindparam("key")
        lane = (key, row.owner_user == sa.bindparam("user"), row.lane == sa.bindparam("lane"))
        tiers = [row.tier == sa.literal_column(str(tier)) for tier in (OPENS_LANE, OPENS_REQUEST, FOLLOWS)]
        self._last_turns = sa.select(
            sa.func.coalesce(last(IS_RUNNING, HAS_A_TURN, default=None), first, 0),
            last(key, tiers[OPENS_LANE]),
            *(last(*lane, tier) for tier in tiers),
        )
        queued = sa.select(row.id).where(self._ours, IS_QUEUED, row.image == sa.any_(sa.bindparam("images")))
        waiting = queued.where(HAS_A_TURN)

        def claim(in_order: sa.Select[int], **values: object) -> sa.Executable:
            next_id = in_order.limit(1).with_for_update(skip_locked=True)
            return (
                jobs.update()
                .where(row.id == next_id.scalar_subquery())
                .values(status_id=RUNNING, attempts=row.attempts + 1, worker=self.worker, **values)
                .returning(*row[*ENTRY_COLUMNS, "attempts"])
            )

        self._claim_by_turn = claim(waiting.order_by(row.turn, row.tier, row.id))
        # The turn of a running job is the present, so one that goes early takes the turn that is due.
        due = waiting.with_only_columns(sa.func.min(row.turn)).correlate(None).scalar_subquery()
        self._claim_by_age = claim(waiting.where(UNFINISHED).order_by(row.id), turn=due)
        self._claim_spare = claim(queued.where(~HAS_A_TURN).order_by(row.turn, row.tier, row.id))
        others = sa.tuple_(row.owner_key, row.owner_user, row.lane).not_in(sa.bindparam("begun", expanding=True))
        self._claim_beside = claim(waiting.where(others).order_by(row.turn, row.tier, row.id))
        self._claims = 0
        tokens, graded = sa.any_(sa.bindparam("tokens")), gradings.c
        progress = sa.func.concat_ws(" ", graded.job, graded.finished_at, sa.func.octet_length(graded.report))
        states = (
            sa.select(row.token, sa.func.concat(row.finished_at)).where(row.token == tokens),
            sa.select(graded.token, progress).where(graded.token == tokens),
        )
        # In a claim's order, so that it uses the same index however many rows the planner expects.
        next_job = queued.with_only_columns(row.limit_class, row.token).order_by(row.turn, row.tier, row.id).limit(1)
        self._look, self._look_for_work = sa.union_all(*states), sa.union_all(*states, next_job)

    def add(self, news: Sequence[New]) -> asyncio.Future[None]:
        by_user: dict[str, list[Job]] = {}
        for entry in by_program([new.entry for new in news if new.entry.job.lane is not Lane.SPARE]):
            by_user.setdefault(entry.job.user, []).append(entry.job)

        def add(connection: Connection) -> None:
            turns = {new.entry.job.id: (NO_TURN, FOLLOWS) for new in news}
            opened = -1
            for user, own in by_user.items():
                values = {"key": own[0].caller.key, "user": user, "lane": own[0].lane.value}
                now, of_key, *of_lane = connection.execute(self._last_turns, values).one()
                turns |= zip((job.id for job in own), _turns(own, now, max(of_key, opened), of_lane), strict=True)
                if turns[own[0].id][1] == OPENS_LANE:
                    opened = turns[own[0].id][0]
            self._insert(connection, news, turns)
            notify(connection, self.limit_class)

        return self.database.write(add)

    async def count_waiting(self) -> Counter[str]:
        """By key, after the writes that were asked for before."""
        query = (
            sa.select(row.owner_key, sa.func.count()).where(self._ours, IS_QUEUED, HAS_A_TURN).group_by(row.owner_key)
        )
        rows = await self.database.write(lambda connection: connection.execute(query).all())
        return Counter({found[0]: found[1] for found in rows})

    async def claim_next(self, images: Collection[str]) -> Entry | None:
        values = {"images": ["", *images]}
        claim = self._claim_by_turn if self._claims % BY_AGE_EVERY else self._claim_by_age
        found = await self.database.write(
            lambda connection: (
                connection.execute(claim, values).first() or connection.execute(self._claim_spare, values).first()
            )
        )
        self._claims += bool(found)
        return entry_of(found, found.attempts) if found else None

    async def claim_beside(self, images: Collection[str], begun: Iterable[Job]) -> Entry | None:
        """The next job that does not wait in the same lane of the same owner as one of these."""
        values = {"images": ["", *images], "begun": [(*job.owner, job.lane.value) for job in begun]}
        found = await self.database.write(lambda connection: connection.execute(self._claim_beside, values).first())
        return entry_of(found, found.attempts) if found else None

    async def leave_to(self, image: str, entry: Entry) -> None:
        """Undoes a claim, for the workers that have this image."""
        undoing = self._put_back(row.token == entry.job.id).values(image=image, attempts=entry.attempt - 1)

        def leave(connection: Connection) -> None:
            connection.execute(undoing)
            notify(connection, self.limit_class)

        await self.database.write(leave)

    def _store_ending(self, connection: Connection, entry: Entry, ending: Ending) -> bool:
        if entry.job.lane is Lane.AWAITED:
            notify(connection, entry.job.id)
        return super()._store_ending(connection, entry, ending)

    async def ending_of(self, token: str) -> Ending | None:
        """Raises LookupError if the job is gone."""
        query = sa.select(*row[*ENDING_COLUMNS]).where(row.token == token)
        found = (await self.database.read(lambda connection: connection.execute(query).all()))[0]
        return Ending(*found) if found.finished_at else None

    async def take_over(self, running: Collection[str]) -> list[Owed]:
        """Puts back the jobs of dead workers, and any whose claim by this one it never heard of. Returns the dead
        workers' callbacks, which are now this one's."""
        orphaned = row.worker.not_in(sa.select(workers.c.id).where(ALIVE))
        put_back = self._put_back(IS_RUNNING, orphaned | ((row.worker == self.worker) & row.token.not_in(running)))
        owing = jobs.update().where(self._ours, row.callback_due_at.is_not(None), orphaned)

        def take_over(connection: Connection) -> list[Owed]:
            connection.execute(put_back)
            return [Owed(*found) for found in connection.execute(owing.values(worker=self.worker).returning(*OWED))]

        return await self.database.write(take_over)

    async def notices(self, check_seconds: float) -> AsyncIterator[str]:
        """Ends at once behind a pooler, which would leave the LISTEN on a session that others get."""
        try:
            async with await postgresql.listener(self._url) as link:
                if await postgresql.is_pooled(link):
                    return
                while True:
                    await link.execute(f"LISTEN {CHANNEL}")  # again and again, to notice a dead link
                    async for notice in link.notifies(timeout=check_seconds):
                        yield notice.payload
        except psycopg.Error as error:
            raise StoreUnavailableError(f"The database failed: {error}") from error

    async def look(self, images: Collection[str] | None, tokens: Collection[str]) -> set[tuple[str, str]]:
        """In place of notices: each subject's state, which changes when a notice would be sent. A token is a job's or
        a grading's. The class is there if a job waits for one of the images."""
        query = self._look if images is None else self._look_for_work
        values = {"images": ["", *(images or ())], "tokens": list(tokens)}
        return await self.database.read(lambda connection: set(map(tuple, connection.execute(query, values))))
