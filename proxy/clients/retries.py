"""A request that is sent again for as long as a busy server says when to."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import aiohttp

BUSY = (429, 503)
PATIENCE_SECONDS = 120


class Answer(NamedTuple):
    status: int
    body: bytes


async def answer_to(
    send: Callable[[], Awaitable[aiohttp.ClientResponse]],
    show: Callable[[str], object] = id,
    patience_s: float = PATIENCE_SECONDS,
) -> Answer:
    """The last refusal, if the server stays busy for `patience_s` after its first, or gives no time."""
    first_refused = None
    while True:
        async with await send() as reply:
            answer, after = Answer(reply.status, await reply.read()), reply.headers.get("Retry-After", "")
        if answer.status not in BUSY or not (after.isdecimal() and len(after) < 10):
            return answer
        first_refused, seconds = first_refused or time.monotonic(), max(int(after), 1)
        if time.monotonic() - first_refused + seconds > patience_s:
            return answer
        show(f"the server answered {answer.status}, so trying again in {seconds} s")
        await asyncio.sleep(seconds)
