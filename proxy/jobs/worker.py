"""One attempt at a stored submission: claim it, judge it, and store the result."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import structlog

from contracts.errors import StoreUnavailableError
from contracts.judge0 import Filesystem, Record, Result, Status
from proxy.engine.cache import Hold
from proxy.judge0.job import Judge
from proxy.store.submissions import PENDING, STORE_RETRY_SECONDS, New, Parts, SubmissionStore

log = structlog.get_logger()

MAX_ATTEMPTS = 5
GIVEN_UP = Result(status=Status.INTERNAL_ERROR, message=f"Its worker stopped in each of {MAX_ATTEMPTS} attempts")


class Worker:
    def __init__(self, store: SubmissionStore, judge: Judge, on_finished: Callable[[Record], None]) -> None:
        self._store = store
        self._judge = judge
        self._on_finished = on_finished
        self.failures = 0

    async def attempt(
        self,
        token: str,
        hold: Hold | None,
        on_delay: Callable[[Exception], None] = lambda error: None,
        fresh: New | None = None,
        on_judged: Callable[[], None] = lambda: None,
    ) -> Record | None:
        """None if the submission is gone or another attempt has finished it. A fresh one, which
        no attempt has had, is judged without waiting for the store."""
        claim = self._store.claim(token)
        try:
            if not fresh:
                if (attempt := await asyncio.shield(claim)) is None:
                    return None
                if not (stored := (await self._store.find([token], Parts(submission=True))).get(token)):
                    return None
                assert stored.submission
                fresh = New(token, "", stored.created_at, stored.submission)
                if attempt > MAX_ATTEMPTS:
                    return await self._finish(self._record(fresh, GIVEN_UP), attempt, on_delay)
            result, filesystem = await self._judge.judge(fresh.submission, hold)
            attempt = await asyncio.shield(claim)
        except (asyncio.CancelledError, StoreUnavailableError):
            with suppress(StoreUnavailableError):
                if claimed := await claim:
                    await self._store.give_back(token, claimed)
            raise
        on_judged()
        return await self._finish(self._record(fresh, result, filesystem), attempt, on_delay) if attempt else None

    @staticmethod
    def _record(new: New, result: Result, filesystem: Filesystem | None = None) -> Record:
        return Record(
            token=new.token,
            created_at=new.created_at,
            finished_at=time.time(),
            result=result,
            callback_status=PENDING if new.submission.callback_url else None,
            submission=new.submission,
            filesystem=filesystem,
        )

    async def _finish(self, record: Record, attempt: int, on_delay: Callable[[Exception], None]) -> Record | None:
        """With a full disk the result waits here until there is room."""
        self.failures += record.result.status is Status.INTERNAL_ERROR
        while True:
            try:
                if not await self._store.finish(record, attempt):
                    return None
                self._on_finished(record)
                return record
            except StoreUnavailableError as error:
                log.error("result_not_stored", cause=str(error))
                on_delay(error)
                await asyncio.sleep(STORE_RETRY_SECONDS)
