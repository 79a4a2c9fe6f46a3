"""The bytes that pass between the server and the runner; runner/wire.h is the other end."""

import stat
import struct
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from contracts.plan import File

PROTOCOL_VERSION = 3
MAX_PLANS = 4096
MAX_COMMAND_BYTES = 65536
UNKNOWN = 2**64 - 1
NO_TIME = 2**63
HEADER = struct.Struct("<4I")
NUMBER = struct.Struct("<Q")

Command = IntEnum("Command", "CONFIGURE OPEN APPEND SUBMIT CLOSE KILL DROP", start=0)
Operation = IntEnum("Operation", "RESTORE PUT RUN GET PACK SAVE REPLACE COLLECT", start=0)
Reply = IntEnum("Reply", "HELLO STDOUT STDERR REPORT DATA FAILED DONE CLOSED", start=0)
Ending = IntEnum("Ending", "EXITED WALL_LIMIT CPU_LIMIT OUTPUT_LIMIT OUT_OF_MEMORY DEADLINE", start=0)
Stage = IntEnum("Stage", "NONE SETUP DIRECTORY EXEC", start=0)

Parts = list[bytes]
"""A message in pieces, so that a large file is not copied to be sent."""


class Report(NamedTuple):
    """`struct report` in runner/task.c."""

    ending: int
    status: int
    failed_stage: int
    error: int
    wall_us: int
    cpu_us: int
    stdout_cut: int
    stderr_cut: int
    memory_sampled: int
    max_rss_bytes: int
    pids_sampled: int
    busiest_cpu_us: int
    survivors: int
    memory_peak: int
    page_cache: int
    memory_limit_hits: int
    oom_kills: int
    pids_peak: int
    pids_limit_hits: int
    throttled_periods: int
    throttled_us: int


class Entry(NamedTuple):
    """One member of an archive."""

    path: bytes
    mode: int
    content: bytes


def frame(command: Command, plan: int = 0, tag: int = 0, payload: bytes | bytearray = b"") -> bytes:
    return HEADER.pack(command, plan, tag, len(payload)) + payload


def numbers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def text(value: str) -> bytes:
    encoded = value.encode() + b"\0"
    return NUMBER.pack(len(encoded)) + encoded


def texts(values: Sequence[str]) -> bytes:
    encoded = [value.encode() for value in values]
    return NUMBER.pack(len(values)) + b"".join([b"%b%b\0" % (NUMBER.pack(len(each) + 1), each) for each in encoded])


def operation(kind: Operation, tag: int, *body: bytes) -> Parts:
    return [numbers(kind, tag, sum(map(len, body))), *body]


def script_frames(plan: int, script: Parts, ends_plan: bool = False) -> Iterator[bytes]:
    """The frames that carry a script; the last one sets it going."""
    payload = bytearray()
    for part in script:
        rest = memoryview(part)
        while len(rest) > (room := MAX_COMMAND_BYTES - len(payload)):
            payload += rest[:room]
            yield frame(Command.APPEND, plan, payload=payload)
            payload.clear()
            rest = rest[room:]
        payload += rest
    yield frame(Command.SUBMIT, plan, ends_plan, payload)


def pack(files: Iterable[File]) -> Parts:
    """An archive of the files, each after the directories above it."""
    parts: Parts = []
    made = {"."}
    for file in files:
        if "/" in file.path:
            for parent in map(str, reversed(PurePosixPath(file.path).parents)):
                if parent not in made:
                    made.add(parent)
                    parts.append(numbers(stat.S_IFDIR | 0o755, NO_TIME) + text(parent) + numbers(0))
        mode = stat.S_IFREG | (0o755 if file.executable else 0o644)
        parts += numbers(mode, NO_TIME) + text(file.path) + numbers(len(file.content)), file.content
    return parts


def unpack(archive: bytes) -> Iterator[Entry]:
    at = 0
    while at < len(archive):
        mode, _mtime_ns, path_size = struct.unpack_from("<3Q", archive, at)
        path_at = at + 3 * NUMBER.size
        (size,) = NUMBER.unpack_from(archive, path_at + path_size)
        content_at = path_at + path_size + NUMBER.size
        at = content_at + size
        yield Entry(archive[path_at : path_at + path_size - 1], mode, archive[content_at:at])


def archives_of(snapshot: bytes) -> tuple[bytes, bytes]:
    """The workspace's, and that of /tmp."""
    end = NUMBER.size + NUMBER.unpack_from(snapshot)[0]
    return snapshot[NUMBER.size : end], snapshot[end + NUMBER.size :]


def report_of(data: bytes) -> Report:
    return Report._make(struct.unpack(f"<{len(Report._fields)}Q", data))
