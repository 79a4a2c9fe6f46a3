"""Zip files, read and written in memory."""

import io
import lzma
import stat
import zipfile
import zlib
from collections.abc import Mapping

from contracts.errors import InputError
from contracts.paths import check_distinct, workspace_path
from contracts.plan import KIB, File

MAX_ENTRIES = 10_000
ENTRY_SIGNATURE = b"PK\x01\x02"
UTF8_NAME = 0x800
BROKEN = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError, ValueError, OverflowError),
)


def _path(entry: zipfile.ZipInfo) -> str:
    """Info-ZIP and macOS write UTF-8 names without saying so, and PowerShell writes backslashes."""
    name = entry.filename if entry.flag_bits & UTF8_NAME else entry.filename.encode("cp437").decode(errors="replace")
    return name.replace("\\", "/")


def _file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> File:
    path, mode = workspace_path(_path(entry)), entry.external_attr >> 16
    if stat.S_ISLNK(mode):
        raise InputError(f"{path!r} is a symbolic link")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a bound
        raise InputError(f"{path!r} is compressed with a method other than deflate")
    with archive.open(entry) as member:
        return File(path, member.read(entry.file_size + 1), executable=bool(mode & 0o111))


def unzip(data: bytes, max_kb: int) -> tuple[File, ...]:
    """Raises InputError, with the cause, for a zip that is broken, unsafe or too large."""
    if data.count(ENTRY_SIGNATURE) > MAX_ENTRIES:
        raise InputError(f"has more than {MAX_ENTRIES} entries")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [entry for entry in archive.infolist() if not _path(entry).endswith("/")]
            if (size := sum(entry.file_size for entry in entries)) > max_kb * KIB:
                raise InputError(f"unpacks to {size // KIB} KB; MAX_EXTRACT_SIZE is {max_kb}")
            files = tuple(_file(archive, entry) for entry in entries)
    except BROKEN as error:
        raise InputError(f"is not a readable zip archive: {error}") from None
    check_distinct([file.path for file in files])
    return files


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in sorted(files.items()):
            archive.writestr(path, content)
    return buffer.getvalue()
