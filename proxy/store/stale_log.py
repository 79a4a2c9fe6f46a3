"""SQLite applies a -wal file to whatever file has the store's name, and so ruins a backup that was copied there.

So each start puts a random mark in the store's first page, in the upper bits of the count of changes to its schema,
which a backup does not keep. A log whose copies of that page have only other marks belongs to another file.
"""

import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

import structlog

log = structlog.get_logger()

# https://sqlite.org/fileformat2.html
MAGIC = b"SQLite format 3\0"
SCHEMA_COOKIE = slice(40, 44)
LOG_PAGE_SIZE, LOG_HEADER_BYTES = slice(8, 12), 32
FRAME_PAGE_NUMBER, FRAME_HEADER_BYTES = slice(0, 4), 24
MARK_SHIFT = 12


def log_of(store: Path) -> Path:
    return store.with_name(f"{store.name}-wal")


def _mark_in(page: bytes) -> int:
    return int.from_bytes(page[SCHEMA_COOKIE]) >> MARK_SHIFT


def _marks_in_log(path: Path) -> set[int]:
    marks = set()
    with path.open("rb", buffering=0) as file:
        frame_bytes = FRAME_HEADER_BYTES + int.from_bytes(file.read(LOG_HEADER_BYTES)[LOG_PAGE_SIZE])
        for at in range(LOG_HEADER_BYTES, path.stat().st_size - frame_bytes + 1, frame_bytes):
            frame = os.pread(file.fileno(), FRAME_HEADER_BYTES + SCHEMA_COOKIE.stop, at)
            if int.from_bytes(frame[FRAME_PAGE_NUMBER]) == 1 and frame.startswith(MAGIC, FRAME_HEADER_BYTES):
                marks.add(_mark_in(frame[FRAME_HEADER_BYTES:]))
    return marks


def set_aside(store: Path) -> None:
    """Before the store is opened."""
    if not (store.exists() and log_of(store).exists()):
        return
    with store.open("rb") as file:
        own = _mark_in(file.read(SCHEMA_COOKIE.stop))
    if any(marks := _marks_in_log(log_of(store))) and own not in marks:
        aside = log_of(store).replace(f"{log_of(store)}.stale")
        log.warning("stale_log_set_aside", cause=f"{store} was replaced, and this log is the old file's", to=str(aside))


def mark(store: Path) -> None:
    """Until the file is sure to have the new mark, the log has the old one too."""
    with closing(sqlite3.connect(store, isolation_level=None, timeout=0)) as connection:

        def log_is_emptied() -> bool:
            return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        (old,) = connection.execute("PRAGMA schema_version").fetchone()
        new = (1 + secrets.randbelow(2**18)) << MARK_SHIFT
        if log_is_emptied():
            connection.executescript(f"PRAGMA schema_version = {old}; PRAGMA schema_version = {new}")
            if log_is_emptied():
                connection.execute(f"PRAGMA schema_version = {new}")
