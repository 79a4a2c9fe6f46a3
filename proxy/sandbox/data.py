"""Stored data on its way to a sandbox, and what a warm container keeps of it."""

import asyncio
import hashlib
import math
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial

from contracts.errors import SandboxUnavailableError
from contracts.plan import KIB, Fetch, Stored, Task
from proxy.concurrency.threads import compute

PIECE_SECONDS = 30
QUICK_HASH_BYTES = 256 * KIB
ENTRY_BYTES = 4096
"""A container holds a file in whole pages."""
MOST_REMEMBERED = 10_000
STALE_SECONDS = 600

Write = Callable[[bytes], Awaitable[object]]


def stored_in(tasks: Sequence[Task]) -> list[Stored]:
    """Each once."""
    each = (stored for task in tasks for stored in (task.stored_stdin, *task.stored_files.values()) if stored)
    return list(dict.fromkeys(each))


async def _next_of(pieces: AsyncIterator[bytes]) -> bytes | None:
    try:
        async with asyncio.timeout(PIECE_SECONDS):
            return await anext(pieces, None)
    except Exception as error:  # the store's errors are not known at this layer
        raise SandboxUnavailableError(f"Cannot read stored data: {error!r}") from error


async def copy(stored: Stored, fetch: Fetch, write: Write) -> None:
    """Raises SandboxUnavailableError unless all of the right bytes were written. A piece is read only when the one
    before it has been written, and there is always a first."""
    digest, size = hashlib.sha256(), 0
    if stored.size:
        pieces = fetch(stored.hash)
        while size <= stored.size and (piece := await _next_of(pieces)) is not None:
            size += len(piece)
            await compute(partial(digest.update, piece), slow=len(piece) > QUICK_HASH_BYTES)
            await write(piece)
    else:
        await write(b"")
    if Stored(digest.hexdigest(), size) != stored:
        raise SandboxUnavailableError("Stored data does not match its hash")


class DataUse:
    """Of all of a server's containers."""

    def __init__(self) -> None:
        self.sent_bytes = 0
        self.caches: set[DataCache] = set()

    @property
    def held_bytes(self) -> int:
        return sum(cache.held_bytes for cache in self.caches)


class _Entry:
    def __init__(self, number: int, size_bytes: int, stays: bool, used_at: float) -> None:
        self.number = number
        self.size_bytes = size_bytes
        self.stays = stays
        """Or else it goes with its last user."""
        self.users = 0
        self.used_at = self.used_before_at = used_at
        self.settled = asyncio.Event()


class DataCache:
    """What one container holds: up to `max_bytes` that stays, and beside it what is in use and found no room.

    The least recently used goes first. That alone would evict each case of a problem that is larger than the bound
    just before its turn. So data that comes back evicts only what is stale, or has gone unused through its own last
    two uses. One would not do, as a checker uses an input just after the submission has.
    """

    def __init__(self, max_bytes: int, numbers: Iterator[int], drop: Callable[[int], None]) -> None:
        self.held_bytes = 0
        self._room_bytes = max_bytes
        self._numbers = numbers
        self._drop = drop
        self._entries: OrderedDict[Stored, _Entry] = OrderedDict()
        self._gone: OrderedDict[Stored, tuple[float, float]] = OrderedDict()
        """The times of each one's last two uses."""

    async def use(self, stored: Stored, send: Callable[[int], Awaitable[None]], until: ExitStack) -> int:
        """Returns its number in the container. If another's transfer of it fails, this caller makes its own."""
        while entry := self._entries.get(stored):
            self._pin(stored, entry, until)
            await entry.settled.wait()
            if self._entries.get(stored) is entry:
                return entry.number
        entry = self._add(stored)
        self._pin(stored, entry, until)
        try:
            await send(entry.number)
        except BaseException:
            self._unlist(stored)
            raise
        finally:
            entry.settled.set()
        return entry.number

    def _add(self, stored: Stored) -> _Entry:
        size_bytes = stored.size + ENTRY_BYTES
        used_before_at, used_at = self._gone.pop(stored, (math.inf, -math.inf))
        stays = self._make_room(size_bytes, max(used_before_at, time.monotonic() - STALE_SECONDS))
        entry = self._entries[stored] = _Entry(next(self._numbers), size_bytes, stays, used_at)
        self.held_bytes += size_bytes
        self._room_bytes -= size_bytes if stays else 0
        return entry

    def _make_room(self, size_bytes: int, unused_since: float) -> bool:
        """Evicts nothing unless that is enough."""
        lacking_bytes, evicted = size_bytes - self._room_bytes, []
        for stored, entry in self._entries.items():
            if lacking_bytes <= 0 or entry.used_at > unused_since:
                break
            if not entry.users:
                evicted.append((stored, entry))
                lacking_bytes -= entry.size_bytes
        if lacking_bytes > 0:
            return False
        for stored, entry in evicted:
            self._remove(stored, entry)
        return True

    def _pin(self, stored: Stored, entry: _Entry, until: ExitStack) -> None:
        entry.users += 1
        entry.used_before_at, entry.used_at = entry.used_at, time.monotonic()
        self._entries.move_to_end(stored)
        until.callback(self._unpin, stored, entry)

    def _unpin(self, stored: Stored, entry: _Entry) -> None:
        entry.users -= 1
        if not (entry.users or entry.stays):
            self._remove(stored, entry)

    def _unlist(self, stored: Stored) -> None:
        entry = self._entries.pop(stored)
        self._room_bytes += entry.size_bytes if entry.stays else 0
        entry.stays = False

    def _remove(self, stored: Stored, entry: _Entry) -> None:
        if self._entries.get(stored) is entry:
            self._unlist(stored)
            self._gone[stored] = entry.used_before_at, entry.used_at
            if len(self._gone) > MOST_REMEMBERED:
                self._gone.popitem(last=False)
        self.held_bytes -= entry.size_bytes
        self._drop(entry.number)
