"""Keeping long computations off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


async def compute(work: Callable[[], T], *, slow: bool) -> T:
    """Small work stays on the event loop, as the trip to a thread would cost more."""
    return await asyncio.to_thread(work) if slow else work()
