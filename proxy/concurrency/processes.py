"""Pure functions run in child processes.

A thread will not do for work on large values: sorting, parsing and freeing them hold the interpreter's lock, and
so the event loop, for seconds, and a thread cannot be stopped when its request is.
"""

import asyncio
import gc
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import Any, TypeVar

from contracts.errors import SandboxUnavailableError

T = TypeVar("T")

QUICK_BYTES = 4096
"""Work on no more than this stays on the event loop, as the trip would cost more."""
IDLE_SECONDS = 20


class Processes:
    """Starts children as they are needed, and lets each go when it has been idle for a while."""

    def __init__(self, most: int) -> None:
        self._turns = asyncio.Semaphore(most)
        self._idle: dict[Popen[bytes], asyncio.TimerHandle] = {}
        self._threads = ThreadPoolExecutor(most)
        """On a blocking pipe, pickle sends and receives large values without copying them or holding the loop."""

    async def __aenter__(self) -> "Processes":
        return self

    async def __aexit__(self, *_: object) -> None:
        for child in list(self._idle):
            self._end(child)
        await asyncio.to_thread(self._threads.shutdown)

    async def compute(self, function: Callable[..., T], *arguments: Any, size_bytes: int) -> T:
        """Its result or its exception. The child imports the function's module, which should therefore be light."""
        if size_bytes <= QUICK_BYTES:
            return function(*arguments)
        async with self._turns:
            child, loop = self._child(), asyncio.get_running_loop()
            try:
                result, error = await loop.run_in_executor(self._threads, _exchange, child, (function, arguments))
            except BaseException:
                self._end(child)
                raise
            self._idle[child] = loop.call_later(IDLE_SECONDS, self._end, child)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def _child(self) -> Popen[bytes]:
        while self._idle:
            child, timer = self._idle.popitem()
            timer.cancel()
            if child.poll() is None:
                return child
        # In a session of its own, so that Ctrl+C leaves it to finish while the server drains.
        command = (sys.executable, "-P", "-m", __name__)
        return Popen(command, stdin=PIPE, stdout=PIPE, start_new_session=True)

    def _end(self, child: Popen[bytes]) -> None:
        if timer := self._idle.pop(child, None):
            timer.cancel()
        child.kill()
        self._threads.submit(child.communicate)


def _exchange(child: Popen[bytes], call: object) -> Any:
    assert child.stdin
    assert child.stdout
    try:
        pickle.dump(call, child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise SandboxUnavailableError("The process that compares answers was lost") from None


def _answer() -> tuple[object, Exception | None]:
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error


def _serve() -> None:
    """The child's side. It ends when the server does, as its pipes then close."""
    gc.disable()  # a collection walks every value made so far, which doubles the time to parse a large one
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            pickle.dump(_answer(), sys.stdout.buffer)
            sys.stdout.buffer.flush()
            gc.collect(0)


if __name__ == "__main__":
    _serve()
