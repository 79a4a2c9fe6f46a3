"""CLIENT_TIMEOUT_MS, for a client that sends its body or reads its reply. aiohttp times an idle connection."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from aiohttp import web

LEAST_BYTES_PER_SECOND = 8000
CHECKS_PER_TIMEOUT = 8


def extended(deadline: float, moved_bytes: int, latest: float) -> float:
    """Bytes buy time, of which little can be saved up. So a slow link goes on, and a drip does not."""
    return min(deadline + moved_bytes / LEAST_BYTES_PER_SECOND, latest)


class Readers:
    """Closes the connections whose replies are not being read. One timer serves them all."""

    def __init__(self, seconds: float, on_closed: Callable[[], object]) -> None:
        self._seconds = seconds
        self._on_closed = on_closed
        self._watched: dict[asyncio.Transport, tuple[int, float]] = {}
        """What each had yet to send at the last check, and its deadline."""

    def watch(self, transport: asyncio.Transport | None) -> None:
        if transport:
            self._watched.setdefault(transport, (0, 0))

    async def watching(self, _: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(self._keep_checking())
        yield
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    async def _keep_checking(self) -> None:
        while True:
            await asyncio.sleep(self._seconds / CHECKS_PER_TIMEOUT)
            self._check(asyncio.get_running_loop().time())

    def _check(self, now: float) -> None:
        latest = now + self._seconds
        for transport, (before, deadline) in list(self._watched.items()):
            unsent = transport.get_write_buffer_size()
            deadline = extended(deadline, abs(before - unsent), latest) if before and unsent else latest
            self._watched[transport] = unsent, deadline
            if deadline < now:
                transport.abort()
                self._on_closed()
            if deadline < now or (transport.is_closing() and not unsent):
                del self._watched[transport]
