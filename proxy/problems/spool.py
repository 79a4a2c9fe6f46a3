"""Where an upload's data waits, on disk, between being read and being stored."""

import hashlib
from collections.abc import Iterable
from typing import BinaryIO

from contracts.plan import KIB, Stored
from contracts.problems import Content
from proxy.store import blobs

SMALL_BYTES = 4 * KIB
"""Data up to this size is part of its revision, and is not worth a trip of its own."""


class Spool:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.contents: dict[str, blobs.Content] = {}

    def keep(self, pieces: Iterable[bytes]) -> Content:
        start, digest = self._file.tell(), hashlib.sha256()
        for piece in pieces:
            self._file.write(piece)
            digest.update(piece)
        content = blobs.Content(self._file, self._file.tell() - start, digest.hexdigest(), start)
        if content.size <= SMALL_BYTES:
            self._file.seek(start)
            small = self._file.read(content.size)
            self._file.seek(start)
            return small
        if self.contents.setdefault(content.hash, content) is not content:
            self._file.seek(start)
        return Stored(content.hash, content.size)
