"""Shutting down: refuse new work, give what is under way some time, then cut it off."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class ShuttingDownError(Exception):
    def __init__(self) -> None:
        super().__init__("The server is shutting down")


class Drain:
    def __init__(self) -> None:
        self.draining = False
        self._under_way: set[asyncio.Timeout] = set()
        self._idle = asyncio.Event()

    @asynccontextmanager
    async def work(self) -> AsyncIterator[None]:
        if self.draining:
            raise ShuttingDownError
        cutoff = asyncio.timeout(None)
        try:
            async with cutoff:
                self._under_way.add(cutoff)
                yield
        except TimeoutError:
            if cutoff.expired():
                raise ShuttingDownError from None
            raise
        finally:
            self._under_way.discard(cutoff)
            if self.draining and not self._under_way:
                self._idle.set()

    async def finish(self, timeout_ms: int) -> None:
        self.draining = True
        for cutoff in self._under_way:
            cutoff.reschedule(asyncio.get_running_loop().time() + timeout_ms / 1000)
        if self._under_way:
            await self._idle.wait()
