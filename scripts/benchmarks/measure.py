"""Timing things in turn, so that a change in the machine's speed falls on all alike."""

import asyncio
import itertools
import statistics
import time
import uuid
from collections.abc import Awaitable, Callable

Samples = Callable[[], Awaitable[list[float]]]


def timed(work: Callable[[], Awaitable[object]], count: int = 1) -> Samples:
    async def samples() -> list[float]:
        seconds = []
        for _ in range(count):
            started = time.perf_counter()
            await work()
            seconds.append(time.perf_counter() - started)
        return seconds

    return samples


def saturated(work: Callable[[], Awaitable[object]], count: int, clients: int) -> Samples:
    """Seconds for each piece of work, when there is always more of it."""

    async def samples() -> list[float]:
        left = itertools.count(count, -1)

        async def client() -> None:
            while next(left) > 0:
                await work()

        started = time.perf_counter()
        await asyncio.gather(*(client() for _ in range(clients)))
        return [(time.perf_counter() - started) / count]

    return samples


async def medians(rounds: int, **contenders: Samples) -> dict[str, float]:
    """The first round warms up, and is not counted."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(rounds + 1):
        for name, samples in contenders.items():
            taken = await samples()
            seconds[name] += taken if number else []
    return {name: statistics.median(values) for name, values in seconds.items()}


def fresh(source: str) -> str:
    """The same program, as a source that no cache has seen: blanks at the end suit every language."""
    return source + "".join(" \n"[int(bit)] for bit in f"{uuid.uuid4().int % 2**48:b}") + "\n"


def expect(got: object, wanted: object) -> None:
    if got != wanted:
        raise SystemExit(f"A wrong answer ends the benchmark: wanted {wanted!r}, got {got!r:.2000}")


def report(work: str, ours: float, other: str, theirs: float, most: float | None = None) -> None:
    """`most` is the target for our time over theirs."""
    ratio = ours / theirs
    verdict = "" if most is None else f"  target {most:.3g}: {'met' if ratio <= most else 'MISSED'}"
    print(f"{work:<44}{ours * 1000:>9.2f} ms = {ratio:6.3f} x {other} ({theirs * 1000:.2f} ms){verdict}", flush=True)
