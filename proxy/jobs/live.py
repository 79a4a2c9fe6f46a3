"""What a class's live runs share. They hold no slot, as they mostly wait for a person."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

from contracts.errors import CapacityError
from proxy.settings import Settings

MESSAGE_SECONDS = 0.0002
"""The least time for a message, or a piece of output. Floods so get only a part of the event loop."""
DIRECTIONS = 2


class LiveRuns:
    def __init__(self, settings: Settings) -> None:
        self._most, self._most_bytes = settings.live.live_max_runs, settings.limits.live_memory_bytes
        self.shares_memory = bool(settings.scheduler.sandbox_memory_max)
        """Whether their memory comes out of the same total as that of other tasks."""
        self.count = self.memory_bytes = 0
        self._free_at = 0.0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.count >= self._most:
            raise CapacityError(f"Too many programs are running live: LIVE_MAX_RUNS is {self._most}")
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1

    @contextmanager
    def memory(self, size_bytes: int) -> Iterator[None]:
        """Never waited for, since those who hold it may do so for an hour."""
        if self.memory_bytes + size_bytes > self._most_bytes:
            raise CapacityError(
                f"This needs {size_bytes} bytes of memory, and live runs hold {self.memory_bytes} of the "
                f"{self._most_bytes} that SANDBOX_MEMORY_MAX leaves them"
            )
        self.memory_bytes += size_bytes
        try:
            yield
        finally:
            self.memory_bytes -= size_bytes

    def wait_seconds(self, messages: int, seconds: float) -> float:
        """For a run that passed so many messages in so long. It waits until all that any run counted has had its
        time, but no longer than keeps it to an equal share. A flood so delays nobody's typing."""
        now, cost = time.monotonic(), messages * MESSAGE_SECONDS
        self._free_at = max(self._free_at, now) + cost
        return max(min(self._free_at - now, cost * DIRECTIONS * self.count - seconds), 0)


class Pace:
    """Of one run, in one direction."""

    def __init__(self, live: LiveRuns) -> None:
        self._live = live
        self._since = time.monotonic()

    async def after(self, messages: int) -> None:
        await asyncio.sleep(self._live.wait_seconds(messages, time.monotonic() - self._since))
        self._since = time.monotonic()
