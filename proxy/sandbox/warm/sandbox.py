"""A sandbox that the runner makes inside a warm container."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from msgspec import Struct

from contracts.plan import Fetch, Outcome, Stored, Task, TaskResult
from contracts.signals import SIGKILL
from proxy.sandbox import data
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
        self.container.drop(self.id)


class WarmSandbox(Sandbox):
    def __init__(self, container: WarmContainer) -> None:
        super().__init__(container.id)
        self._container = container
        self._plan, self._channel = container.take_plan()
        self._busy = self._used = False
        self._unclaimed: SnapshotInContainer | None = None
        self._kept: dict[Stored, int] = {}
        self._using = ExitStack()
        """Closed only when the runner is done with the data: a piece that came after a drop would stay for ever."""

    async def close(self) -> None:
        if self._busy:
            await asyncio.shield(self._kill())  # or a second cancellation would cut it short
        else:
            self._using.close()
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
        self._using.close()
        if self._unclaimed:
            self._unclaimed.drop()

    async def _exchange(self, script: Script, deadline_ms: int = 0) -> Replies:
        self._busy = True
        replies = await exchange(self._container, self._plan, self._channel, script, deadline_ms)
        self._busy, self._used = False, not script.ends_plan
        return replies

    async def _send(self, stored: Stored, fetch: Fetch, number: int) -> None:
        async def write(piece: bytes) -> None:
            script = self._script()
            script.add(Operation.KEEP, wire.numbers(number), piece)
            await self._exchange(script)
            self._container.data_use.sent_bytes += len(piece)

        await data.copy(stored, fetch, write)

    async def load(self, tasks: Sequence[Task], fetch: Fetch) -> Sequence[Task]:
        self._kept = {
            stored: await self._container.data.use(stored, partial(self._send, stored, fetch), self._using)
            for stored in data.stored_in(tasks)
        }
        return tasks

    async def run(self, tasks: Sequence[Task], deadline_ms: int, ends_plan: bool) -> list[TaskResult]:
        script = self._script()
        script.ends_plan = ends_plan
        step = await Step.added_to(script, tasks, deadline_ms, self._kept)
        results = await step.results(await self._exchange(script, deadline_ms))
        self._using.close()
        if any(result.outcome is Outcome.SIGNALED and result.signal == SIGKILL for result in results):
            # A dying container may have just enough time to report its own SIGKILL as the task's.
            await self._exchange(self._script())
        return results

    async def save(self, empty_tmp: bool = False) -> SnapshotInContainer | None:
        script = self._script()
        self._unclaimed = SnapshotInContainer(self._container, next(self._container.kept_numbers), 0)
        packing = wire.Packing(self._container.capacity.workspace_bytes, in_pages=True, empties_tmp=empty_tmp)
        tag = script.add(Operation.SAVE, wire.numbers(self._unclaimed.id, *packing))
        replies = await self._exchange(script)
        (size_bytes,) = wire.NUMBER.unpack(replies.take(Reply.DATA, tag))
        snapshot, self._unclaimed = SnapshotInContainer(self._container, self._unclaimed.id, size_bytes), None
        if failure_in(replies, tag):
            snapshot.drop()
            return None
        return snapshot
