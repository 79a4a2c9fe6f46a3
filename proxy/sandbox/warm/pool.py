"""The warm containers of one server: started on first use, replaced when lost, stopped when idle."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiodocker import Docker

from contracts.errors import SandboxUnavailableError
from contracts.plan import CORE_IMAGE
from proxy.sandbox.container import Housing
from proxy.sandbox.data import DataUse
from proxy.sandbox.images.inventory import Images
from proxy.sandbox.pool import Duty, Meeting, Pool
from proxy.sandbox.warm.container import Capacity, WarmContainer
from proxy.sandbox.warm.sandbox import WarmSandbox

IDLE_SECONDS = 600
TRUSTED_SECONDS = 1
"""After a trial. /health needs no key, and anyone could otherwise keep one running."""


class WarmPool(Pool):
    def __init__(self, docker: Docker, images: Images, housing: Housing, capacity: Capacity, data: DataUse) -> None:
        super().__init__(docker, images, housing, capacity.workspace_bytes, data)
        self._capacity = capacity
        self._warm: dict[str, WarmContainer] = {}
        """By image tag, so that plans under way finish in the old container when an image changes."""

    @asynccontextmanager
    async def sandbox(self, image: str, network: str | None = None) -> AsyncIterator[WarmSandbox]:
        """A plan on a network gets a container to itself, as it has to share that container's."""
        container = self._new(await self._tag(image), network) if network else await self._container(image)
        try:
            async with self._sandbox_in(container) as sandbox:
                yield sandbox
        finally:
            if network:
                container.stop()

    @asynccontextmanager
    async def meeting(self, image: str) -> AsyncIterator[Meeting]:
        container = await self._container(image)
        await container.ready()
        number = next(container.kept_numbers)
        try:
            async with self._sandbox_in(container, number) as host:
                yield Meeting(host, lambda: self._sandbox_in(container, number))
        finally:
            container.drop(number)

    @asynccontextmanager
    async def _sandbox_in(self, container: WarmContainer, meeting: int = 0) -> AsyncIterator[WarmSandbox]:
        container.users += 1
        try:
            await container.ready()
            sandbox = WarmSandbox(container)
            sandbox.meeting = meeting
            try:
                yield sandbox
            finally:
                await sandbox.close()
        finally:
            container.users -= 1
            container.last_used = time.monotonic()

    async def _try_a_plan(self) -> None:
        """A container that cannot run it is replaced, unless that would cut other plans short."""
        container = await self._container(CORE_IMAGE)
        await container.ready()
        if time.monotonic() < container.trusted_until:
            return
        try:
            await super()._try_a_plan()
            container.trusted_until = time.monotonic() + TRUSTED_SECONDS
        except SandboxUnavailableError:
            if not container.users:
                container.stop()
            raise

    async def _container(self, image: str) -> WarmContainer:
        tag = await self._tag(image)
        container = self._warm.get(tag)
        if not (container and container.alive):
            container = self._warm[tag] = self._new(tag)
        return container

    def _new(self, tag: str, network: str | None = None) -> WarmContainer:
        container = WarmContainer(tag, self.housing, self._capacity, network, self.data)
        self._start(container)
        return container

    def _duties(self) -> list[Duty]:
        return [*super()._duties(), self._tend]

    async def _tend(self) -> None:
        core = await self._container(CORE_IMAGE)
        for tag, container in list(self._warm.items()):
            if container.users:
                continue
            container.shed_spares()
            if container is not core and time.monotonic() - container.last_used > IDLE_SECONDS:
                self._warm.pop(tag).stop()
