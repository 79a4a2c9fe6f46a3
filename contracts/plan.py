"""The plan model: what every dialect asks the engine for, and what it gets back."""

from collections.abc import AsyncIterator, Callable
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct

KIB = 1024
MIB = 1024 * KIB
CORE_IMAGE = "core"
TOO_LARGE = "it is too large"
"""One of the reasons in a result's `file_errors`."""


class Profile(StrEnum):
    """A set of system calls that a task may make."""

    COMPILE = "compile_v2"
    NATIVE = "native_v2"


class Outcome(StrEnum):
    """What happened to a task. Where several apply, it is the first of them in this order."""

    TIMED_OUT = "timed_out"
    OUTPUT_LIMIT = "output_limit"
    OUT_OF_MEMORY = "out_of_memory"
    ANCESTOR_OUT_OF_MEMORY = "ancestor_out_of_memory"
    PIDS_LIMIT = "pids_limit"
    POLICY_VIOLATION = "policy_violation"
    SIGNALED = "signaled"
    EXITED = "exited"
    NOT_STARTED = "not_started"
    INFRASTRUCTURE_FAILURE = "infrastructure_failure"


class Limits(Struct, frozen=True, kw_only=True):
    wall_ms: int
    cpu_ms: int
    memory_bytes: int
    pids: int
    output_bytes: int
    """For each of stdout and stderr."""
    file_bytes: int = 64 * MIB
    stack_bytes: int = 8 * MIB
    open_files: int = 256
    cpu_quota_us: int = 0
    """CPU time allowed in each period; 0 for as much as there is."""
    cpu_period_us: int = 100_000
    process_cpu_ms: int = 0
    """For each process, within `cpu_ms` for all; 0 for no such limit. The stats then give the busiest one's time."""
    process_memory_bytes: int = 0
    """The same for memory. The stats then give the largest one's."""


class File(Struct, frozen=True):
    path: str
    """Relative to the workspace."""
    content: bytes
    executable: bool = False


class Stored(Struct, frozen=True):
    """Data that is too large to hold, by its SHA-256. A container is sent it once."""

    hash: str
    size: int


Fetch = Callable[[str], AsyncIterator[bytes]]
"""Reads stored data by its hash, a piece at a time."""


class Terminal(NamedTuple):
    columns: int
    rows: int


class Live(Struct, frozen=True):
    """The task's input comes while it runs, and its output leaves as it is written, with no limit."""

    terminal: Terminal | None


class Joint(Struct, frozen=True, kw_only=True):
    """The task's stdin and stdout are pipes to a task of another plan, its peer."""

    role: Literal["guest", "host", "host_of_many"] = "guest"
    """Many come one after another. Their host is told of no guest's end."""
    recorded_bytes: int = 0
    """How much of its stdout to bring back. With none, nothing stands between the two."""
    peer_cpu_ms: int = 0
    """How much of the peer's work does not count toward its own wall limit."""
    outlives: tuple[int, ...] | None = None
    """The peer's exit codes after which it may go on, each below 63. None for any ending."""


class Piece(NamedTuple):
    """Output, and when it was written, on a clock that all of a machine's tasks share."""

    at_us: int
    stream: int
    """0 for stdout and 1 for stderr."""
    data: bytes


class Task(Struct, frozen=True, kw_only=True):
    argv: tuple[str, ...]
    limits: Limits
    working_dir: str = "/box"
    env: dict[str, str] = {}
    stdin: bytes = b""
    files: tuple[File, ...] = ()
    stored_stdin: Stored | None = None
    """In place of `stdin`."""
    stored_files: dict[str, Stored] = {}
    """More files, by path."""
    profile: Profile = Profile.COMPILE
    merge_stderr: bool = False
    keeps_order: bool = False
    """Bring back the order in which stdout and stderr came."""
    cache: bool = False
    tmp_is_litter: bool = False
    """Of a cached task: no later one needs what it leaves in /tmp, so that is deleted and not kept."""
    outputs: tuple[str, ...] = ()
    """Paths of files to bring back."""
    all_outputs: bool = False
    """Bring back every regular file that fits, and say why anything else is left out."""
    skip_executables: bool = False
    """Of those, leave out the ones that can be run."""
    outputs_folder: str = "."
    """Bring back just those in this one, by their paths within it."""
    outputs_bytes: int = 16 * MIB
    live: Live | None = None
    joint: Joint | None = None
    """Either is for a task that is alone in its plan's last step."""


class Plan(Struct, frozen=True, kw_only=True):
    steps: tuple[tuple[Task, ...], ...]
    """The steps run in order and share a workspace; the tasks of one step run together."""
    deadline_ms: int
    image: str = CORE_IMAGE
    stop_on_failure: bool = False
    output_bytes: int | None = None
    """For the streams and files of all tasks together."""
    cache_scope: str = ""
    """Plans share cached steps only within a scope: the caller's key."""
    network: str | None = None
    """A Docker network to be on."""
    fetch: Fetch | None = None
    """For its tasks' stored data."""

    @property
    def width(self) -> int:
        return max(map(len, self.steps))

    @property
    def memory_bytes(self) -> int:
        """The most that its tasks may hold at once."""
        return max(sum(task.limits.memory_bytes for task in step) for step in self.steps)


class Stats(Struct, frozen=True, kw_only=True):
    wall_us: int = 0
    cpu_us: int = 0
    memory_peak_bytes: int = 0
    pids_peak: int = 0
    throttled_periods: int = 0
    throttled_us: int = 0
    oom_kills: int = 0
    pids_limit_hits: int = 0
    cleaned_up: bool = True
    peaks_sampled: bool = False
    """The kernel keeps no peak of memory or processes, so they come from samples."""


class TaskResult(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    exit_code: int = 0
    """128 plus the signal, if one ended the task."""
    signal: int | None = None
    stdout: bytes = b""
    stderr: bytes = b""
    stdout_truncated: bool = False
    stderr_truncated: bool = False
    exec_failed: bool = False
    """The command was not found or could not be run; stderr says which."""
    past_deadline: bool = False
    """It was the plan's deadline, not a limit of its own, that stopped the task."""
    stats: Stats = Stats()
    files: dict[str, bytes] = {}
    file_errors: dict[str, str] = {}
    unnamed_file_errors: int = 0
    """How many more files were left out than `file_errors` had room for."""
    error: str | None = None
    """Why the task did not run."""
    turns: tuple[int, ...] = ()
    """With `keeps_order`: how much stdout there was when stderr first came, then the other way round, and so on."""
    pieces: tuple[Piece, ...] = ()
    """Of a joined task: what was recorded."""
    outlasted_peer: bool = False
    """Of a joined task: it was still waiting when its peer had ended."""
    cached: bool = False
    cached_step_us: int = 0
    """Of a task with `cache`: how long it took to run, to find, or to wait for another plan's run of it."""

    @property
    def succeeded(self) -> bool:
        return self.outcome is Outcome.EXITED and self.exit_code == 0

    @property
    def our_fault(self) -> bool:
        """Whether the result says nothing about the program."""
        return self.error is not None or self.past_deadline or self.outcome is Outcome.ANCESTOR_OUT_OF_MEMORY

    @property
    def size_bytes(self) -> int:
        recorded_bytes = sum(len(piece.data) for piece in self.pieces)
        return len(self.stdout) + len(self.stderr) + recorded_bytes + sum(map(len, self.files.values()))
