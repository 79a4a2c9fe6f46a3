"""What the runner's report on a task means."""

import os

from contracts.plan import TOO_LARGE, Limits, Outcome, Stats, Task, TaskResult
from contracts.signals import SIGSYS
from proxy.sandbox.protocol.wire import SAMPLE_US, UNKNOWN, Ending, Report, Stage

# Linux's numbers; the C library's words for these would mislead.
FILE_ERRORS = {
    6: "it is not a regular file",
    27: TOO_LARGE,
    28: "the workspace is full",
    40: "its path has a symbolic link in it",
}


def describe_file_error(error: int) -> str:
    return FILE_ERRORS.get(error) or os.strerror(error)


def failure(error: str) -> TaskResult:
    return TaskResult(outcome=Outcome.INFRASTRUCTURE_FAILURE, error=error)


def _memory_peak_bytes(report: Report) -> int:
    """Less the image's files that the task happened to be first to read, so that a program reports
    about the same cold and warm. The samples cover files that were read only after the peak."""
    if report.memory_peak == UNKNOWN:
        return max(report.memory_sampled, report.max_rss_bytes)
    return max(report.memory_sampled, report.memory_peak - report.page_cache)


def _stats(limits: Limits, report: Report) -> Stats:
    """A process's own time comes from samples, which miss its last moments, so one that was alone has the total."""
    memory_bytes = _memory_peak_bytes(report)
    by_samples = limits.process_cpu_ms and report.busiest_cpu_us and report.cpu_us > report.busiest_cpu_us + SAMPLE_US
    return Stats(
        wall_us=report.wall_us,
        cpu_us=report.busiest_cpu_us if by_samples else report.cpu_us,
        memory_peak_bytes=min(memory_bytes, report.max_rss_bytes) if limits.process_memory_bytes else memory_bytes,
        pids_peak=max(report.pids_sampled, 1) if report.pids_peak == UNKNOWN else report.pids_peak,
        throttled_periods=report.throttled_periods,
        throttled_us=report.throttled_us,
        oom_kills=report.oom_kills,
        pids_limit_hits=report.pids_limit_hits,
        cleaned_up=not report.survivors,
        peaks_sampled=UNKNOWN in (report.memory_peak, report.pids_peak),
    )


def _outcome(task: Task, report: Report, stats: Stats, signal: int | None) -> Outcome:
    stopped = report.ending in (Ending.WALL_LIMIT, Ending.CPU_LIMIT, Ending.DEADLINE)
    if stopped or report.cpu_us > task.limits.cpu_ms * 1000:
        return Outcome.TIMED_OUT
    if report.stdout_cut or report.stderr_cut:
        return Outcome.OUTPUT_LIMIT
    if report.oom_kills:
        return Outcome.OUT_OF_MEMORY if report.memory_limit_hits else Outcome.ANCESTOR_OUT_OF_MEMORY
    if 0 < task.limits.process_memory_bytes < stats.memory_peak_bytes:
        return Outcome.OUT_OF_MEMORY
    if report.pids_limit_hits:
        return Outcome.PIDS_LIMIT
    if signal:
        return Outcome.POLICY_VIOLATION if signal == SIGSYS else Outcome.SIGNALED
    return Outcome.EXITED


def result_of(task: Task, report: Report, stdout: bytes, stderr: bytes) -> TaskResult:
    if report.failed_stage == Stage.DIRECTORY:
        return failure(f"Cannot enter working_dir {task.working_dir}: {os.strerror(report.error)}")
    if report.failed_stage == Stage.SETUP and not report.oom_kills:
        return failure(f"Cannot apply the task's limits: {os.strerror(report.error)}")
    if report.failed_stage == Stage.EXEC:
        stderr = f"{task.argv[0]}: {os.strerror(report.error)}\n".encode()
    signal, stats = report.status & 0x7F or None, _stats(task.limits, report)
    return TaskResult(
        outcome=_outcome(task, report, stats, signal),
        exit_code=128 + signal if signal else report.status >> 8,
        signal=signal,
        stdout=stdout,
        stderr=stderr,
        stdout_truncated=bool(report.stdout_cut),
        stderr_truncated=bool(report.stderr_cut),
        exec_failed=report.failed_stage == Stage.EXEC,
        past_deadline=report.ending == Ending.DEADLINE,
        outlasted_peer=bool(report.outlasted_peer),
        stats=stats,
    )
