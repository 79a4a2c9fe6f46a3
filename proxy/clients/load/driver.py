"""Sending jobs all at once, or for a bounded time at a fixed concurrency or a fixed rate of arrival."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from itertools import zip_longest
from typing import Literal

import aiohttp
from msgspec import Struct

from proxy.clients.load.dialects import RefusedError
from proxy.clients.load.scenarios import Exercise

Ending = Literal["right", "wrong", "refused", "failed"]
MAX_UNDER_WAY = 5000
REFUSED_PAUSE_SECONDS = 0.1


class Sample(Struct, frozen=True):
    due_s: float
    """Since the start."""
    latency_s: float
    ending: Ending
    detail: str = ""


class Driver:
    def __init__(
        self, next_job: Callable[[], Exercise], send: Callable[[Exercise], Awaitable[list[str]]], timeout_s: float
    ):
        self.samples: list[Sample] = []
        self._next_job = next_job
        self._send = send
        self._timeout_s = timeout_s
        self._started = time.perf_counter()
        self.under_way = 0

    def elapsed_s(self) -> float:
        return time.perf_counter() - self._started

    async def _ending(self, job: Exercise) -> tuple[Ending, str]:
        if self.under_way > MAX_UNDER_WAY:
            return "failed", f"not sent: {MAX_UNDER_WAY} are unanswered"
        try:
            async with asyncio.timeout(self._timeout_s):
                verdicts = await self._send(job)
        except RefusedError:
            return "refused", ""
        except TimeoutError:
            return "failed", f"no answer in {self._timeout_s:g} s"
        except (aiohttp.ClientError, OSError, ValueError, LookupError, TypeError) as error:
            return "failed", f"{type(error).__name__}: {error}"[:200]
        wrong = next((f"{got}, not {due}" for got, due in zip_longest(verdicts, job.verdicts) if got != due), None)
        return ("wrong", f"{job.language}: {wrong}") if wrong else ("right", "")

    async def _one(self, due_s: float) -> Ending:
        self.under_way += 1
        ending, detail = await self._ending(self._next_job())
        self.under_way -= 1
        self.samples.append(Sample(due_s, self.elapsed_s() - due_s, ending, detail))
        return ending

    async def at_once(self, jobs: int) -> None:
        await asyncio.gather(*(self._one(0) for _ in range(jobs)))

    async def at_concurrency(self, clients: int, seconds: float) -> None:
        async def client() -> None:
            while (now_s := self.elapsed_s()) < seconds:
                if await self._one(now_s) in ("refused", "failed"):
                    await asyncio.sleep(REFUSED_PAUSE_SECONDS)

        await asyncio.gather(*(client() for _ in range(clients)))

    async def at_rate(self, per_second: float, seconds: float) -> None:
        """Latency counts from when a job was due, so a stall here or there is not hidden."""
        async with asyncio.TaskGroup() as group:
            for number in range(math.ceil(per_second * seconds)):
                await asyncio.sleep(number / per_second - self.elapsed_s())
                group.create_task(self._one(min(number / per_second, self.elapsed_s())))
