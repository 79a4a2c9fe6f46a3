"""A backup is an SQLite file with the store's tables, whichever database it came from, and a checksum."""

import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import sqlalchemy as sa

from contracts.errors import SetupError
from contracts.plan import MIB
from proxy.store.engines import sqlite_engine, transaction_on
from proxy.store.stale_log import MAGIC, SCHEMA_COOKIE, log_of
from proxy.store.upgrading import has_a_store

# https://sqlite.org/fileformat2.html
HEADER_BYTES = 100
WRITE_VERSION, WITHOUT_LOG = 18, 1
USER_VERSION = slice(60, 64)
SEALED = (2358).to_bytes(4)
"""As the schema cookie, it says that the user version is a checksum. No copy that SQLite makes keeps the cookie."""


def _checksum(file: BinaryIO) -> bytes:
    file.seek(HEADER_BYTES)
    total = 0
    while piece := file.read(MIB):
        total = zlib.crc32(piece, total)
    return total.to_bytes(4)


def seal(path: Path) -> None:
    with path.open("r+b") as file:
        for field, value in ((USER_VERSION, _checksum(file)), (SCHEMA_COOKIE, SEALED)):
            os.pwrite(file.fileno(), value, field.start)


def _fault_in(path: Path) -> str | None:
    with path.open("rb") as file:
        if not (header := file.read(HEADER_BYTES)).startswith(MAGIC):
            return "is not a judgeport backup"
        is_sealed = header[SCHEMA_COOKIE] == SEALED and header[WRITE_VERSION] == WITHOUT_LOG
        if is_sealed and _checksum(file) != header[USER_VERSION]:
            return "is damaged: its checksum is wrong"
    if log_of(path).exists() and log_of(path).stat().st_size:
        return f"is a store, part of which is in {log_of(path).name}. Make a backup of it with `judgeport backup`"
    try:
        with transaction_on(sqlite_engine(path, immutable="1")) as connection:
            if (finding := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()) != "ok":
                return f"is damaged: {finding}"
            return None if has_a_store(connection) else "is not a judgeport backup"
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        return f"is damaged: {getattr(error, 'orig', error)}"


def check(path: Path, name: object) -> None:
    if fault := _fault_in(path):
        raise SetupError(f"{name} {fault}")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """An empty file, private to its owner, that takes the path's place if the block ends well."""
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        (draft := Path(folder, "draft")).touch(0o600)
        yield draft
        _sync(draft)
        draft.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
