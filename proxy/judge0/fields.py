"""A stored submission as Judge0 shows it."""

import base64
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import islice

from contracts.judge0 import LeftOut, Record, Result, Status, Submission
from contracts.judge0_wire import LanguageName, StatusReply, SubmissionReply

KNOWN = SubmissionReply.__struct_fields__
FILESYSTEM = "post_execution_filesystem"
LEFT_OUT = "left_out"
ALL = KNOWN[: KNOWN.index(FILESYSTEM)]
"""What `fields=*` gives. One key more would crash the official SDK."""
MOST_IN_MESSAGE = 20
BASE64_PIECE = 3 * 2**18
"""A thread gives way to the event loop only between calls."""
GONE = f"{FILESYSTEM} is no longer kept: the newest are, within KEPT_WORKSPACES_MAX_BYTES"
DEFAULT = ("stdout", "time", "memory", "stderr", "token", "compile_output", "message", "status")
OF_SUBMISSION = frozenset({*Submission.__struct_fields__, "language", FILESYSTEM})
"""Those that need what was submitted."""


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def status_of(status: Status) -> StatusReply:
    return StatusReply(status, status.description)


def _decimal(seconds: float) -> str:
    digits = f"{seconds:.9f}".rstrip("0")
    return digits + "0" if digits.endswith(".") else digits


def _raw(record: Record, name: str) -> object:
    if name == "status":
        return status_of(record.result.status)
    if name == "status_id":
        return record.result.status.value
    if name == "language" and record.submission:
        return LanguageName(record.submission.language_id, record.submission.language_name)
    if name in Result.__struct_fields__:
        return getattr(record.result, name)
    return getattr(record.submission if name in OF_SUBMISSION else record, name)


def _base64(data: bytes, piece_bytes: int, end: str) -> str:
    pieces = (data[at : at + piece_bytes] for at in range(0, len(data), piece_bytes))
    return "".join(base64.b64encode(piece).decode() + end for piece in pieces)


def _shown(value: object, name: str, encoded: bool) -> object:
    if isinstance(value, float):
        if name.endswith("_at"):
            return timestamp(value)
        return _decimal(round(value, 3) if name in ("time", "wall_time") else value)
    if name == "message" and isinstance(value, str):
        value = value.encode()
    if not isinstance(value, bytes):
        return value
    if encoded or name == FILESYSTEM:
        return _base64(value, BASE64_PIECE, "")
    if name == "additional_files":  # a plain reply is Judge0's to the byte, with its 60 columns
        return _base64(value, 45, "\n")
    return value.decode(errors="replace")


def _notice(left_out: LeftOut) -> str:
    named = [f"{path!r} ({reason})" for path, reason in islice(left_out.files.items(), MOST_IN_MESSAGE)]
    more = f" and {left_out.count - len(named)} more" if left_out.count > len(named) else ""
    return f"{FILESYSTEM} leaves out {', '.join(named)}{more}"


def show(
    record: Record, names: Sequence[str], encoded: bool, zip_of: Callable[[Record], bytes | None] = lambda _: None
) -> dict[str, object]:
    values = {name: zip_of(record) if name == FILESYSTEM else _raw(record, name) for name in names}
    left_out = record.result.left_out
    if FILESYSTEM in names and LEFT_OUT not in names and left_out and left_out.count:
        # In a field that the official SDK knows, as it fails on any other.
        values["message"] = "\n".join(filter(None, (record.result.message, _notice(left_out))))
    if FILESYSTEM in names and record.filesystem_is_gone:
        values["message"] = "\n".join(filter(None, (record.result.message, GONE)))
    return {name: value if value is None else _shown(value, name, encoded) for name, value in values.items()}
