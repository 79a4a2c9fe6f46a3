"""Many tasks, a tenth of them abusive: every verdict is right, and nothing is left behind."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import aiohttp
from aiodocker import Docker

from proxy.sandbox.docker import connect
from scripts.soaks.census import census
from scripts.soaks.traffic import SETTINGS, Traffic
from scripts.soaks.trial import Trial, logged_errors, serving
from tests.support import judge0 as j
from tests.support.server import Server, eventually

WARM_UP_TASKS = 2000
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


async def soak(trial: Trial) -> None:
    async with connect() as docker, serving(**SETTINGS) as server:
        warm_up, traffic = Traffic(server), Traffic(server)
        await warm_up.run(lambda: warm_up.checked.total() >= min(WARM_UP_TASKS, trial.sizes.tasks / 2), trial.show)
        before = await _at_rest(server, docker, _steady)
        most = {name: count + ALLOWED_GROWTH.get(name, 0) for name, count in before.items()} | {"Slots in use": 0}

        started = time.monotonic()
        await traffic.run(lambda: traffic.checked.total() >= trial.sizes.tasks, trial.show)
        seconds, total = time.monotonic() - started, traffic.checked.total()
        after = await _at_rest(server, docker, lambda _, now: all(now[name] <= most[name] for name in most))

        trial.note("Tasks", f"{total:,} in {seconds:.0f} s, {total / seconds:.0f} a second")
        trial.note("Abusive tasks; requests that were hung up on", f"{traffic.abusive:,}; {traffic.hang_ups:,}")
        trial.note("By kind", ", ".join(f"{kind} {count:,}" for kind, count in traffic.checked.most_common()))
        faults = [fault for each in (warm_up, traffic) for fault in (*each.wrong, *each.unserved)]
        trial.promise_none("Every verdict is right", faults, f"{len(faults)} not")
        statuses = await traffic.stored_statuses()
        unjudged = sum(statuses[status] for status in (j.IN_QUEUE, j.PROCESSING, j.INTERNAL_ERROR))
        trial.promise("Every stored submission is judged", not unjudged, f"{unjudged} of {statuses.total():,} not")
        containers, errors = len(server.events("container_started")), logged_errors(server)
        trial.promise("One container serves throughout", containers == 1, f"{containers} started")
        trial.promise_none("The log has no error", errors, f"{len(errors)}")
        for name, count in after.items():
            trial.promise(name, count <= most[name], f"{before[name]:.0f} -> {count:.0f}, at most {most[name]:.0f}")
