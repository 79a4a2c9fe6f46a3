"""A sandbox for SANDBOX_MODE=container: each task has a Docker container of its own, without SYS_ADMIN.

A tmpfs volume empties when nothing has it mounted, so the plan has one more container, the holder,
which also does its work on files. Both kinds are sandboxes themselves: the runner makes no namespace or cgroup.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO
from typing import Any

from aiodocker import Docker
from msgspec import Struct
from msgspec.structs import replace

from contracts.errors import SandboxUnavailableError
from contracts.plan import MIB, Fetch, File, Stored, Task, TaskResult
from proxy.sandbox import data
from proxy.sandbox.container import (
    MASKED_PATHS,
    OWNER_LABEL,
    WORKSPACE_FILES,
    Container,
    Housing,
    first_uid,
    settings_of,
)
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.protocol import seccomp, wire
from proxy.sandbox.protocol.link import Replies
from proxy.sandbox.protocol.script import Script, Step, failure_in
from proxy.sandbox.protocol.wire import Operation, Reply
from proxy.sandbox.sandbox import Sandbox, exchange

START_BYTES, START_PIDS = 64 * MIB, 64
"""What the OCI runtime needs to start a container. The task's own limits are set after that."""
LEAST_BYTES = 6 * MIB
SUPERVISOR_BYTES = MIB
MEETING_PLACE = "/run/joint"
MOUNTED_AT = {"/box": ("/box", "/faber"), "/tmp": ("/tmp", "/dev/shm"), MEETING_PLACE: (MEETING_PLACE,)}
LIVE_CPU_SHARES = 32
"""Where other containers have 1,024. There is no cgroup above all live tasks to hold them to one share."""
ALSO_MASKED = ("/proc/kcore", "/sys/firmware", "/sys/devices/virtual/powercap", "/dev/pts", "/dev/mqueue")
"""Naming any replaces Docker's own list."""


class Site(Struct, frozen=True):
    """Where a plan's containers are made."""

    docker: Docker
    start: Callable[[Container], None]
    housing: Housing
    workspace_bytes: int
    data_use: data.DataUse


class SnapshotInMemory(Struct, frozen=True):
    """In the server's, as no container outlives its plan."""

    archive: bytes
    lost: bool = False

    @property
    def size_bytes(self) -> int:
        return len(self.archive)

    def add_restoring(self, script: Script, tag: int) -> None:
        script.add(Operation.REPLACE, self.archive, tag=tag)

    def drop(self) -> None:
        """It goes with its last reference."""


