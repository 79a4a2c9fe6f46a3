"""SQLite needs room on the disk even to delete. So its file stops growing before the disk is full, and a spare
file holds some room in case something else fills the disk."""

import random
import shutil
from contextlib import suppress
from pathlib import Path

from contracts.plan import MIB

SPARE_NAME = "spare-room"
SPARE_BYTES = 8 * MIB
"""For the log between two checkpoints, and for its pages to be copied into the file."""


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


class Room:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._folder = store.parent
        self._spare = store.with_name(SPARE_NAME)
        self._spare_bytes = min(SPARE_BYTES, shutil.disk_usage(self._folder).total // 8)

    def hold_spare(self) -> None:
        """With three quarters of the free room at most, as it takes some even to open the store."""
        with suppress(OSError), self._spare.open("ab") as spare:
            size = min(self._spare_bytes - spare.tell(), shutil.disk_usage(self._folder).free * 3 // 4)
            spare.write(random.randbytes(max(size, 0)))  # not zeros, which a file system may compress

    def settle(self) -> int:
        """Takes or gives up the spare room. Returns the size that the store may reach, or 0 if it may not grow."""
        held = _size_of(self._spare)
        if (beyond := shutil.disk_usage(self._folder).free + held - 2 * self._spare_bytes) <= 0:
            self._spare.unlink(missing_ok=True)
            return 0
        if held < self._spare_bytes:
            self.hold_spare()
        return _size_of(self._store) + beyond // 2  # a page is written twice: to the log, and then to the file
