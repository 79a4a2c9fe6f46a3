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
from proxy.jobs.holds import HOLDS_PER_SLOT
from proxy.jobs.scheduler import MOST_BEGUN_PER_SLOT
from proxy.languages.loader import Toolchains
from proxy.sandbox.contained.pool import ContainedPool
from proxy.sandbox.container import Housing
from proxy.sandbox.images.builder import Progress
from proxy.sandbox.images.inventory import Images
from proxy.sandbox.pool import sweep
from proxy.sandbox.surroundings import check_surroundings
from proxy.sandbox.warm.container import Capacity
from proxy.sandbox.warm.pool import WarmPool
from proxy.settings import Settings
from proxy.settings.server import IsolationSettings

log = structlog.get_logger()


def _capacity(classes: Sequence[Settings], machine_bytes: int) -> Capacity:
    server, tasks, memory_bytes, pids, held = classes[0].server, 0, 0, 0, 0
    for settings in classes:
        slots, limits = settings.faber.max_concurrency + settings.judge0.count, settings.limits
        live_runs = settings.live.live_max_runs
        tasks += slots + live_runs
        memory_bytes += limits.tasks_memory_bytes + limits.live_memory_bytes
        pids += slots * max(limits.task.pids, limits.compile.pids) + live_runs * limits.task.pids
        held += live_runs
        held += (2 * MOST_BEGUN_PER_SLOT + HOLDS_PER_SLOT) * slots  # a grading holds a submission and a checker
    return Capacity(
        tasks=tasks + PROBE_WIDTH,
        task_memory_bytes=memory_bytes + PROBE_WIDTH * PROBE_LIMITS.memory_bytes,
        task_pids=pids + PROBE_WIDTH * PROBE_LIMITS.pids,
        workspace_bytes=server.workspace_max_bytes,
        snapshot_bytes=server.step_cache_max_bytes + held * server.workspace_max_bytes,
        data_bytes=server.data_cache_max_bytes,
        live_memory_bytes=machine_bytes // 2,
    )


@asynccontextmanager
async def open_engines(
    docker: Docker, classes: Sequence[Settings], toolchains: Toolchains, owner: str, progress: Progress
) -> AsyncIterator[dict[IsolationSettings, Engine]]:
    """One for each kind of isolation that the classes ask for. They share the images and the step cache."""
    about = await docker.system.info()
    check_surroundings(about, await docker.version())
    images = Images(docker, toolchains.recipes)
    try:
        await images.build(CORE_IMAGE, progress)
    except SetupError as error:
        if CORE_IMAGE not in images.installed:
            raise
        log.warning("using_the_last_good_image", cause=str(error))
    await sweep(docker, owner)
    cache, engines = StepCache(classes[0].server.step_cache_max_bytes), {}
    machine_bytes = about["MemTotal"]
    async with AsyncExitStack() as stack:
        for isolation in dict.fromkeys(settings.isolation for settings in classes):
            capacity = _capacity([settings for settings in classes if settings.isolation == isolation], machine_bytes)
            housing = Housing(owner, isolation.sandbox_runtime, isolation.sandbox_folders)
            pool = (
                WarmPool(docker, images, housing, capacity, cache.data_use)
                if isolation.sandbox_mode == "warm"
                else ContainedPool(docker, images, housing, capacity.workspace_bytes, cache.data_use)
            )
            engines[isolation] = Engine(await stack.enter_async_context(pool), cache)
        yield engines
