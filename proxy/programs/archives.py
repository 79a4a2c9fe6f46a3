"""Zip files, read and written in memory."""

import io
import math
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from contracts.errors import InputError
from contracts.paths import MAX_DEPTH, MAX_PROGRAM_ENTRIES, check_count, check_distinct, workspace_path
from contracts.plan import KIB, File

MAX_ENTRIES = 10_000
ENTRY_SIGNATURE = b"PK\x01\x02"
ENCRYPTED, UTF8_NAME = 0x1, 0x800
PLACEHOLDER = ".keep"
"""A workspace is given files alone, so an empty folder gets this one."""
BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


def name_of(entry: zipfile.ZipInfo) -> str:
    """Info-ZIP and macOS write UTF-8 without saying so, and PowerShell backslashes."""
    name = entry.filename
    if not entry.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def is_link(entry: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def check_readable(entry: zipfile.ZipInfo, path: str) -> None:
    if entry.flag_bits & ENCRYPTED:
        raise InputError(f"{path!r} is encrypted")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a bound
        raise InputError(f"{path!r} is compressed with a method other than deflate")


def check_apart(archive: zipfile.ZipFile, zip_bytes: int) -> None:
    if sum(entry.compress_size for entry in archive.infolist()) > zip_bytes:
        raise zipfile.BadZipFile("its entries overlap")


def _file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> File:
    path = workspace_path(name)
    if is_link(entry):
        raise InputError(f"{path!r} is a symbolic link")
    check_readable(entry, path)
    with archive.open(entry) as member:
        return File(path, member.read(entry.file_size + 1), executable=bool(entry.external_attr >> 16 & 0o111))


def _files(archive: zipfile.ZipFile) -> Iterator[File]:
    """Of two entries with one name the first counts, as in Judge0. Some libraries start names with a slash."""
    entries = {name_of(entry).lstrip("/"): entry for entry in reversed(archive.infolist())}
    check_count((name.rstrip("/") for name in entries if name.count("/") <= MAX_DEPTH), MAX_PROGRAM_ENTRIES)
    # Sorted, a folder comes straight before the first path in it.
    for name, following in pairwise([*sorted(entries.keys() - {"", "./"}), ""]):
        if not name.endswith("/"):
            yield _file(archive, entries[name], name)
        elif not following.startswith(name):
            yield File(workspace_path(name + PLACEHOLDER), b"")


def unzip(data: bytes, max_kb: int) -> tuple[File, ...]:
    """Raises InputError, with the cause, for a zip that is broken, unsafe or too large."""
    if data.count(ENTRY_SIGNATURE) > MAX_ENTRIES:
        raise InputError(f"has more than {MAX_ENTRIES} entries")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if (size := sum(entry.file_size for entry in archive.infolist())) > max_kb * KIB:
                raise InputError(f"unpacks to {math.ceil(size / KIB)} KB; MAX_EXTRACT_SIZE is {max_kb}")
            check_apart(archive, len(data))
            files = tuple(_files(archive))
    except BROKEN as error:
        raise InputError(f"is not a readable zip archive: {str(error)[:200]}") from None
    check_distinct([file.path for file in files])
    return files


def zipped(files: Mapping[str, bytes]) -> bytes:
    """With no time of day in it, so that every read of a submission gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
