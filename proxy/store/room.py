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
    return path.stat().st_size if path.exists() else 0


def _spare_bytes(store: Path) -> int:
    return min(SPARE_BYTES, shutil.disk_usage(store.parent).total // 8)


def hold_spare(store: Path) -> None:
    """With three quarters of the free room at most, as it takes some even to open the store."""
    with suppress(OSError), store.with_name(SPARE_NAME).open("ab") as spare:
        if (lacking := _spare_bytes(store) - spare.tell()) > 0:  # not zeros, which a file system may compress
            spare.write(random.randbytes(min(lacking, shutil.disk_usage(store.parent).free * 3 // 4)))


def settle(store: Path) -> int:
    """Takes or gives up the spare room. Returns the size that the store may reach, or 0 if it may not grow."""
    spare = store.with_name(SPARE_NAME)
    if (beyond := shutil.disk_usage(store.parent).free + _size_of(spare) - 2 * _spare_bytes(store)) <= 0:
        spare.unlink(missing_ok=True)
        return 0
    hold_spare(store)
    return _size_of(store) + beyond // 2  # a page is written twice: to the log, and then to the file
