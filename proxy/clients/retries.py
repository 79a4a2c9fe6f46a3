"""A request that is sent again for as long as a busy server says when to."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

import aiohttp

BUSY = (429, 503)
PATIENCE_SECONDS = 120


class Answer(NamedTuple):
    status: int
    body: bytes


class Patience:
    """That of one request, which lasts for `seconds` from its first refusal."""

    def __init__(self, show: Callable[[str], object], seconds: float = PATIENCE_SECONDS) -> None:
        self._show = show
        self._seconds = seconds
        self._first_refused: float | None = None

    async def waits_out(self, status: int, headers: Mapping[str, str]) -> bool:
        """Whether the request is to be sent again, now that this has waited."""
        after = headers.get("Retry-After", "")
        if status not in BUSY or not (after.isdecimal() and len(after) < 10):
            return False
        self._first_refused, seconds = self._first_refused or time.monotonic(), max(int(after), 1)
        if time.monotonic() - self._first_refused + seconds > self._seconds:
            return False
        self._show(f"the server answered {status}, so trying again in {seconds} s")
        await asyncio.sleep(seconds)
        return True


async def answer_to(
    send: Callable[[], Awaitable[aiohttp.ClientResponse]],
    show: Callable[[str], object] = id,
    patience_s: float = PATIENCE_SECONDS,
) -> Answer:
    """The last refusal, if the server stays busy for `patience_s` after its first, or gives no time."""
    patience = Patience(show, patience_s)
    while True:
        async with await send() as reply:
            answer = Answer(reply.status, await reply.read())
        if not await patience.waits_out(reply.status, reply.headers):
            return answer
