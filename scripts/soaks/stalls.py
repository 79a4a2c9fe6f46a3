"""Whether the server's event loop is ever held."""

import asyncio
import http.client
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from scripts.soaks.trial import Trial
from tests.support.server import Server

MOST_STALL_SECONDS = 0.1


@asynccontextmanager
async def pinging(server: Server, headers: dict[str, str]) -> AsyncIterator[list[float]]:
    """From a thread, so that this client's own event loop does not count."""
    seconds: list[float] = []
    done = threading.Event()

    def ping() -> None:
        connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
        while not done.wait(0.005):
            started = time.perf_counter()
            connection.request("GET", "/version", headers=headers)
            connection.getresponse().read()
            seconds.append(time.perf_counter() - started)
        connection.close()

    pinger = asyncio.create_task(asyncio.to_thread(ping))
    try:
        yield seconds
    finally:
        done.set()
        await pinger


def promise_no_stall(trial: Trial, name: str, seconds: list[float]) -> None:
    slowest = max(seconds, default=0)
    trial.promise(f"{name}: no ping takes 100 ms", slowest < MOST_STALL_SECONDS, f"{slowest * 1000:.0f} ms")
