"""The step cache: a task's result, with a snapshot of the files that it left."""

import asyncio
import hashlib
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from contracts.plan import Plan, Task, TaskResult
from proxy.sandbox.data import DataUse
from proxy.sandbox.sandbox import Snapshot

ENTRY_BYTES = 4096
"""What an entry costs beside its files and output, so that empty ones are bounded too."""


def key_of(snapshot_scope: str, plan: Plan, earlier: Sequence[object], workspace: bytes, task: Task) -> bytes:
    """The scope of snapshots stands for the image, and ends the key's use when they are lost. The earlier steps
    stand for the times and the order of the workspace's files, which no two runs would share exactly."""
    parts = (snapshot_scope, plan.cache_scope, plan.network, earlier, workspace, task)
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="sorted")).digest()


class Entry:
    """Its snapshot is dropped when neither the cache nor any hold has it."""

    def __init__(self, result: TaskResult, snapshot: Snapshot | None) -> None:
        self.result = result
        self.snapshot = snapshot
        self.size_bytes = ENTRY_BYTES + result.size_bytes + (snapshot.size_bytes if snapshot else 0)
        self._keepers = 0

    def keep(self) -> "Entry":
        self._keepers += 1
        return self

    def release(self) -> None:
        self._keepers -= 1
        if not self._keepers and self.snapshot:
            self.snapshot.drop()


class Hold:
    """Keeps the steps of the plans that share it, failed ones too, whatever the cache evicts."""

    def __init__(self) -> None:
        self.entries: dict[bytes, Entry] = {}
        self.released = False

    def __enter__(self) -> "Hold":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        self.released = True
        while self.entries:
            self.entries.popitem()[1].release()

    def add(self, key: bytes, entry: Entry) -> None:
        if key not in self.entries and not self.released:
            self.entries[key] = entry.keep()


class Run:
    """A step under way. Whoever wants the same step leaves a hold here and waits."""

    def __init__(self, hold: Hold) -> None:
        self.holds = [hold]
        self.ended = asyncio.Event()


class StepCache:
    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.size_bytes = 0
        self.hits = 0
        self.data_use = DataUse()
        """The figures for stored data, which containers keep beside its snapshots."""
        self.under_way: dict[bytes, Run] = {}
        self._entries: OrderedDict[bytes, Entry] = OrderedDict()

    def __len__(self) -> int:
        return len(self._entries)

    def find(self, key: bytes, hold: Hold) -> Entry | None:
        if entry := self._entries.get(key):
            self._entries.move_to_end(key)
            hold.add(key, entry)
        return hold.entries.get(key)

    @contextmanager
    def running(self, key: bytes, hold: Hold) -> Iterator[Run]:
        run = self.under_way[key] = Run(hold)
        try:
            yield run
        finally:
            del self.under_way[key]
            run.ended.set()

    def store(self, key: bytes, entry: Entry, run: Run) -> None:
        entry.keep()
        for hold in run.holds:
            hold.add(key, entry)
        if entry.snapshot and entry.size_bytes <= self.max_bytes:
            self._entries[key] = entry.keep()
            self.size_bytes += entry.size_bytes
        entry.release()
        while self._entries and (self.size_bytes > self.max_bytes or self._oldest_is_lost()):
            evicted = self._entries.popitem(last=False)[1]
            self.size_bytes -= evicted.size_bytes
            evicted.release()

    def _oldest_is_lost(self) -> bool:
        snapshot = next(iter(self._entries.values())).snapshot
        return not snapshot or snapshot.lost
