"""A sandbox that the runner makes inside a warm container."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from contracts.plan import Outcome, Task, TaskResult
from contracts.signals import SIGKILL
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.link import Replies
from proxy.sandbox.protocol.script import Script, Step, failure_in
from proxy.sandbox.protocol.wire import Command, Operation, Reply
from proxy.sandbox.sandbox import GRACE_SECONDS, Sandbox, exchange
from proxy.sandbox.warm.container import WarmContainer


class SnapshotInContainer(Struct, frozen=True):
    container: WarmContainer
    id: int
    size_bytes: int

    @property
    def lost(self) -> bool:
        return not self.container.alive

    def add_restoring(self, script: Script, tag: int) -> None:
        script.add(Operation.RESTORE, wire.numbers(self.id), tag=tag)

    def drop(self) -> None:
        self.container.link.post(wire.frame(Command.DROP, tag=self.id))


class WarmSandbox(Sandbox):
    def __init__(self, container: WarmContainer) -> None:
        super().__init__(container.id)
        self._container = container
        self._plan, self._channel = container.take_plan()
        self._busy = self._used = False
        self._unclaimed: SnapshotInContainer | None = None

    async def close(self) -> None:
        if self._busy:
            await asyncio.shield(self._kill())  # or a second cancellation would cut it short
        else:
            self._container.give_back(self._plan, self._channel, self._used)

    async def _kill(self) -> None:
        if not self._channel.closed.is_set():
            self._container.link.post(wire.frame(Command.KILL, self._plan))
        self._container.replenish()
        try:
            async with asyncio.timeout(GRACE_SECONDS):
                await self._channel.closed.wait()
        except TimeoutError:
            self._container.stop()
        if self._unclaimed:
            self._unclaimed.drop()

    async def _exchange(self, script: Script, deadline_ms: int = 0) -> Replies:
        self._busy = True
        replies = await exchange(self._container, self._plan, self._channel, script, deadline_ms)
        self._busy, self._used = False, not script.ends_plan
        return replies

    async def run(self, tasks: Sequence[Task], deadline_ms: int, ends_plan: bool) -> list[TaskResult]:
        script = self._script()
        script.ends_plan = ends_plan
        step = await Step.added_to(script, tasks, deadline_ms)
        results = await step.results(await self._exchange(script, deadline_ms))
        if any(result.outcome is Outcome.SIGNALED and result.signal == SIGKILL for result in results):
            # A dying container may have just enough time to report its own SIGKILL as the task's.
            await self._exchange(self._script())
        return results

    async def save(self, empty_tmp: bool = False) -> SnapshotInContainer | None:
        script = self._script()
        self._unclaimed = SnapshotInContainer(self._container, next(self._container.snapshot_ids), 0)
        packing = wire.Packing(self._container.capacity.workspace_bytes, in_pages=True, empties_tmp=empty_tmp)
        tag = script.add(Operation.SAVE, wire.numbers(self._unclaimed.id, *packing))
        replies = await self._exchange(script)
        (size_bytes,) = wire.NUMBER.unpack(replies.take(Reply.DATA, tag))
        snapshot, self._unclaimed = SnapshotInContainer(self._container, self._unclaimed.id, size_bytes), None
        if failure_in(replies, tag):
            snapshot.drop()
            return None
        return snapshot
