"""The server's end of a live task's streams; runner/console.c is the other."""

import asyncio
import time
from collections.abc import Callable

from contracts.plan import Piece, Terminal
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.wire import Reply

WINDOW_PIECES = 32
"""How much output may be on its way, or wait here unread."""
INPUT_BYTES = 32 * 1024
"""For one order."""


class Console:
    """What is asked before the task starts is kept for it. What is asked after its end is dropped."""

    def __init__(self) -> None:
        self.closed = False
        self.started_at: float | None = None
        """On the monotonic clock."""
        self.post: Callable[[bytes], None] | None = None
        """Sends an order. The link sets it while the task's script runs."""
        self._heard, self._taken = False, True
        self._input = bytearray()
        self._ends_input = False
        self._signals: dict[int, None] = {}
        self._terminal: Terminal | None = None
        self._pieces: list[Piece] = []
        self._more_pieces = 0
        self._has_output, self._has_room = asyncio.Event(), asyncio.Event()

    @property
    def started(self) -> bool:
        return self.started_at is not None

    async def write(self, data: bytes) -> None:
        """Waits while the task has not read what came before."""
        while len(self._input) > INPUT_BYTES and not self.closed:
            self._has_room.clear()
            await self._has_room.wait()
        if not self.closed:
            self._input += data
            self._order()

    def end_input(self) -> None:
        self._ends_input = True
        self._order()

    def signal(self, number: int) -> None:
        self._signals[number] = None
        self._order()

    def resize(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._order()

    async def read(self) -> list[Piece]:
        """Empty once it is closed. No more comes than the window, and what the reader has since allowed."""
        while not (self._pieces or self.closed):
            self._has_output.clear()
            await self._has_output.wait()
        pieces, self._pieces = self._pieces, []
        return pieces

    def allow(self, pieces: int) -> None:
        self._more_pieces += pieces
        self._order()

    def close(self) -> None:
        self.closed = True
        self._input.clear()
        self._has_output.set()
        self._has_room.set()

    def deliver(self, kind: int, payload: bytearray) -> None:
        self.started_at = self.started_at or time.monotonic()
        if kind == Reply.PIECE:
            self._pieces += wire.pieces_of(payload)
            self._has_output.set()
        else:
            self._heard |= kind == Reply.HEARD
            self._taken |= kind == Reply.TAKEN
            self._order()

    def _order(self) -> None:
        if not (self.post and self._heard):
            return
        data = self._input[: INPUT_BYTES if self._taken else 0]
        del self._input[: len(data)]
        order = wire.Order(
            self._more_pieces,
            next(iter(self._signals), 0),
            *(self._terminal or (0, 0)),
            ends_input=self._ends_input and not self._input,
        )
        if data or any(order):
            self.post(wire.numbers(*order) + data)
            self._heard, self._taken = False, self._taken and not data
            self._more_pieces, self._terminal = 0, None
            self._ends_input &= not order.ends_input
            self._signals.pop(order.signal, None)
            self._has_room.set()