class ContainedSandbox(Sandbox):
    def __init__(self, site: Site, image_tag: str, network: str | None, hosts_meeting: bool) -> None:
        super().__init__(image_tag)
        self._site = site
        self._network = network
        self._uid = first_uid()
        self._settings = partial(settings_of, image_tag, site.housing, IpcMode="none")
        self._mounts = site.housing.mounts()
        self._running: set[Container] = set()
        volumes = [self._volume("/box", "755", self._uid), self._volume("/tmp", "1777", self._uid)]
        if hosts_meeting:
            self.meeting = 1
            volumes.append(self._volume(MEETING_PLACE, "700", uid=0))
        self.holder = self._launch(self._settings(5 * site.workspace_bytes + START_BYTES, START_PIDS, Mounts=volumes))

    def _volume(self, target: str, mode: str, uid: int) -> dict[str, Any]:
        options = f"nosuid,nodev,size={self._site.workspace_bytes},nr_inodes={WORKSPACE_FILES}"
        tmpfs = {"type": "tmpfs", "device": "tmpfs", "o": f"{options},mode={mode},uid={uid},gid={uid}"}
        driver = {"NoCopy": True, "Labels": {OWNER_LABEL: self._site.housing.owner}}
        return {
            "Type": "volume",
            "Target": target,
            "VolumeOptions": driver | {"DriverConfig": {"Name": "local", "Options": tmpfs}},
        }

    def _launch(self, settings: dict[str, Any]) -> Container:
        configuration = wire.Configuration(is_sandbox=True, first_uid=self._uid)
        container = Container(settings, wire.numbers(*configuration) + seccomp.encode_profiles())
        self._site.start(container)
        return container

    async def _control(self, path: str, method: str = "GET", data: object = None) -> Any:
        try:
            async with asyncio.timeout(CONTROL_SECONDS):
                return await self._site.docker._query_json(f"containers/{path}", method, data=data)
        except FAILURES as error:
            raise SandboxUnavailableError(f"The sandbox was lost: {error}") from error

    async def open(self) -> None:
        await self.holder.ready()
        for volume in (await self._control(f"{self.holder.id}/json"))["Mounts"]:
            mount = {"Type": "volume", "Source": volume["Name"], "VolumeOptions": {"NoCopy": True}}
            self._mounts += [mount | {"Target": target} for target in MOUNTED_AT.get(volume["Destination"], ())]

    def join(self, host: "ContainedSandbox") -> None:
        """This one has to be closed first, as the volume goes with the host."""
        self._mounts += [mount for mount in host._mounts if mount["Target"] == MEETING_PLACE]
        self.meeting = host.meeting

    async def close(self) -> None:
        for container in self._running:
            container.stop()
        try:  # Docker removes a volume with its container only if no other has it
            await asyncio.gather(*(container.ended.wait() for container in self._running))
        finally:
            self.holder.stop()

    async def _exchange(self, script: Script) -> Replies:
        return await exchange(self.holder, 0, self.holder.channel, script)

    async def _run_one(self, task: Task, script: Script, deadline_ms: int) -> Replies:
        """The supervisor is in the task's cgroup, so the limits leave room for it and for what it holds."""
        limits = task.limits
        held_bytes = SUPERVISOR_BYTES + 2 * sum(map(len, script.parts())) + 2 * limits.output_bytes
        memory_bytes = max(limits.memory_bytes + held_bytes, LEAST_BYTES)
        masked = [path for path in ALSO_MASKED if not (path == "/dev/pts" and task.live and task.live.terminal)]
        host: dict[str, Any] = {"Mounts": self._mounts, "MaskedPaths": [*MASKED_PATHS, *masked]}
        if task.live:
            host["CpuShares"] = LIVE_CPU_SHARES
        container = self._launch(
            self._settings(memory_bytes + START_BYTES, limits.pids + START_PIDS, self._network, **host)
        )
        self._running.add(container)
        try:
            await container.ready()
            own = {"Memory": memory_bytes, "MemorySwap": memory_bytes, "PidsLimit": limits.pids + 1}
            share = {"CpuQuota": limits.cpu_quota_us, "CpuPeriod": limits.cpu_period_us} if limits.cpu_quota_us else {}
            await self._control(f"{container.id}/update", "POST", own | share)
            return await exchange(container, 0, container.channel, script, deadline_ms)
        finally:
            container.stop()

    async def _read(self, stored: Stored, fetch: Fetch) -> bytes:
        whole = BytesIO()

        async def write(piece: bytes) -> None:
            self._site.data_use.sent_bytes += whole.write(piece)

        await data.copy(stored, fetch, write)
        return whole.getvalue()

    async def load(self, tasks: Sequence[Task], fetch: Fetch) -> Sequence[Task]:
        """No container outlives the plan, so the data goes with each task that uses it."""
        read = {stored: await self._read(stored, fetch) for stored in data.stored_in(tasks)}
        return [
            replace(
                task,
                stdin=read[task.stored_stdin] if task.stored_stdin else task.stdin,
                files=(*task.files, *(File(path, read[stored]) for path, stored in task.stored_files.items())),
                stored_stdin=None,
                stored_files={},
            )
            for task in tasks
        ]

    async def run(self, tasks: Sequence[Task], deadline_ms: int, ends_plan: bool) -> list[TaskResult]:
        script = self._script()
        step = await Step.added_to(script, tasks, deadline_ms, kept={})
        replies = await self._exchange(script.only({Operation.REPLACE, Operation.PUT}))
        runs = [
            self._run_one(task, script.only({Operation.RUN}, tag), deadline_ms)
            for tag, task in step.tasks.items()
            if not failure_in(replies, tag)
        ]
        for ran in await asyncio.gather(*runs, return_exceptions=True):
            if isinstance(ran, BaseException):
                raise ran
            replies.update(ran)
        replies.update(await self._exchange(script.only({Operation.GET, Operation.COLLECT})))
        return await step.results(replies)

    async def save(self, empty_tmp: bool = False) -> SnapshotInMemory | None:
        script = self._script()
        packing = wire.Packing(self._site.workspace_bytes, in_pages=True, empties_tmp=empty_tmp)
        tag = script.add(Operation.PACK, wire.numbers(*packing))
        replies = await self._exchange(script)
        return None if failure_in(replies, tag) else SnapshotInMemory(replies.take(Reply.DATA, tag))
