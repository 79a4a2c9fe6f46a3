"""An engine that is ready for the given settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiodocker import Docker

from contracts.errors import SetupError
from contracts.plan import CORE_IMAGE
from proxy.engine.cache import StepCache
from proxy.engine.engine import Engine
from proxy.engine.probes import PROBE_LIMITS, PROBE_WIDTH
from proxy.languages.loader import Toolchains
from proxy.sandbox.builder import Progress
from proxy.sandbox.container import Capacity
from proxy.sandbox.images import Images
from proxy.sandbox.pool import Pool
from proxy.settings import Settings
from proxy.submissions.batches import HOLDS_PER_WORKER

log = structlog.get_logger()


def _capacity(settings: Settings) -> Capacity:
    workers, workspace_bytes = settings.judge0.count, settings.server.workspace_max_bytes
    slots = settings.faber.max_concurrency
    held = HOLDS_PER_WORKER * workers + 2 * slots  # grading holds a submission and a checker
    demands = [
        (PROBE_WIDTH, PROBE_LIMITS),
        (slots, settings.faber.task_limits()),
        (workers + slots, settings.judge0.compile_limits()),  # grading compiles in a slot
    ]
    return Capacity(
        tasks=sum(count for count, _ in demands),
        task_memory_bytes=sum(count * limits.memory_bytes for count, limits in demands),
        task_pids=sum(count * limits.pids for count, limits in demands),
        workspace_bytes=workspace_bytes,
        snapshot_bytes=settings.server.step_cache_max_bytes + held * workspace_bytes,
    )


@asynccontextmanager
async def open_engine(
    docker: Docker, settings: Settings, toolchains: Toolchains, owner: str, progress: Progress
) -> AsyncIterator[Engine]:
    images = Images(docker, toolchains.recipes)
    try:
        await images.build(CORE_IMAGE, progress)
    except SetupError as error:
        if CORE_IMAGE not in images.installed:
            raise
        log.warning("using_the_last_good_image", cause=str(error))
    async with Pool(docker, images, owner, _capacity(settings)) as pool:
        yield Engine(pool, StepCache(settings.server.step_cache_max_bytes))
