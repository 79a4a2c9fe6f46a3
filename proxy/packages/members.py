"""A package's zip: what its directory says is checked before anything is inflated."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from contracts.errors import InputError
from contracts.paths import workspace_path
from contracts.plan import MIB
from contracts.problems import MAX_FILE_BYTES, MAX_PACKAGE_BYTES
from proxy.programs import archives

MAX_ENTRIES = 30_000
MAX_DIRECTORY_BYTES = 16 * MIB
PIECE_BYTES = MIB // 2
DRIVE = re.compile(r"[A-Za-z]:/")


class _Bounded:
    """`zipfile` takes the directory in one read, however long that is, and makes an object of each entry."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, lambda: True
        self.is_open = False

    def read(self, count: int = -1, /) -> bytes:
        if count > MAX_DIRECTORY_BYTES:
            raise InputError(f"The zip's directory is larger than {MAX_DIRECTORY_BYTES // MIB} MiB")
        data = self._file.read(count)
        if not self.is_open and data.count(archives.ENTRY_SIGNATURE) > MAX_ENTRIES:
            raise InputError(f"The zip has more than {MAX_ENTRIES} entries")
        return data


@contextmanager
def _unbroken(what: str) -> Iterator[None]:
    try:
        yield
    except archives.BROKEN as error:
        raise InputError(f"{what} cannot be read: {str(error)[:200]}") from None


class Members:
    def __init__(self, file: BinaryIO) -> None:
        bounded = _Bounded(file)
        with _unbroken("The zip"):
            self._archive = zipfile.ZipFile(bounded)
            archives.check_apart(self._archive, file.seek(0, io.SEEK_END))
        bounded.is_open = True

    def files(self) -> Iterator[tuple[str, zipfile.ZipInfo]]:
        """By their paths, with the links among them."""
        total_bytes = 0
        for member in self._archive.infolist():
            name = archives.name_of(member)
            if DRIVE.match(name):
                raise InputError(f"the path {name[:200]!r} is absolute")
            if name in ("", "/", "./"):
                continue
            path = workspace_path(name.removesuffix("/"))
            if name.endswith("/") and not archives.is_link(member):
                continue
            archives.check_readable(member, path)
            if member.file_size > MAX_FILE_BYTES:
                raise InputError(f"{path!r} is {member.file_size} bytes, and a file may be {MAX_FILE_BYTES // MIB} MiB")
            if (total_bytes := total_bytes + member.file_size) > MAX_PACKAGE_BYTES:
                raise InputError(f"With {path!r}, the zip unpacks to more than {MAX_PACKAGE_BYTES // MIB} MiB")
            yield path, member

    def pieces(self, member: zipfile.ZipInfo, path: str) -> Iterator[bytes]:
        """`zipfile` stops at the declared size, so a member that is longer fails its checksum."""
        with _unbroken(repr(path)), self._archive.open(member) as stream:
            while piece := stream.read(PIECE_BYTES):
                yield piece
