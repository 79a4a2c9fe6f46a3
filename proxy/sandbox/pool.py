"""Where a server's sandboxes come from: what both modes share."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import NamedTuple, Self

import structlog
from aiodocker import Docker
from aiodocker.volumes import DockerVolume

from contracts.errors import SandboxUnavailableError, SetupError
from contracts.plan import CORE_IMAGE, KIB, MIB, Limits, Task
from proxy.sandbox.container import OWNER_LABEL, Container, Housing, remove
from proxy.sandbox.data import DataUse
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.images.inventory import Images
from proxy.sandbox.sandbox import Sandbox

log = structlog.get_logger()

TEND_SECONDS = 2
TRIAL_MS = 60_000
TRIAL = Task(
    argv=("true",), limits=Limits(wall_ms=TRIAL_MS, cpu_ms=TRIAL_MS, memory_bytes=16 * MIB, pids=1, output_bytes=KIB)
)
Duty = Callable[[], Awaitable[None]]


class Meeting(NamedTuple):
    """A sandbox for a host, and a way to get one for each of its guests."""

    host: Sandbox
    guest: Callable[[], AbstractAsyncContextManager[Sandbox]]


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
        try:
            with suppress(SandboxUnavailableError, *FAILURES):  # /health and the next plan report it
                await duty()
        except Exception:
            log.exception("sandbox_upkeep_failed")
        await asyncio.sleep(TEND_SECONDS)


class Pool(ABC):
    def __init__(self, docker: Docker, images: Images, housing: Housing, workspace_bytes: int, data: DataUse) -> None:
        self.images = images
        self.housing = housing
        self.data = data
        self.workspace_bytes = workspace_bytes
        self._docker = docker
        self._lives: dict[asyncio.Task[None], Container] = {}
        self._adding_runner = asyncio.Lock()
        self._trial: asyncio.Task[str | None] | None = None

    async def __aenter__(self) -> Self:
        self._tenders = [asyncio.create_task(_again_and_again(duty)) for duty in self._duties()]
        return self

    async def __aexit__(self, *_: object) -> None:
        works = [*self._tenders, self._trial] if self._trial else self._tenders
        for work in works:
            work.cancel()
        for container in self._lives.values():
            container.stop()
        await asyncio.wait([*works, *self._lives])

    @abstractmethod
    def sandbox(self, image: str, network: str | None = None) -> AbstractAsyncContextManager[Sandbox]: ...

    @abstractmethod
    def meeting(self, image: str) -> AbstractAsyncContextManager[Meeting]: ...

    async def check(self) -> None:
        """Raises SandboxUnavailableError, with the cause, if a plan cannot run. Those who ask at once share
        one trial, which goes on if they give up: /health needs no key."""
        if not self._trial or self._trial.done():
            self._trial = asyncio.create_task(self._fault())
        if cause := await asyncio.shield(self._trial):
            raise SandboxUnavailableError(cause)

    async def _fault(self) -> str | None:
        try:
            await self._try_a_plan()
        except SandboxUnavailableError as error:
            return str(error)
        except Exception as error:
            log.exception("sandbox_check_failed")
            return f"The sandbox failed: {error!r}"
        return None

    async def _try_a_plan(self) -> None:
        async with self.sandbox(CORE_IMAGE) as sandbox:
            (result,) = await sandbox.run([TRIAL], TRIAL_MS, ends_plan=True)
        if not result.succeeded:
            raise SandboxUnavailableError(f"The sandbox cannot run a program: {result.error or result.outcome}")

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
