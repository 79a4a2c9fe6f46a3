"""The bytes that pass between the server and the runner; runner/wire.h is the other end.

A test holds each constant, each enum and each struct of numbers there to its namesake here.
"""

import stat
import struct
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from contracts import plan as model
from contracts.plan import File

PROTOCOL_VERSION = 6
MAX_PLANS = 4096
MAX_COMMAND_BYTES = 65536
MAX_TAGS = 65536
PIECE_BYTES = 4000
SAMPLE_US = 25_000
UNKNOWN = 2**64 - 1
HARD_LINK = 1 << 16
NO_TIME = 2**63
HEADER = struct.Struct("<4I")
NUMBER = struct.Struct("<Q")
THREE_NUMBERS = struct.Struct("<3Q")

Command = IntEnum("Command", "CONFIGURE OPEN APPEND SUBMIT CLOSE KILL DROP ORDER", start=0)
Operation = IntEnum("Operation", "RESTORE PUT RUN GET PACK SAVE REPLACE COLLECT KEEP FILL", start=0)
Reply = IntEnum("Reply", "HELLO STDOUT STDERR REPORT DATA FAILED DONE CLOSED PIECE HEARD TAKEN TURN", start=0)
Ending = IntEnum("Ending", "EXITED WALL_LIMIT CPU_LIMIT OUTPUT_LIMIT OUT_OF_MEMORY DEADLINE DISMISSED", start=0)
Stage = IntEnum("Stage", "NONE SETUP DIRECTORY EXEC", start=0)

Parts = list[bytes]
"""A message in pieces, so that a large file is not copied to be sent."""


class Configuration(NamedTuple):
    is_sandbox: bool
    first_uid: int


class Hosting(NamedTuple):
    share_network: bool
    workspace_bytes: int
    workspace_files: int
    memory_bytes: int
    pids: int
    live_memory_bytes: int


class TaskSettings(NamedTuple):
    wall_us: int
    cpu_us: int
    deadline_us: int
    output_bytes: int
    memory_bytes: int
    pids: int
    cpu_quota_us: int
    cpu_period_us: int
    file_bytes: int
    open_files: int
    stack_bytes: int
    profile: int
    merge_stderr: bool
    process_cpu_us: int
    advised_memory_bytes: int
    kept_input: int
    most_turns: int
    live_pieces: int
    columns: int
    rows: int
    joint: int
    recorded_bytes: int
    peer_cpu_us: int
    guests: int
    dismissed_by: int


class Order(NamedTuple):
    more_pieces: int
    signal: int
    columns: int
    rows: int
    ends_input: bool


class Piece(NamedTuple):
    at_us: int
    stream: int
    size: int


class Packing(NamedTuple):
    room_bytes: int
    in_pages: bool
    empties_tmp: bool


class Collecting(NamedTuple):
    max_bytes: int
    skipped_modes: int


class Report(NamedTuple):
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
    outlasted_peer: int
    memory_peak: int
    page_cache: int
    memory_limit_hits: int
    oom_kills: int
    pids_peak: int
    pids_limit_hits: int
    throttled_periods: int
    throttled_us: int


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
    return [THREE_NUMBERS.pack(kind, tag, sum(map(len, body))), *body]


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


def _entry_head(mode: int, path: bytes, size: int) -> bytes:
    return b"%b%b\0%b" % (THREE_NUMBERS.pack(mode, NO_TIME, len(path) + 1), path, NUMBER.pack(size))


def pack(files: Iterable[File]) -> Parts:
    """An archive of the files, each after the directories above it."""
    parts: Parts = []
    made = {b""}
    for file in files:
        path = folder = file.path.encode()
        missing = []
        while (folder := folder.rpartition(b"/")[0]) not in made:
            made.add(folder)
            missing.append(_entry_head(stat.S_IFDIR | 0o755, folder, 0))
        parts += reversed(missing)
        mode = stat.S_IFREG | (0o755 if file.executable else 0o644)
        parts += _entry_head(mode, path, len(file.content)), file.content
    return parts


def unpack(archive: memoryview) -> Iterator[tuple[bytes, int, bytes]]:
    """Each member's path, mode and content. Plain tuples, as thousands of any class set off the garbage collector."""
    at = 0
    while at < len(archive):
        mode, _mtime_ns, path_size = THREE_NUMBERS.unpack_from(archive, at)
        path_at = at + THREE_NUMBERS.size
        (size,) = NUMBER.unpack_from(archive, path_at + path_size)
        content_at = path_at + path_size + NUMBER.size
        at = content_at + size
        yield archive[path_at : path_at + path_size - 1].tobytes(), mode, archive[content_at:at].tobytes()


def archives_of(snapshot: memoryview) -> tuple[memoryview, memoryview]:
    """The workspace's, and that of /tmp."""
    end = NUMBER.size + NUMBER.unpack_from(snapshot)[0]
    return snapshot[NUMBER.size : end], snapshot[end + NUMBER.size :]


def pieces_of(data: bytes | bytearray) -> Iterator[model.Piece]:
    at = 0
    while at < len(data):
        head, start = Piece._make(THREE_NUMBERS.unpack_from(data, at)), at + THREE_NUMBERS.size
        at = start + head.size
        yield model.Piece(head.at_us, head.stream, bytes(data[start:at]))


REPORT = struct.Struct(f"<{len(Report._fields)}Q")


def report_of(data: bytes) -> Report:
    return Report._make(REPORT.unpack(data))
