"""A warm container, in which the runner makes many sandboxes."""

import itertools
import time
from collections import deque
from contextlib import AsyncExitStack

import structlog
from aiodocker import Docker
from msgspec import Struct

from contracts.errors import SandboxUnavailableError
from contracts.plan import MIB
from contracts.problems import MAX_FILE_BYTES
from proxy.sandbox.container import (
    CAPABILITIES,
    MASKED_PATHS,
    WORKSPACE_FILES,
    Container,
    Housing,
    first_uid,
    settings_of,
)
from proxy.sandbox.data import DataCache, DataUse
from proxy.sandbox.protocol import seccomp, wire
from proxy.sandbox.protocol.link import Channel
from proxy.sandbox.protocol.wire import Command

log = structlog.get_logger()

SPARE_PLANS = 2
MOST_SPARES = 16
"""Under load, finished plans are kept for the next, up to this many."""
RUNNER_BYTES = 128 * MIB
MAX_PIDS = 4_000_000


class Capacity(Struct, frozen=True, kw_only=True):
    """The most that a container's tasks can be asked to hold at once."""

    tasks: int
    task_memory_bytes: int
    """For all of them together."""
    task_pids: int
    workspace_bytes: int
    """For one workspace, and again for its /tmp."""
    snapshot_bytes: int
    data_bytes: int
    live_memory_bytes: int = MIB
    """What live tasks may really use together, which is less than their limits come to."""

    @property
    def sandboxes_bytes(self) -> int:
        """Files that a finished task left stay charged to the cgroup above it."""
        return self.task_memory_bytes + self.tasks * 2 * self.workspace_bytes

    @property
    def container_bytes(self) -> int:
        """The runner holds a task's script, stdin and files, and a snapshot or an archive of them. A stored stdin is
        there twice, and may have found no room in `data_bytes`."""
        task_bytes = 4 * self.workspace_bytes + 2 * MAX_FILE_BYTES
        return self.sandboxes_bytes + self.snapshot_bytes + self.data_bytes + self.tasks * task_bytes + RUNNER_BYTES


class WarmContainer(Container):
    def __init__(
        self, image_tag: str, housing: Housing, capacity: Capacity, network: str | None, data_use: DataUse
    ) -> None:
        task_pids, runner_pids = min(capacity.task_pids, MAX_PIDS), 4 * (capacity.tasks + MOST_SPARES) + 256
        settings = settings_of(
            *(image_tag, housing, capacity.container_bytes, task_pids + runner_pids, network),
            Mounts=housing.mounts(),
            CapAdd=[*CAPABILITIES, "SYS_ADMIN"],  # for namespaces, mounts and cgroups
            # Docker's AppArmor profile denies every mount. Its seccomp profile stays in force.
            SecurityOpt=["no-new-privileges", "apparmor=unconfined"],
        )
        hosting = wire.Hosting(
            share_network=network is not None,
            workspace_bytes=capacity.workspace_bytes,
            workspace_files=WORKSPACE_FILES,
            memory_bytes=capacity.sandboxes_bytes,
            pids=task_pids,
            live_memory_bytes=capacity.live_memory_bytes,
        )
        kept_mounts = ["/", "/dev", "/etc/hosts", *(folder.target for folder in housing.folders)]
        if network:  # it names the host's name servers and domains
            kept_mounts.append("/etc/resolv.conf")
        configuration = (
            wire.numbers(*wire.Configuration(is_sandbox=False, first_uid=first_uid()))
            + seccomp.encode_profiles()
            + wire.numbers(*hosting)
            + wire.texts(MASKED_PATHS)
            + wire.texts(kept_mounts)
        )
        super().__init__(settings, configuration)
        self.capacity = capacity
        self.users = 0
        self.trusted_until = 0.0
        self.last_used = time.monotonic()
        self.kept_numbers = itertools.count(1)
        """For snapshots, stored data and meetings."""
        self.data = DataCache(capacity.data_bytes, self.kept_numbers, self.drop)
        self.data_use = data_use
        self._image_tag = image_tag
        self._spares: deque[tuple[int, Channel]] = deque()

    async def _start(self, docker: Docker, stack: AsyncExitStack) -> None:
        await super()._start(docker, stack)
        self.data_use.caches.add(self.data)
        stack.callback(self.data_use.caches.remove, self.data)
        self.replenish()
        log.info("container_started", image=self._image_tag, container=self.id[:12])

    def drop(self, kept_number: int) -> None:
        self.link.post(wire.frame(Command.DROP, tag=kept_number))

    def _open_plan(self) -> tuple[int, Channel]:
        """A plan's number, and so its uid, is free again only when the runner says that it is gone."""
        plan = next(number for number in itertools.count(1) if number not in self.link.channels)
        if plan >= wire.MAX_PLANS or not self.alive:
            raise SandboxUnavailableError("The sandbox container has no room, or has ended")
        channel = self.link.channels[plan] = Channel()
        self.link.post(wire.frame(Command.OPEN, plan))
        return plan, channel

    def take_plan(self) -> tuple[int, Channel]:
        while self._spares:
            plan, channel = self._spares.popleft()
            if not channel.closed.is_set():
                return plan, channel
        return self._open_plan()

    def give_back(self, plan: int, channel: Channel, used: bool) -> None:
        """The runner makes a used sandbox anew before it reads the next script, so it can be taken at once."""
        if channel.closed.is_set():
            return
        if len(self._spares) >= MOST_SPARES:
            self.link.post(wire.frame(Command.CLOSE, plan))
            return
        if used:
            self.link.post(wire.frame(Command.SUBMIT, plan, tag=True))
        self._spares.append((plan, channel))
        self.replenish()

    def replenish(self) -> None:
        """Has sandboxes made ahead of the plans that will use them."""
        while self.alive and len(self._spares) < SPARE_PLANS:
            self._spares.append(self._open_plan())

    def shed_spares(self) -> None:
        while len(self._spares) > SPARE_PLANS:
            plan, channel = self._spares.popleft()
            if not channel.closed.is_set():  # or its number may be another's by now
                self.link.post(wire.frame(Command.CLOSE, plan))
