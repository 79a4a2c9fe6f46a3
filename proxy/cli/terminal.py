"""What the commands share: running their coroutine, and showing progress on long work."""

import asyncio
import signal
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click
import uvloop
from rich.console import Console
from rich.text import Text

from contracts.errors import InputError, SandboxUnavailableError, SetupError, StoreUnavailableError
from proxy.clients.text import printable, printable_lines

T = TypeVar("T")
LOG_EVERY_SECONDS = 5
NOT_ACCEPTED, NO_VERDICT, INTERRUPTED = 1, 2, 130


def run(work: Coroutine[Any, Any, T]) -> T:
    try:
        return uvloop.run(work)
    except (SetupError, SandboxUnavailableError, StoreUnavailableError) as error:
        raise click.ClickException(str(error)) from error


@contextmanager
def ending_plainly() -> Iterator[None]:
    """For a command whose status 1 is a verdict, so that an error needs another."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts a background job with it ignored
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # so that it cleans up too
    try:
        yield
    except (InputError, SetupError, click.ClickException) as error:
        click.echo(f"Error: {printable_lines(str(error))}", err=True)
        raise SystemExit(NO_VERDICT) from None
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None


def stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


@contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
    """Shows the latest line: in place on a terminal, and every few seconds in a log."""
    console = Console(stderr=True)
    started = time.monotonic()
    logged = started - LOG_EVERY_SECONDS

    with console.status(title) as status:

        def show(line: str) -> None:
            nonlocal logged
            now = time.monotonic()
            text = f"{title} ({now - started:.0f} s): {printable(line)}"
            status.update(Text(text, no_wrap=True, overflow="ellipsis"))
            if not console.is_terminal and now - logged >= LOG_EVERY_SECONDS:
                logged = now
                click.echo(text[:160], err=True)

        yield show
