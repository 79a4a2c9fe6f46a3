"""One warm container: its settings, its start and its end."""

import asyncio
import itertools
import secrets
from collections import deque
from contextlib import AsyncExitStack, suppress

import structlog
from aiodocker import Docker
from aiodocker.containers import DockerContainer
from aiodocker.stream import Stream
from aiodocker.types import JSONObject
from msgspec import Struct

from contracts.errors import SandboxUnavailableError
from contracts.plan import MIB
from proxy.sandbox import seccomp, wire
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.images import RUNNER
from proxy.sandbox.link import Channel, Link
from proxy.sandbox.wire import Command, Reply

log = structlog.get_logger()

OWNER_LABEL = "judgeport.owner"
WORKSPACE_FILES = 20_000
SPARE_PLANS = 2
RUNNER_BYTES = 128 * MIB
MAX_PIDS = 4_000_000

CAPABILITIES = {
    "SYS_ADMIN": "namespaces, mounts and cgroups",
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


class Capacity(Struct, frozen=True, kw_only=True):
    """The most that a container's tasks can be asked to hold at once."""

    tasks: int
    task_memory_bytes: int
    """For all of them together."""
    task_pids: int
    workspace_bytes: int
    """For one workspace, and again for its /tmp."""
    snapshot_bytes: int

    @property
    def sandboxes_bytes(self) -> int:
        """Files that a finished task left stay charged to the cgroup above it."""
        return self.task_memory_bytes + self.tasks * 2 * self.workspace_bytes

    @property
    def container_bytes(self) -> int:
        """The runner holds a task's script, stdin and files, and a snapshot or an archive of them."""
        return self.sandboxes_bytes + self.snapshot_bytes + self.tasks * 4 * self.workspace_bytes + RUNNER_BYTES


def _settings(image_tag: str, owner: str, capacity: Capacity, network: str | None) -> JSONObject:
    runner_pids = 4 * (capacity.tasks + SPARE_PLANS) + 256
    return {
        "Image": image_tag,
        "Entrypoint": [RUNNER],
        "Cmd": [],
        "User": "0",
        "WorkingDir": "/",
        "Hostname": "sandbox",
        "Labels": {OWNER_LABEL: owner},
        # The runner exits when its stdin closes, so a server that is killed leaves no container.
        "OpenStdin": True,
        "StdinOnce": True,
        "HostConfig": {
            "AutoRemove": True,
            "Init": False,
            "ReadonlyRootfs": True,
            "NetworkMode": network or "none",
            "CgroupnsMode": "private",
            "CapDrop": ["ALL"],
            "CapAdd": list(CAPABILITIES),
            # Docker's AppArmor profile denies every mount. Its seccomp profile stays in force.
            "SecurityOpt": ["no-new-privileges", "apparmor=unconfined"],
            "Memory": capacity.container_bytes,
            "MemorySwap": capacity.container_bytes,
            "PidsLimit": min(capacity.task_pids, MAX_PIDS) + runner_pids,
            "LogConfig": {"Type": "none"},
        },
    }


def _configuration(capacity: Capacity, network: str | None) -> bytes:
    # Kernel quotas go by uid across containers, so each takes a range of its own, by chance.
    first_uid = 2**28 + secrets.randbelow(2**18) * wire.MAX_PLANS
    numbers = wire.numbers(
        *(first_uid, network is not None, capacity.workspace_bytes, WORKSPACE_FILES),
        *(capacity.sandboxes_bytes, min(capacity.task_pids, MAX_PIDS)),
    )
    return numbers + wire.texts(MASKED_PATHS) + seccomp.encode_profiles()


async def remove(container: DockerContainer) -> None:
    """The engine may have removed it already, or be gone itself."""
    with suppress(*FAILURES):
        async with asyncio.timeout(CONTROL_SECONDS):
            await container.delete(force=True, v=True)


async def _hang_up(stream: Stream) -> None:
    with suppress(AssertionError, RuntimeError, *FAILURES):  # if the other end hung up first
        await stream.close()


class Container:
    """Lives for as long as `run` does, and can be used once `ready` is set."""

    link: Link

    def __init__(self, image_tag: str, capacity: Capacity, network: str | None = None) -> None:
        self.image_tag = image_tag
        self.capacity = capacity
        self.id = ""
        self.cgroup_version = 0
        self.ready = asyncio.Event()
        self.failure: str | None = None
        self.users = 0
        self.last_used = 0.0
        self.snapshot_ids = itertools.count()
        self._network = network
        self._spares: deque[tuple[int, Channel]] = deque()
        self._stopping = asyncio.Event()

    @property
    def alive(self) -> bool:
        return not self._stopping.is_set()

    def stop(self) -> None:
        self._stopping.set()

    async def run(self, docker: Docker, owner: str) -> None:
        async with AsyncExitStack() as stack:
            try:
                async with asyncio.timeout(CONTROL_SECONDS):
                    await self._start(docker, owner, stack)
            except (SandboxUnavailableError, *FAILURES) as error:
                self.failure = f"The sandbox container did not start: {str(error) or 'the engine is silent'}"
                self.stop()
            finally:
                self.ready.set()
            await self._stopping.wait()

    async def _start(self, docker: Docker, owner: str, stack: AsyncExitStack) -> None:
        container = await docker.containers.create(_settings(self.image_tag, owner, self.capacity, self._network))
        stack.push_async_callback(remove, container)
        self.id = container.id
        stream = container.attach(stdin=True, stdout=True, stderr=True)
        await stream.__aenter__()
        stack.push_async_callback(_hang_up, stream)
        self.link = Link(stream)
        handshake = self.link.channels[0] = Channel()
        carrier = asyncio.create_task(self._carry())
        stack.push_async_callback(asyncio.wait, [carrier])
        stack.callback(carrier.cancel)

        await container.start()
        configuration = _configuration(self.capacity, self._network)
        self.link.post(wire.frame(Command.CONFIGURE, tag=wire.PROTOCOL_VERSION, payload=configuration))
        await handshake.answered.wait()
        if not (hello := handshake.replies[Reply.HELLO, wire.PROTOCOL_VERSION]):
            raise SandboxUnavailableError(self.link.complaint or "the runner did not answer the handshake")
        (self.cgroup_version,) = wire.NUMBER.unpack(hello)
        self.replenish()
        log.info("container_started", image=self.image_tag, container=self.id[:12])

    async def _carry(self) -> None:
        try:
            await self.link.run()
        finally:
            # At once: a done callback would come after the lost plans wake, and they would rerun here.
            self.stop()

    def _open_plan(self) -> tuple[int, Channel]:
        """A plan's number, and so its uid, is free again only when the runner says that it is gone."""
        plan = next(number for number in itertools.count(1) if number not in self.link.channels)
        if plan >= wire.MAX_PLANS or not self.alive:
            raise SandboxUnavailableError("The sandbox container has no room, or has ended")
        channel = self.link.channels[plan] = Channel()
        self.link.post(wire.frame(Command.OPEN, plan))
        return plan, channel

    def take_plan(self) -> tuple[int, Channel]:
        return self._spares.popleft() if self._spares else self._open_plan()

    def replenish(self) -> None:
        """Has sandboxes made ahead of the plans that will use them."""
        while self.alive and len(self._spares) < SPARE_PLANS:
            self._spares.append(self._open_plan())
