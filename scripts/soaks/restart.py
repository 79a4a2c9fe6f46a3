"""The Docker engine is stopped under load, and later killed. The server is left to recover by itself."""

import asyncio
import signal
import time

from proxy.jobs.execution import FOR_A_VERDICT
from scripts.soaks.private_engine import PrivateEngine, private_engine
from scripts.soaks.traffic import SETTINGS, Traffic
from scripts.soaks.trial import Trial, serving
from tests.support import judge0 as j
from tests.support.faber import HEALTH, until_slots_in_use
from tests.support.server import Server, eventually

RECOVERY_SECONDS = 30


async def _restart(trial: Trial, engine: PrivateEngine, server: Server, number: signal.Signals) -> float:
    """How long the outage was, at most."""
    containers = len(server.events("container_started"))

    async def recovered() -> bool:
        async with server.http.get(HEALTH) as reply:
            return reply.status == 200 and len(server.events("container_started")) > containers

    signalled = time.monotonic()
    await engine.stop(number)
    stopped = time.monotonic()
    await engine.start()
    back = time.monotonic()
    await eventually(recovered, 4 * RECOVERY_SECONDS)
    seconds = time.monotonic() - back
    figures = f"{seconds:.1f} s; the engine took {stopped - signalled:.1f} s to stop and {back - stopped:.1f} to start"
    trial.promise(
        f"{number.name}: healthy within {RECOVERY_SECONDS} s of the engine", seconds < RECOVERY_SECONDS, figures
    )
    return time.monotonic() - signalled


async def soak(trial: Trial) -> None:
    async with private_engine() as engine:
        trial.show("copying the core image to an engine of its own")
        await engine.copy_core_image()
        async with serving(DOCKER_HOST=engine.url, **SETTINGS) as server:
            traffic, over, outages = Traffic(server), asyncio.Event(), []
            async with asyncio.TaskGroup() as group:
                group.create_task(traffic.run(over.is_set, trial.show))
                for number in (signal.SIGTERM, signal.SIGKILL):
                    await asyncio.sleep(trial.sizes.seconds / 2)
                    outages.append(await _restart(trial, engine, server, number))
                over.set()
            trial.promise_none("Nothing is blamed on a student", traffic.wrong, str(traffic))
            lost = (await traffic.stored_statuses())[j.INTERNAL_ERROR]
            kept, figures = (
                not lost or max(outages) > FOR_A_VERDICT.outage_seconds,
                f"{lost} lost; {max(outages):.0f} s at most",
            )
            trial.promise(f"Submissions outlast an outage of up to {FOR_A_VERDICT.outage_seconds} s", kept, figures)

            after = Traffic(server)
            await after.run(lambda: after.checked.total() + len(after.unserved) >= 20 * trial.sizes.seconds, trial.show)
            trial.promise_none("Afterwards all is served, and right", after.wrong + after.unserved, str(after))
            await until_slots_in_use(server, 0)
