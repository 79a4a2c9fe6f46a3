"""A container that the runner is in: what all kinds have in common, its start and its end."""

import asyncio
import secrets
from contextlib import AsyncExitStack, suppress
from typing import Any, NamedTuple

import structlog
from aiodocker import Docker
from aiodocker.containers import DockerContainer
from aiodocker.stream import Stream

from contracts.errors import SandboxUnavailableError
from contracts.paths import MAX_ENTRIES, SharedFolder
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.images.inventory import RUNNER
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.link import Channel, Link
from proxy.sandbox.protocol.wire import Command, Reply

log = structlog.get_logger()

OWNER_LABEL = "judgeport.owner"
WORKSPACE_FILES = MAX_ENTRIES + 1
"""Files, folders and links, of which the workspace's own folder is one."""

CAPABILITIES = {
    "SETUID": "a user for each plan",
    "SETGID": "a group for each plan",
    "SETPCAP": "emptying the bounding set",
    "KILL": "ending tasks",
    "CHOWN": "giving tasks their files and pipes",
    "DAC_OVERRIDE": "reading and writing a workspace",
    "FOWNER": "setting the modes and times of a task's files",
}

MASKED_PATHS = (
    *("/proc/sched_debug", "/proc/timer_list", "/proc/timer_stats", "/proc/latency_stats"),
    *("/proc/keys", "/proc/key-users", "/proc/cmdline", "/proc/kallsyms", "/proc/interrupts"),
    *("/proc/locks", "/proc/pressure", "/proc/acpi", "/proc/scsi", "/proc/asound"),
)
"""Paths in a fresh /proc that anyone may read, and that tell of other processes or of the host."""

Settings = dict[str, Any]
"""As Docker's API takes them."""


class Housing(NamedTuple):
    """What all of a pool's containers have."""

    owner: str
    runtime: str = ""
    folders: tuple[SharedFolder, ...] = ()

    def mounts(self) -> list[Settings]:
        """Without what is mounted below a folder, which would stay writable."""
        return [
            {
                "Type": "bind",
                "Source": source,
                "Target": target,
                "ReadOnly": True,
                "BindOptions": {"NonRecursive": True},
            }
            for source, target in self.folders
        ]


def settings_of(
    image_tag: str, housing: Housing, memory_bytes: int, pids: int, network: str | None = None, **host: Any
) -> Settings:
    return {
        "Image": image_tag,
        "Entrypoint": [RUNNER],
        "Cmd": [],
        "User": "0",
        "WorkingDir": "/",
        "Hostname": "sandbox",
        "Labels": {OWNER_LABEL: housing.owner},
        # The runner exits when its stdin closes, so a server that is killed leaves no container.
        "OpenStdin": True,
        "StdinOnce": True,
        # Joining even the network "none" is slow, and Docker 20.10 can deadlock when two containers leave it at once.
        "NetworkDisabled": not network,
        "HostConfig": {
            "Runtime": housing.runtime,
            "AutoRemove": True,
            "Init": False,
            "ReadonlyRootfs": True,
            "NetworkMode": network or "none",
            "CgroupnsMode": "private",
            "CapDrop": ["ALL"],
            "CapAdd": list(CAPABILITIES),
            "SecurityOpt": ["no-new-privileges"],
            "Memory": memory_bytes,
            "MemorySwap": memory_bytes,
            "PidsLimit": pids,
            "Ulimits": [{"Name": "core", "Soft": 1, "Hard": 1}],  # the runner could not raise an engine's default of 0
            "LogConfig": {"Type": "none"},
            **host,
        },
    }


def first_uid() -> int:
    """Kernel quotas go by uid across containers, so each takes a range of its own, by chance."""
    return 2**28 + secrets.randbelow(2**18) * wire.MAX_PLANS


async def remove(container: DockerContainer) -> None:
    """The engine may have removed it already, or be gone itself."""
    with suppress(*FAILURES):
        async with asyncio.timeout(CONTROL_SECONDS):
            await container.delete(force=True, v=True)


async def _hang_up(stream: Stream) -> None:
    with suppress(AssertionError, RuntimeError, *FAILURES):  # if the other end hung up first
        await stream.close()


class Container:
    """Lives for as long as `run` does."""

    link: Link

    def __init__(self, settings: Settings, configuration: bytes) -> None:
        self.id = ""
        self.ended = asyncio.Event()
        self.channel = Channel()
        """Plan 0's, on which the handshake comes."""
        self._settings = settings
        self._configuration = configuration
        self._ready = asyncio.Event()
        self._failure: str | None = None
        self._stopping = asyncio.Event()

    @property
    def alive(self) -> bool:
        return not self._stopping.is_set()

    def stop(self) -> None:
        self._stopping.set()

    async def ready(self) -> None:
        await self._ready.wait()
        if self._failure:
            raise SandboxUnavailableError(self._failure)

    async def run(self, docker: Docker) -> None:
        """However it ends, the container counts as stopped, so that its pool starts another."""
        try:
            async with AsyncExitStack() as stack:
                await self._try_start(docker, stack)
                await self._stopping.wait()
        except Exception:
            log.exception("container_not_removed", container=self.id[:12])
        finally:
            self.stop()
            self.ended.set()

    async def _try_start(self, docker: Docker, stack: AsyncExitStack) -> None:
        try:
            async with asyncio.timeout(CONTROL_SECONDS):
                await self._start(docker, stack)
        except Exception as error:
            expected = isinstance(error, (SandboxUnavailableError, *FAILURES))
            cause = (str(error) or "the engine is silent") if expected else repr(error)
            if not expected:
                log.exception("container_start_failed")
            self._failure = f"The sandbox container did not start: {cause}"
            self.stop()
        finally:
            self._ready.set()

    async def _start(self, docker: Docker, stack: AsyncExitStack) -> None:
        container = await docker.containers.create(self._settings)
        stack.push_async_callback(remove, container)
        self.id = container.id
        stream = container.attach(stdin=True, stdout=True, stderr=True)
        await stream.__aenter__()
        stack.push_async_callback(_hang_up, stream)
        self.link = Link(stream)
        self.link.channels[0] = self.channel
        carrier = asyncio.create_task(self._carry())
        stack.push_async_callback(asyncio.wait, [carrier])
        stack.callback(carrier.cancel)

        await container.start()
        self.link.post(wire.frame(Command.CONFIGURE, tag=wire.PROTOCOL_VERSION, payload=self._configuration))
        await self.channel.answered.wait()
        if (Reply.HELLO, wire.PROTOCOL_VERSION) not in self.channel.replies:
            raise SandboxUnavailableError(self.channel.complaint or "the runner did not answer the handshake")

    async def _carry(self) -> None:
        try:
            await self.link.run()
        except Exception:
            log.exception("runner_stream_failed")
        finally:
            # At once: a done callback would come after the lost plans wake, and they would rerun here.
            self.stop()
