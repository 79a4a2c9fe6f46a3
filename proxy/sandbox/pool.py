"""Where a server's sandboxes come from: what both modes share."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Self

from aiodocker import Docker
from aiodocker.volumes import DockerVolume

from contracts.errors import SandboxUnavailableError, SetupError
from proxy.sandbox.container import OWNER_LABEL, Container, remove
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.images.inventory import Images
from proxy.sandbox.sandbox import Sandbox

TEND_SECONDS = 2
Duty = Callable[[], Awaitable[None]]


async def sweep(docker: Docker, owner: str) -> None:
    """Removes what an earlier server with this data directory left."""
    ours = {"label": [f"{OWNER_LABEL}={owner}"]}
    async with asyncio.timeout(CONTROL_SECONDS):
        await asyncio.gather(*map(remove, await docker.containers.list(all=True, filters=json.dumps(ours))))
        for volume in (await docker.volumes.list(filters=ours))["Volumes"] or ():  # type: ignore[no-untyped-call]
            with suppress(*FAILURES):
                await DockerVolume(docker, volume["Name"]).delete()  # type: ignore[no-untyped-call]


async def _again_and_again(duty: Duty) -> None:
    while True:
        with suppress(SandboxUnavailableError, *FAILURES):  # /health and the next plan report it
            await duty()
        await asyncio.sleep(TEND_SECONDS)


class Pool(ABC):
    def __init__(self, docker: Docker, images: Images, owner: str, runtime: str, workspace_bytes: int) -> None:
        self.images = images
        self.workspace_bytes = workspace_bytes
        self._docker = docker
        self._owner = owner
        self._runtime = runtime
        self._lives: dict[asyncio.Task[None], Container] = {}
        self._adding_runner = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._tenders = [asyncio.create_task(_again_and_again(duty)) for duty in self._duties()]
        return self

    async def __aexit__(self, *_: object) -> None:
        for tender in self._tenders:
            tender.cancel()
        for container in self._lives.values():
            container.stop()
        await asyncio.wait([*self._tenders, *self._lives])

    @abstractmethod
    def sandbox(self, image: str, network: str | None = None) -> AbstractAsyncContextManager[Sandbox]: ...

    @abstractmethod
    async def check(self) -> None:
        """Raises SandboxUnavailableError, with the cause, if no sandbox can run."""

    def _duties(self) -> list[Duty]:
        return [self.images.follow]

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

    def _start(self, container: Container) -> None:
        life = asyncio.create_task(container.run(self._docker))
        self._lives[life] = container
        life.add_done_callback(self._lives.pop)
