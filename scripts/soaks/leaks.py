"""Whether a server at rest holds more than it did before."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import aiohttp
from aiodocker import Docker

from scripts.soaks.census import census
from scripts.soaks.trial import Trial
from tests.support.server import Server, eventually

SETTLE_SECONDS = 30
ALLOWED_GROWTH = {
    "The server's descriptors": 8,  # the database opens connections as it needs them
    "Mounts on the host": 8,
    "Memory cgroups, dying ones too": 200,
    "The server's memory, MB": 30,
    "The container's memory, MB": 30,
}
"""Nothing else may grow at all."""

Census = dict[str, float]


async def _at_rest(server: Server, docker: Docker, accept: Callable[[Census, Census], bool]) -> Census:
    """Sandboxes go behind their replies, so this counts each second until the last two counts are accepted."""

    async def idle() -> bool:
        (queue,) = await server.call("GET", "/workers")
        return not queue["size"] and not queue["working"]

    await eventually(idle)
    await server.http.close()  # each open connection is one of the server's descriptors
    server.http = aiohttp.ClientSession(server.url, connector=aiohttp.TCPConnector(limit=0))
    counts = []
    for _ in range(SETTLE_SECONDS):
        await asyncio.sleep(1)
        with suppress(OSError):
            counts.append(await census(server, docker))
        if len(counts) > 1 and accept(*counts[-2:]):
            break
    return counts[-1]


def _steady(earlier: Census, later: Census) -> bool:
    return all(earlier[name] == later[name] for name in later.keys() - ALLOWED_GROWTH.keys())


async def settled(server: Server, docker: Docker) -> Census:
    return await _at_rest(server, docker, _steady)


async def promise_no_leak(trial: Trial, server: Server, docker: Docker, before: Census) -> None:
    most = {name: count + ALLOWED_GROWTH.get(name, 0) for name, count in before.items()}
    most |= {"Slots in use": 0, "Live runs": 0}
    after = await _at_rest(server, docker, lambda _, now: all(now[name] <= most[name] for name in most))
    for name, count in after.items():
        trial.promise(name, count <= most[name], f"{before[name]:.0f} -> {count:.0f}, at most {most[name]:.0f}")
