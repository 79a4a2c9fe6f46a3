"""Engines that are ready for the given settings."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

import structlog
from aiodocker import Docker

from contracts.errors import SetupError
from contracts.plan import CORE_IMAGE
from proxy.engine.cache import StepCache
from proxy.engine.engine import Engine
from proxy.engine.probes import PROBE_LIMITS, PROBE_WIDTH
from proxy.jobs.batches import HOLDS_PER_WORKER
from proxy.languages.loader import Toolchains
from proxy.sandbox.contained.pool import ContainedPool
from proxy.sandbox.images.builder import Progress
from proxy.sandbox.images.inventory import Images
from proxy.sandbox.pool import sweep
from proxy.sandbox.warm.container import Capacity
from proxy.sandbox.warm.pool import WarmPool
from proxy.settings import Settings
from proxy.settings.server import IsolationSettings

log = structlog.get_logger()


def _capacity(classes: Sequence[Settings]) -> Capacity:
    server, demands, held = classes[0].server, [(PROBE_WIDTH, PROBE_LIMITS)], 0
    for settings in classes:
        slots, workers = settings.faber.max_concurrency, settings.judge0.count
        demands.append((slots, settings.faber.task_limits()))
        demands.append((workers + slots, settings.judge0.compile_limits()))  # grading compiles in a slot
        held += HOLDS_PER_WORKER * workers + 2 * slots  # grading holds a submission and a checker
    return Capacity(
        tasks=sum(count for count, _ in demands),
        task_memory_bytes=sum(count * limits.memory_bytes for count, limits in demands),
        task_pids=sum(count * limits.pids for count, limits in demands),
        workspace_bytes=server.workspace_max_bytes,
        snapshot_bytes=server.step_cache_max_bytes + held * server.workspace_max_bytes,
    )


@asynccontextmanager
async def open_engines(
    docker: Docker, classes: Sequence[Settings], toolchains: Toolchains, owner: str, progress: Progress
) -> AsyncIterator[dict[IsolationSettings, Engine]]:
    """One for each kind of isolation that the classes ask for. They share the images and the step cache."""
    images = Images(docker, toolchains.recipes)
    try:
        await images.build(CORE_IMAGE, progress)
    except SetupError as error:
        if CORE_IMAGE not in images.installed:
            raise
        log.warning("using_the_last_good_image", cause=str(error))
    await sweep(docker, owner)
    cache, engines = StepCache(classes[0].server.step_cache_max_bytes), {}
    async with AsyncExitStack() as stack:
        for isolation in dict.fromkeys(settings.isolation for settings in classes):
            capacity = _capacity([settings for settings in classes if settings.isolation == isolation])
            pool = (
                WarmPool(docker, images, owner, isolation.sandbox_runtime, capacity)
                if isolation.sandbox_mode == "warm"
                else ContainedPool(docker, images, owner, isolation.sandbox_runtime, capacity.workspace_bytes)
            )
            engines[isolation] = Engine(await stack.enter_async_context(pool), cache)
        yield engines
