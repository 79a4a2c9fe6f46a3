"""The user's terminal, while a live run has it."""

import asyncio
import os
import signal
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

STDIN, STDOUT, STDERR = range(3)
PLAIN_SCREEN = b"\x18\x1b[0m\x1b[?25h\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l"
"""No colours, a cursor, the main screen and no reports of the mouse, whatever a program left."""


def is_attended() -> bool:
    """A terminal merges stdout with stderr and adds echo and CRs, so none of them may be a file or a pipe."""
    if not all(map(os.isatty, (STDIN, STDOUT, STDERR))):
        return False
    try:
        return os.tcgetpgrp(STDIN) == os.getpgrp()  # a job in the background is stopped if it takes the terminal
    except OSError:  # not this process's controlling terminal, and so with no background
        return True


def size() -> dict[str, int]:
    cols, rows = os.get_terminal_size(STDOUT)
    return {"cols": cols or 80, "rows": rows or 24}


def write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


@contextmanager
def raw(resized: Callable[[], None]) -> Iterator[None]:
    """What was typed ahead is kept."""
    before, loop = termios.tcgetattr(STDIN), asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGWINCH, resized)
    try:
        tty.setraw(STDIN, termios.TCSANOW)
        yield
    finally:
        loop.remove_signal_handler(signal.SIGWINCH)
        with suppress(termios.error):  # the terminal has gone
            termios.tcsetattr(STDIN, termios.TCSADRAIN, before)


async def read() -> bytes:
    """Empty once the terminal has gone."""
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(STDIN, ready.set)
    os.set_blocking(STDIN, True)  # uvloop has just changed that, for stdout and the shell too
    try:
        await ready.wait()
        return os.read(STDIN, 4096)
    except OSError:
        return b""
    finally:
        loop.remove_reader(STDIN)
