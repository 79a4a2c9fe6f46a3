"""Pure functions run in child processes.

A thread will not do for work on large values: sorting, parsing and freeing them hold the interpreter's lock, and
so the event loop, for seconds, and a thread cannot be stopped when its request is.
"""

import asyncio
import gc
import pickle
import struct
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from contracts.errors import SandboxUnavailableError

T = TypeVar("T")

QUICK_BYTES = 4096
"""Work on no more than this stays on the event loop, as the trip would cost more."""
IDLE_SECONDS = 20
SIZE = struct.Struct("<Q")


class Processes:
    """Starts children as they are needed, and lets each go when it has been idle for a while."""

    def __init__(self, most: int) -> None:
        self._turns = asyncio.Semaphore(most)
        self._idle: dict[Process, asyncio.TimerHandle] = {}
        self._ending: set[asyncio.Task[Any]] = set()

    async def __aenter__(self) -> "Processes":
        return self

    async def __aexit__(self, *_: object) -> None:
        for child in list(self._idle):
            self._end(child)
        await asyncio.gather(*self._ending)

    async def compute(self, function: Callable[..., T], *arguments: Any, size_bytes: int) -> T:
        """Its result or its exception. The child imports the function's module, which should therefore be light."""
        if size_bytes <= QUICK_BYTES:
            return function(*arguments)
        async with self._turns:
            child = await self._child()
            try:
                result, error = await _exchange(child, (function, arguments))
            except BaseException:
                self._end(child)
                raise
            self._idle[child] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._end, child)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    async def _child(self) -> Process:
        while self._idle:
            child, timer = self._idle.popitem()
            timer.cancel()
            if child.returncode is None:
                return child
        # In a session of its own, so that Ctrl+C leaves it to finish while the server drains.
        command = (sys.executable, "-P", "-m", __name__)
        return await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, start_new_session=True)

    def _end(self, child: Process) -> None:
        if timer := self._idle.pop(child, None):
            timer.cancel()
        with suppress(ProcessLookupError):
            child.kill()
        self._ending.add(ending := asyncio.create_task(child.communicate()))
        ending.add_done_callback(self._ending.discard)


async def _exchange(child: Process, call: object) -> Any:
    assert child.stdin
    assert child.stdout
    try:
        child.stdin.write(pickle.dumps(call))
        await child.stdin.drain()
        (size,) = SIZE.unpack(await child.stdout.readexactly(SIZE.size))
        return pickle.loads(await child.stdout.readexactly(size))
    except (OSError, EOFError, RuntimeError):
        raise SandboxUnavailableError("The process that compares answers was lost") from None


def _answer() -> bytes:
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        return pickle.dumps((None, error))


def _serve() -> None:
    """The child's side. It ends when the server does, as its pipes then close."""
    gc.disable()  # a collection walks every value made so far, which doubles the time to parse a large one
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while answer := _answer():
            sys.stdout.buffer.writelines((SIZE.pack(len(answer)), answer))
            sys.stdout.buffer.flush()
            gc.collect(0)


if __name__ == "__main__":
    _serve()
