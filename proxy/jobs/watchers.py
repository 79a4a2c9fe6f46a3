"""Requests that wait for something in the store to change."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

RECHECK_SECONDS = 5
"""A notice that is sent while a connection is down is lost, so a waiting request also looks now and then."""


class Watchers:
    def __init__(self) -> None:
        self._events: dict[str, set[asyncio.Event]] = {}

    def count(self, subject: str) -> int:
        return len(self._events.get(subject, ()))

    def subjects(self) -> Iterable[str]:
        return self._events.keys()

    @contextmanager
    def watching(self, subject: str) -> Iterator[Callable[[], Awaitable[None]]]:
        """Gives a way to wait until the subject may have changed since the last wait."""
        event = asyncio.Event()

        async def change() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_SECONDS):
                    await event.wait()
            event.clear()

        self._events.setdefault(subject, set()).add(event)
        try:
            yield change
        finally:
            self._events[subject].remove(event)
            if not self._events[subject]:
                del self._events[subject]

    def wake(self, subject: str) -> None:
        for event in self._events.get(subject, ()):
            event.set()
