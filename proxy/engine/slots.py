"""Slots: how many tasks may run at once."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager


class Slots:
    def __init__(self, total: int) -> None:
        self.total = total
        self.in_use = 0
        self._line: deque[asyncio.Future[None]] = deque()

    @property
    def waiting(self) -> int:
        return len(self._line)

    def has_room(self, count: int) -> bool:
        return self.in_use + count <= self.total

    @contextmanager
    def take(self, count: int) -> Iterator[None]:
        """For a caller that has just seen that there is room."""
        self.in_use += count
        try:
            yield
        finally:
            self._give_back(count)

    @asynccontextmanager
    async def wait_for_one(self) -> AsyncIterator[None]:
        """First come, first served."""
        turn = asyncio.get_running_loop().create_future()
        self._line.append(turn)
        self._give_back(0)
        try:
            await asyncio.shield(turn)
            yield
        finally:
            if turn.done():
                self._give_back(1)
            else:
                self._line.remove(turn)

    def _give_back(self, count: int) -> None:
        self.in_use -= count
        while self._line and self.has_room(1):
            self.in_use += 1
            self._line.popleft().set_result(None)
