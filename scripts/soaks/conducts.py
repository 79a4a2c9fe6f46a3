"""What conduct.c can be told to do, how each dialect must report it, and the low limits that make abuse cheap."""

from pathlib import Path
from typing import NamedTuple

from tests.support import judge0 as j

SOURCE = Path(__file__).with_name("conduct.c").read_text()
OUTPUT_BYTES = 512 * 1024
LIMITS = {
    "WORKSPACE_MAX_BYTES": "2M",
    # Faber's must leave room for gcc.
    "MEMORY_MAX": "32M",
    "PIDS_MAX": 16,
    "WALL_TIMEOUT_MS": 1000,
    "CPU_TIME_LIMIT_SECS": 0.5,
    "OUTPUT_LIMIT_BYTES": OUTPUT_BYTES,
    "MEMORY_LIMIT": 16_000,
    "MAX_PROCESSES_AND_OR_THREADS": 16,
    "WALL_TIME_LIMIT": 1,
    "CPU_TIME_LIMIT": 0.5,
    "CPU_EXTRA_TIME": 0,
    "MAX_FILE_SIZE": OUTPUT_BYTES // 1024,
}


class Conduct(NamedTuple):
    name: str
    weight: int
    outcome: str
    exit_code: int
    status: int
    message: str | None

    def stdout(self, number: int) -> str:
        return f"{2 * number + 1}\n".ljust(OUTPUT_BYTES if self.name == "flood" else 0, "x")


ORDINARY = [
    Conduct("answer", 18, "exited", 0, j.ACCEPTED, None),
    Conduct("fail", 1, "exited", 3, j.NZEC, "Exited with error status 3"),
    Conduct("crash", 1, "signaled", 134, j.SIGABRT, "Caught fatal signal 6"),
]
# The two that must use up a time limit are rarer, or they would be most of the soak.
ABUSIVE = [
    Conduct("forks", 16, "pids_limit", 5, j.NZEC, "Exited with error status 5"),
    Conduct("memory", 12, "out_of_memory", 137, j.NZEC, "Memory limit exceeded"),
    Conduct("flood", 14, "output_limit", 137, j.SIGXFSZ, "Output limit exceeded: max_file_size is 512 KB"),
    Conduct("disk", 16, "exited", 4, j.NZEC, "Exited with error status 4"),
    Conduct("daemon", 18, "exited", 0, j.ACCEPTED, None),
    Conduct("syscall", 18, "policy_violation", 159, j.OTHER, "Forbidden system call"),
    Conduct("sleep", 5, "timed_out", 137, j.TIME_LIMIT, "Time limit exceeded (wall clock)"),
    Conduct("spin", 1, "timed_out", 137, j.TIME_LIMIT, "Time limit exceeded"),
]
