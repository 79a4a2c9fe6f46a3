"""One plan's sandbox: a workspace, a uid and a network namespace of its own."""

import asyncio
import hashlib
from collections.abc import Sequence

from msgspec import Struct

from contracts.errors import SandboxUnavailableError
from contracts.plan import Outcome, Task, TaskResult
from proxy.sandbox import wire
from proxy.sandbox.container import Container
from proxy.sandbox.link import Replies
from proxy.sandbox.script import Script, Step, failure_in
from proxy.sandbox.wire import Command, Operation, Reply

GRACE_SECONDS = 30
"""How long past a deadline the runner may be silent before its container is given up."""
FINGERPRINT_BYTES = 16 * 1024 * 1024
SIGKILL = 9


class Snapshot(Struct, frozen=True):
    """A workspace's files, kept in the container where no task can reach them."""

    container: Container
    id: int
    size_bytes: int

    def drop(self) -> None:
        self.container.link.post(wire.frame(Command.DROP, tag=self.id))


class Sandbox:
    def __init__(self, container: Container) -> None:
        self.container = container
        self._plan, self._channel = container.take_plan()
        self._pristine = True
        self._busy = False
        self._to_restore: Snapshot | None = None
        self._unclaimed: Snapshot | None = None

    async def close(self) -> None:
        """When this returns none of the plan's processes is left. Its files go a moment later."""
        link = self.container.link
        if not self._channel.closed.is_set():
            link.post(wire.frame(Command.KILL if self._busy else Command.CLOSE, self._plan))
        self.container.replenish()
        if self._busy:
            try:
                await asyncio.wait_for(self._channel.closed.wait(), GRACE_SECONDS)
            except TimeoutError:
                self.container.stop()
        if self._unclaimed:
            self._unclaimed.drop()

    def restore(self, snapshot: Snapshot) -> None:
        """Replaces the workspace's files, as part of the next round trip if there is one."""
        self._to_restore = snapshot
        self._pristine = False

    def _script(self) -> Script:
        script = Script()
        restoring = script.tag()
        if self._to_restore:
            script.add(Operation.RESTORE, wire.numbers(self._to_restore.id), tag=restoring)
        self._to_restore = None
        self._pristine = False
        return script

    async def _exchange(self, script: Script, deadline_ms: int = 0) -> Replies:
        self._busy = True
        try:
            async with asyncio.timeout(deadline_ms / 1000 + GRACE_SECONDS):
                replies = await self.container.link.exchange(self._plan, self._channel, script.parts())
        except TimeoutError:
            self.container.stop()
            raise SandboxUnavailableError("The sandbox container stopped answering") from None
        self._busy = False
        if failed := failure_in(replies, 0):
            raise SandboxUnavailableError("Cannot restore {} from a snapshot: {}".format(*failed))
        return replies

    async def run(self, tasks: Sequence[Task], deadline_ms: int) -> list[TaskResult]:
        script = self._script()
        step = Step(script, tasks, deadline_ms)
        results = step.results(await self._exchange(script, deadline_ms))
        if any(result.outcome is Outcome.SIGNALED and result.signal == SIGKILL for result in results):
            # A dying container may have just enough time to report its own SIGKILL as the task's.
            await self._exchange(self._script())
        return results

    async def save(self) -> Snapshot | None:
        """None if the workspace's files, with sparse and linked ones counted in full, would not fit."""
        script = self._script()
        self._unclaimed = Snapshot(self.container, next(self.container.snapshot_ids), 0)
        body = wire.numbers(self._unclaimed.id, self.container.capacity.workspace_bytes)
        tag = script.add(Operation.SAVE, body)
        replies = await self._exchange(script)
        (size_bytes,) = wire.NUMBER.unpack(replies[Reply.DATA, tag])
        snapshot, self._unclaimed = Snapshot(self.container, self._unclaimed.id, size_bytes), None
        if failure_in(replies, tag):
            snapshot.drop()
            return None
        return snapshot

    async def fingerprint(self) -> bytes | None:
        """A digest of the workspace and /tmp, bar their times. None if they are too large to read."""
        if self._pristine:
            return b""
        script = self._script()
        tags = [script.add(Operation.PACK, wire.numbers(root, FINGERPRINT_BYTES, 0)) for root in (0, 1)]
        replies = await self._exchange(script)
        if any(failure_in(replies, tag) for tag in tags):
            return None
        digest = hashlib.sha256()
        for tag in tags:
            for entry in sorted(wire.unpack(bytes(replies[Reply.DATA, tag]))):
                digest.update(wire.numbers(tag, entry.mode, len(entry.path), len(entry.content)))
                digest.update(entry.path + entry.content)
        return digest.digest()
