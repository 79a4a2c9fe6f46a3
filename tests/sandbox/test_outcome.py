"""The meaning of a report, for combinations that no program can be relied on to bring about."""

import errno
import signal

import pytest

from contracts.plan import Limits, Outcome, Task
from proxy.sandbox.protocol.outcome import result_of
from proxy.sandbox.protocol.wire import UNKNOWN, Ending, Report, Stage

TASK = Task(argv=("x",), limits=Limits(wall_ms=1000, cpu_ms=1000, memory_bytes=1000, pids=1, output_bytes=1))
IN_ORDER = [
    (Outcome.TIMED_OUT, {"ending": Ending.WALL_LIMIT}),
    (Outcome.TIMED_OUT, {"cpu_us": 1_000_001}),
    (Outcome.OUTPUT_LIMIT, {"stderr_cut": 1}),
    (Outcome.OUT_OF_MEMORY, {"oom_kills": 1, "memory_limit_hits": 1}),
    (Outcome.ANCESTOR_OUT_OF_MEMORY, {"oom_kills": 1}),
    (Outcome.PIDS_LIMIT, {"pids_limit_hits": 1}),
    (Outcome.POLICY_VIOLATION, {"status": signal.SIGSYS}),
    (Outcome.SIGNALED, {"status": signal.SIGTERM}),
    (Outcome.EXITED, {"cpu_us": 1_000_000}),
]


def result(**fields):
    return result_of(TASK, Report(**dict.fromkeys(Report._fields, 0) | fields), b"", b"")


@pytest.mark.parametrize("first", range(len(IN_ORDER)))
def test_the_outcome_is_the_first_that_applies(first):
    fields = {name: value for _, cause in reversed(IN_ORDER[first:]) for name, value in cause.items()}
    assert result(**fields).outcome is IN_ORDER[first][0]


@pytest.mark.parametrize(
    ("fields", "ours"),
    [
        ({"oom_kills": 1}, True),
        ({"ending": Ending.DEADLINE}, True),
        ({"failed_stage": Stage.SETUP, "error": errno.EPERM}, True),
        ({"failed_stage": Stage.SETUP, "oom_kills": 1, "memory_limit_hits": 1}, False),
        ({"ending": Ending.CPU_LIMIT}, False),
    ],
)
def test_a_fault_of_ours_is_told_from_the_programs(fields, ours):
    assert result(**fields).our_fault is ours


def test_a_kernel_without_peaks_gets_them_from_samples():
    stats = result(memory_peak=UNKNOWN, pids_peak=UNKNOWN, memory_sampled=5, max_rss_bytes=7, pids_sampled=3).stats
    assert (stats.memory_peak_bytes, stats.pids_peak, stats.peaks_sampled) == (7, 3, True)


def test_a_survivor_is_a_failed_cleanup():
    assert result(survivors=1).stats.cleaned_up is False
