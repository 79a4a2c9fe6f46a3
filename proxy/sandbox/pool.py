"""The warm containers of one server: started on first use, replaced when lost, stopped when idle."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog
from aiodocker import Docker

from contracts.errors import SandboxUnavailableError, SetupError
from contracts.plan import CORE_IMAGE
from proxy.sandbox.container import OWNER_LABEL, Capacity, Container, remove
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.images import Images
from proxy.sandbox.sandbox import Sandbox

log = structlog.get_logger()

TEND_SECONDS = 2
IDLE_SECONDS = 600


class Pool:
    def __init__(self, docker: Docker, images: Images, owner: str, capacity: Capacity) -> None:
        self.images = images
        self.capacity = capacity
        self._docker = docker
        self._owner = owner
        self._warm: dict[str, Container] = {}
        """By image tag, so that plans under way finish in the old container when an image changes."""
        self._lives: dict[asyncio.Task[None], Container] = {}
        self._adding_runner = asyncio.Lock()

    async def __aenter__(self) -> "Pool":
        await self._sweep()
        self._tender = asyncio.create_task(self._tend())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._tender.cancel()
        for container in self._lives.values():
            container.stop()
        await asyncio.wait([self._tender, *self._lives])

    @asynccontextmanager
    async def sandbox(self, image: str, network: str | None = None) -> AsyncIterator[Sandbox]:
        """A plan on a network gets a container to itself, as it has to share that container's."""
        container = self._start(await self._tag(image), network) if network else await self.warm(image)
        container.users += 1
        try:
            await self._ready(container)
            sandbox = Sandbox(container)
            try:
                yield sandbox
            finally:
                await sandbox.close()
        finally:
            container.users -= 1
            container.last_used = time.monotonic()
            if network:
                container.stop()

    async def warm(self, image: str) -> Container:
        tag = await self._tag(image)
        container = self._warm.get(tag)
        if not (container and container.alive):
            container = self._warm[tag] = self._start(tag)
        await self._ready(container)
        return container

    async def _tag(self, name: str) -> str:
        if not (image := self.images.installed.get(name)):
            raise SandboxUnavailableError(f"The {name} image is missing. Run: judgeport images build {name}")
        if not self.images.has_runner(image):
            try:
                async with self._adding_runner:
                    await self.images.add_runner(image, lambda line: None)
            except (SetupError, *FAILURES) as error:
                raise SandboxUnavailableError(f"Cannot add the runner to the {name} image: {error}") from error
        return image.tag

    def _start(self, tag: str, network: str | None = None) -> Container:
        container = Container(tag, self.capacity, network)
        container.last_used = time.monotonic()
        life = asyncio.create_task(container.run(self._docker, self._owner))
        self._lives[life] = container
        life.add_done_callback(self._lives.pop)
        return container

    @staticmethod
    async def _ready(container: Container) -> None:
        await container.ready.wait()
        if container.failure:
            raise SandboxUnavailableError(container.failure)

    async def _sweep(self) -> None:
        """Removes what an earlier server with this data directory left."""
        async with asyncio.timeout(CONTROL_SECONDS):
            label = json.dumps({"label": [f"{OWNER_LABEL}={self._owner}"]})
            leftovers = await self._docker.containers.list(all=True, filters=label)
        await asyncio.gather(*map(remove, leftovers))

    async def _tend(self) -> None:
        while True:
            await asyncio.sleep(TEND_SECONDS)
            with suppress(SandboxUnavailableError, *FAILURES):  # /health and the next plan report it
                await self.images.refresh()
                core = await self.warm(CORE_IMAGE)
                for tag, container in list(self._warm.items()):
                    idle = not container.users and time.monotonic() - container.last_used > IDLE_SECONDS
                    if idle and container is not core:
                        self._warm.pop(tag).stop()
