"""One plan's sandbox, as the engine sees it: a workspace in which steps run."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from contracts.errors import SandboxUnavailableError
from contracts.plan import Fetch, Task, TaskResult
from proxy.concurrency.threads import compute
from proxy.sandbox.container import Container
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.console import Console
from proxy.sandbox.protocol.link import Channel, Replies
from proxy.sandbox.protocol.script import QUICK_ARCHIVE_BYTES, Script, failure_in
from proxy.sandbox.protocol.wire import Operation, Reply

GRACE_SECONDS = 30
"""How long past a deadline the runner may be silent before its container is given up."""
FINGERPRINT_BYTES = 16 * 1024 * 1024


class Snapshot(Protocol):
    """The files of a workspace and its /tmp, kept where no task can reach them."""

    @property
    def size_bytes(self) -> int: ...

    @property
    def lost(self) -> bool: ...

    def add_restoring(self, script: Script, tag: int) -> None: ...

    def drop(self) -> None: ...


async def exchange(container: Container, plan: int, channel: Channel, script: Script, deadline_ms: int = 0) -> Replies:
    try:
        async with asyncio.timeout(deadline_ms / 1000 + GRACE_SECONDS):
            replies = await container.link.exchange(plan, channel, script.parts(), script.ends_plan, script.console)
    except TimeoutError:
        container.stop()
        raise SandboxUnavailableError("The sandbox container stopped answering") from None
    if failed := failure_in(replies, 0):
        raise SandboxUnavailableError("Cannot restore {} from a snapshot: {}".format(*failed))
    return replies


def _digest(snapshot: bytes) -> bytes:
    digest = hashlib.sha256()
    for root, archive in enumerate(wire.archives_of(memoryview(snapshot))):
        for path, mode, content in sorted(wire.unpack(archive)):
            digest.update(wire.numbers(root, mode, len(path), len(content)) + path)
            digest.update(content)
    return digest.digest()


class Sandbox(ABC):
    def __init__(self, snapshot_scope: str) -> None:
        self.snapshot_scope = snapshot_scope
        """Sandboxes that have the same one have the same image, and can restore each other's snapshots."""
        self.console: Console | None = None
        """For its plan's live task."""
        self.meeting = 0
        """Two sandboxes that have the same one can run joined tasks."""
        self._pristine = True
        self._to_restore: Snapshot | None = None

    @abstractmethod
    async def load(self, tasks: Sequence[Task], fetch: Fetch) -> Sequence[Task]:
        """Gets the tasks' stored data ready for the next `run`, and returns the tasks to give to that."""

    @abstractmethod
    async def run(self, tasks: Sequence[Task], deadline_ms: int, ends_plan: bool) -> list[TaskResult]:
        """After a step that ends its plan, the sandbox can only be closed."""

    @abstractmethod
    async def save(self, empty_tmp: bool = False) -> Snapshot | None:
        """None if the files could not be put back as they are, or would not fit with sparse ones counted in full."""

    @abstractmethod
    async def close(self) -> None:
        """When this returns none of the plan's processes is left. Its files go a moment later."""

    @abstractmethod
    async def _exchange(self, script: Script) -> Replies: ...

    def restore(self, snapshot: Snapshot) -> None:
        """Replaces the files of the workspace and /tmp, as part of the next round trip if there is one."""
        self._to_restore = snapshot
        self._pristine = False

    def _script(self) -> Script:
        script = Script()
        script.console, script.meeting = self.console, self.meeting
        restoring = script.tag()
        if self._to_restore:
            self._to_restore.add_restoring(script, restoring)
        self._to_restore = None
        self._pristine = False
        return script

    async def fingerprint(self) -> bytes | None:
        """A digest of the workspace and /tmp, bar their times. None if they cannot be read whole."""
        if self._pristine:
            return b""
        script = self._script()
        packing = wire.Packing(FINGERPRINT_BYTES, in_pages=False, empties_tmp=False)
        tag = script.add(Operation.PACK, wire.numbers(*packing))
        replies = await self._exchange(script)
        if failure_in(replies, tag):
            return None
        snapshot = replies.take(Reply.DATA, tag)
        return await compute(lambda: _digest(snapshot), slow=len(snapshot) > QUICK_ARCHIVE_BYTES)
