"""Judge0's submissions. `Submission` and `Result` are stored as MessagePack, so a field may be
added with a default but never renamed."""

from enum import IntEnum

from msgspec import Struct


class Status(IntEnum):
    IN_QUEUE = 1
    PROCESSING = 2
    ACCEPTED = 3
    WRONG_ANSWER = 4
    TIME_LIMIT_EXCEEDED = 5
    COMPILATION_ERROR = 6
    SIGSEGV = 7
    SIGXFSZ = 8
    SIGFPE = 9
    SIGABRT = 10
    NZEC = 11
    OTHER = 12
    INTERNAL_ERROR = 13
    EXEC_FORMAT_ERROR = 14

    @property
    def description(self) -> str:
        if Status.SIGSEGV <= self <= Status.OTHER:
            return f"Runtime Error ({'Other' if self is Status.OTHER else self.name})"
        return self.name.replace("_", " ").title()

    @property
    def finished(self) -> bool:
        return self > Status.PROCESSING


class Submission(Struct, frozen=True, kw_only=True):
    """What was asked for, with every default filled in. Times are in seconds and sizes in KB."""

    language_id: int
    language_name: str
    extra: bool = False
    """Whether the id is one of Judge0 Extra CE's."""
    source_code: bytes | None
    stdin: bytes | None = None
    expected_output: bytes | None = None
    additional_files: bytes | None = None
    compiler_options: str | None = None
    command_line_arguments: str | None = None
    callback_url: str | None = None
    number_of_runs: int
    cpu_time_limit: float
    cpu_extra_time: float
    wall_time_limit: float
    memory_limit: int
    stack_limit: int
    max_processes_and_or_threads: int
    max_file_size: int
    enable_per_process_and_thread_time_limit: bool = False
    enable_per_process_and_thread_memory_limit: bool = False
    redirect_stderr_to_stdout: bool = False
    enable_network: bool = False
    keep_executables: bool = False
    """Whether `post_execution_filesystem` was asked for at the start, and so has compiled programs too."""
    cache_scope: str = ""


LIMITS: dict[str, tuple[type[float], int]] = {
    "number_of_runs": (int, 1),
    "cpu_time_limit": (float, 0),
    "cpu_extra_time": (float, 0),
    "wall_time_limit": (float, 1),
    "memory_limit": (int, 2048),
    "stack_limit": (int, 0),
    "max_processes_and_or_threads": (int, 1),
    "max_file_size": (int, 0),
}
"""Each limit's type and least value. Its default is the setting of that name, and its maximum has `max_` before it."""


class LeftOut(Struct, frozen=True):
    """What `post_execution_filesystem` lacks."""

    count: int
    files: dict[str, str]
    """The reason for each path. Of very many, only some are named."""


class Result(Struct, frozen=True, kw_only=True):
    status: Status
    stdout: bytes | None = None
    stderr: bytes | None = None
    compile_output: bytes | None = None
    message: str | None = None
    exit_code: int | None = None
    exit_signal: int | None = None
    time: float | None = None
    wall_time: float | None = None
    memory: int | None = None
    left_out: LeftOut | None = None


Filesystem = dict[str, bytes | None]
"""The workspace after a run. None stands for a file that is as the submission sent it."""


class Record(Struct, frozen=True, kw_only=True):
    """A stored submission. Its large parts are loaded only when they are wanted."""

    token: str
    created_at: float
    finished_at: float | None = None
    result: Result
    callback_status: str | None = None
    submission: Submission | None = None
    filesystem: Filesystem | None = None
    filesystem_is_gone: bool = False
