"""The compiles that a batch's jobs share."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from proxy.engine.cache import Hold

HOLDS_PER_SLOT = 4
IDLE_SECONDS = 30


class Holds:
    """Each takes memory in the container, so only those used last are kept, and only for a while."""

    def __init__(self, slots: int) -> None:
        self._most_idle = HOLDS_PER_SLOT * slots
        self._holds: dict[str, Hold] = {}
        self._users: Counter[str] = Counter()
        self._idle: dict[str, asyncio.TimerHandle] = {}

    @contextmanager
    def of(self, batch: str) -> Iterator[Hold]:
        if timer := self._idle.pop(batch, None):
            timer.cancel()
        self._users[batch] += 1
        try:
            yield self._holds.setdefault(batch, Hold())
        finally:
            self._users -= Counter([batch])
            if batch not in self._users:
                self._idle[batch] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._release, batch)
            if len(self._idle) > self._most_idle:
                self._release(next(iter(self._idle)))

    def _release(self, batch: str) -> None:
        self._idle.pop(batch).cancel()
        self._holds.pop(batch).release()
