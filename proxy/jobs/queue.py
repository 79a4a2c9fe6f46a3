"""The queue of one server: its submissions table, and an order of turns kept in memory."""

import asyncio
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import structlog

from contracts.errors import QueueFullError, StoreUnavailableError
from contracts.judge0 import Record, Submission
from proxy.jobs.batches import Holds, new_batch
from proxy.jobs.callbacks import Callbacks
from proxy.jobs.worker import Worker
from proxy.store.jobs import Workforce
from proxy.store.submissions import STORE_RETRY_SECONDS, New, SubmissionStore

log = structlog.get_logger()

KEPT_BYTES = 4096


class Turn(NamedTuple):
    token: str
    batch: str
    fresh: New | None = None
    waiter: asyncio.Future[Record] | None = None

    def fail(self, error: Exception) -> None:
        if self.waiter and not self.waiter.done():
            self.waiter.set_exception(error)


def _if_small(new: New) -> New | None:
    """A small submission waits in memory too, which saves reading it back."""
    asked = new.submission
    parts = (asked.source_code, asked.stdin, asked.expected_output, asked.additional_files)
    return new if sum(len(part or b"") for part in parts) <= KEPT_BYTES else None


class Queue:
    """Requests take turns, a submission each. Those that a client is waiting for have a lane of
    their own, which alternates with the other, so that neither kind can starve the other."""

    def __init__(self, store: SubmissionStore, worker: Worker, callbacks: Callbacks, count: int, most: int) -> None:
        self.count = count
        self.worker = worker
        self.size = 0
        self._store = store
        self._callbacks = callbacks
        self._most = most
        self._awaited: deque[deque[Turn]] = deque()
        self._background: deque[deque[Turn]] = deque()
        self._lanes = deque([self._awaited, self._background])
        self._holds = Holds(count)
        self._running: set[asyncio.Task[None]] = set()
        self._judging: set[str] = set()
        """Storing a result takes no core, so the next submission starts meanwhile."""
        self._stopping = False

    @property
    def working(self) -> int:
        return len(self._judging)

    async def __aenter__(self) -> "Queue":
        await self._callbacks.resume()
        for _, rows in groupby(await self._store.requeue(), lambda row: row[1].partition("/")[0]):
            turns = [Turn(token, batch) for token, batch in rows]
            self.size += len(turns)
            self._line_up(self._background, turns)
        return self

    async def __aexit__(self, *_: object) -> None:
        """What is still running goes back to the queue, for the next server."""
        self._stopping = True
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def workforce(self) -> Workforce:
        return Workforce(self.count, self.working, self.worker.failures)

    def _store_new(self, news: Sequence[New]) -> asyncio.Future[None]:
        if self.size + len(news) > self._most:
            raise QueueFullError
        self.size += len(news)
        return self._store.database.write(lambda connection: self._store.insert(connection, news))

    async def submit(self, submissions: Sequence[Submission]) -> list[str]:
        """Returns the tokens once the submissions are on disk."""
        news = new_batch(submissions)

        def stored(write: asyncio.Future[None]) -> None:  # runs even if the client has hung up
            if write.exception():
                self.size -= len(news)
            else:
                self._line_up(self._background, (Turn(new.token, new.batch, _if_small(new)) for new in news))

        write = self._store_new(news)
        write.add_done_callback(stored)
        await asyncio.shield(write)
        return [new.token for new in news]

    async def submit_and_wait(self, submission: Submission) -> Record:
        (new,) = new_batch([submission])
        waiter: asyncio.Future[Record] = asyncio.get_running_loop().create_future()
        turn = Turn(new.token, new.batch, new if self.working < self.count else _if_small(new), waiter)

        def stored(write: asyncio.Future[None]) -> None:
            if isinstance(error := write.exception(), Exception):
                turn.fail(error)

        self._store_new([new]).add_done_callback(stored)
        self._line_up(self._awaited, [turn])
        return await waiter

    def _line_up(self, lane: deque[deque[Turn]], turns: Iterable[Turn]) -> None:
        """One program's submissions run next to each other, so that few compiles are held at once."""
        by_batch: dict[str, list[Turn]] = {}
        for turn in turns:
            by_batch.setdefault(turn.batch, []).append(turn)
            self._holds.expect(turn.batch)
        lane.append(deque(turn for batch in by_batch.values() for turn in batch))
        self._dispatch()

    def _judged(self, token: str) -> None:
        self._judging.discard(token)
        self._dispatch()

    def _dispatch(self) -> None:
        while any(self._lanes) and self.working < self.count and not self._stopping:
            self._lanes.rotate()
            if lane := self._lanes[0]:
                turns = lane.popleft()
                self._judging.add(turns[0].token)
                task = asyncio.create_task(self._take(turns.popleft()))
                task.add_done_callback(self._running.discard)
                self._running.add(task)
                self.size -= 1
                if turns:
                    lane.append(turns)

    async def _take(self, turn: Turn) -> None:
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(submission=turn.token[:8])  # the whole token would open it
        try:
            record = await self._attempt(turn)
        except Exception as error:
            log.exception("submission_not_attempted")
            turn.fail(error)
            return
        finally:
            self._holds.done(turn.batch)
            self._judged(turn.token)
        if not record:
            turn.fail(StoreUnavailableError("The submission is no longer in the database"))
            return
        if turn.waiter and not turn.waiter.done():
            turn.waiter.set_result(record)
        if record.callback_status:
            self._callbacks.owe(record.token)

    async def _attempt(self, turn: Turn) -> Record | None:
        while True:
            try:
                hold, judged = self._holds.of(turn.batch), partial(self._judged, turn.token)
                return await self.worker.attempt(turn.token, hold, turn.fail, turn.fresh, judged)
            except StoreUnavailableError as error:
                turn.fail(error)
                turn = turn._replace(fresh=None)
                await asyncio.sleep(STORE_RETRY_SECONDS)
