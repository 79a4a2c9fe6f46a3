"""Faber's API on the wire. Unknown fields in a request are ignored, and null means absent."""

from datetime import datetime
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from contracts.plan import Outcome


class Blob(Struct, frozen=True):
    """Bytes, given in exactly one of two ways."""

    base64: bytes | None = None
    file_id: str | None = None

    def __post_init__(self) -> None:
        if (self.base64 is None) == (self.file_id is None):
            raise ValueError("Expected exactly one of `base64` and `file_id`")


class TaskRequest(Struct, frozen=True):
    cmd: str
    args: list[str] | None = None
    env: dict[str, str] | None = None
    stdin: str | Blob | None = None
    files: dict[str, str | Blob] | None = None
    working_dir: str | None = None
    sandbox_profile: str | None = None
    cache: bool | None = None
    outputs: list[str] | None = None


StepRequest = TaskRequest | list[TaskRequest]


class ExecuteRequest(Struct, frozen=True):
    steps: list[StepRequest] | None = None
    stop_on_failure: bool | None = None
    user: Any = None


class TaskStats(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    memory_peak_bytes: int
    cpu_usage_usec: int
    cpu_nr_throttled: int
    cpu_throttled_usec: int
    pids_peak: int
    execution_time_ms: int
    stdout_truncated: bool
    stderr_truncated: bool
    termination_signal: int | None
    oom_kill_count: int
    pids_limit_hit_count: int
    cleanup_succeeded: bool


class TaskReply(Struct, frozen=True, kw_only=True):
    """Either `error`, or `stdout`, `stderr` and `exit_code`."""

    stdout: str | UnsetType = UNSET
    stderr: str | UnsetType = UNSET
    exit_code: int | UnsetType = UNSET
    error: str | UnsetType = UNSET
    cached: bool | UnsetType = UNSET
    outputs: dict[str, bytes] | UnsetType = UNSET
    output_errors: dict[str, str] | UnsetType = UNSET
    stats: TaskStats


class ExecuteReply(Struct, frozen=True):
    steps: list[TaskReply | list[TaskReply]]


class ErrorReply(Struct, frozen=True):
    code: str
    error: str


class Upload(Struct, frozen=True):
    file_id: str
    size: int
    already_exists: bool


class StoredFile(Struct, frozen=True):
    id: str
    filename: str
    content_type: str
    size: int
    created_at: datetime


class FileListing(Struct, frozen=True):
    files: list[StoredFile]
