"""Running coroutines side by side, so that none outlives another's failure."""

import asyncio
import traceback
from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


async def _in_a_group(works: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(work) for work in works]
    return [task.result() for task in tasks]


async def together(works: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Their results in order. The first error ends the rest, and is raised as itself for callers to catch."""
    try:
        return await _in_a_group(works)
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # or cycles keep all that the works held until a collection
        if not isinstance(error, ExceptionGroup):
            raise
        first = [error.exceptions[0]]
    raise first.pop() from None  # with neither the group nor this frame left to refer to it
