"""How an ordinary program's ending, streams and figures are reported."""

import asyncio
import fcntl
import signal
from pathlib import Path

import pytest

from proxy.settings.kinds import CORES
from tests.sandbox.tasks import MIB, act, ending, output_of, shell


async def test_a_clean_exit_has_every_stat(server):
    (result,) = await server.execute({"cmd": "true"})
    stats = result.pop("stats")
    assert result == {"stdout": "", "stderr": "", "exit_code": 0}
    assert 0 < stats.pop("memory_peak_bytes") < 8 * MIB
    assert stats.pop("cpu_usage_usec") > 0
    assert stats.pop("execution_time_ms") >= 0
    assert stats == {
        "outcome": "exited",
        "cpu_nr_throttled": 0,
        "cpu_throttled_usec": 0,
        "pids_peak": 1,
        "stdout_truncated": False,
        "stderr_truncated": False,
        "termination_signal": None,
        "oom_kill_count": 0,
        "pids_limit_hit_count": 0,
        "cleanup_succeeded": True,
    }


@pytest.mark.parametrize("code", [1, 127, 137, 159, 255])
async def test_an_exit_code_is_not_taken_for_a_signal(server, conduct, code):
    (result,) = await conduct.execute(server, act("exit", code))
    assert (ending(result), result["stats"]["termination_signal"]) == (("exited", code), None)


@pytest.mark.parametrize("profile", ["compile_v2", "native_v2"])
@pytest.mark.parametrize(
    ("arguments", "number"),
    [
        (["abort"], signal.SIGABRT),
        (["segfault"], signal.SIGSEGV),
        *((["raise", number.value], number) for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE)),
    ],
)
async def test_a_signal_ends_a_program_as_it_would_anywhere(server, conduct, profile, arguments, number):
    result, listing = await conduct.execute(server, act(*arguments, sandbox_profile=profile), {"cmd": "ls"})
    assert (ending(result), result["stats"]["termination_signal"]) == (("signaled", 128 + number), number)
    assert output_of(listing) == "program\n"  # and no core file


@pytest.mark.parametrize(
    ("command", "reason"),
    [("absent", "No such file or directory"), ("./text", "Permission denied"), ("/tmp", "Permission denied")],
)
async def test_a_command_that_cannot_run_exits_with_127(server, command, reason):
    (result,) = await server.execute({"cmd": command, "files": {"text": "words"}})
    assert (ending(result), result["stderr"]) == (("exited", 127), f"{command}: {reason}\n")


@pytest.mark.parametrize("folder", ["absent", "/root", "/etc/passwd"])
async def test_a_bad_working_dir_is_an_infrastructure_failure(server, folder):
    (result,) = await server.execute({"cmd": "true", "working_dir": folder})
    assert ending(result) == ("infrastructure_failure", None)
    assert folder in result["error"]


async def test_after_a_failure_siblings_finish_and_later_tasks_do_not_start(server):
    steps = [{"cmd": "false"}, shell("sleep 0.2; echo done")], {"cmd": "true"}
    (failed, sibling), later = await server.execute(*steps, stop_on_failure=True)
    assert (ending(failed), output_of(sibling), ending(later)) == (("exited", 1), "done\n", ("not_started", None))


async def test_each_task_is_measured_by_itself(server, conduct):
    tasks = [act("heap", 100), act("spin", 1000), act("sleep", 1000), act("children", 9, 4)]
    (results,) = await conduct.execute(server, tasks)
    heap, spin, sleep, family = (result["stats"] for result in results)
    assert 100 * MIB <= heap["memory_peak_bytes"] < 108 * MIB
    assert sleep["memory_peak_bytes"] < 8 * MIB
    assert 36 * MIB <= family["memory_peak_bytes"] < 48 * MIB
    assert 900_000 < spin["cpu_usage_usec"] < 1_300_000
    assert sleep["cpu_usage_usec"] < 500_000
    assert sleep["execution_time_ms"] >= 1000
    assert (sleep["pids_peak"], family["pids_peak"]) == (1, 10)


async def test_memory_is_about_the_same_cold_and_warm(server, conduct):
    (found,) = await server.execute({"cmd": "gcc", "args": ["-print-prog-name=lto1"]})  # large, and seldom used
    path = output_of(found).strip()
    with Path(__file__).open() as lock:  # the other mode's test, in another process, shares the page cache
        await asyncio.to_thread(fcntl.flock, lock, fcntl.LOCK_EX)
        _, cold, warm = await conduct.execute(server, act("evict", path), act("read", path), act("read", path))
    assert int(output_of(cold)) - int(output_of(warm)) > 16 * MIB, "only the first should have read from the disk"
    assert cold["stats"]["memory_peak_bytes"] == pytest.approx(
        warm["stats"]["memory_peak_bytes"], abs=(CORES + 4) * MIB // 4
    )
    assert warm["stats"]["memory_peak_bytes"] > 16 * MIB


@pytest.mark.parametrize("size", [0, 1, 24 * MIB])
async def test_stdin_can_be_measured_mapped_and_reopened_and_is_not_the_programs_memory(server, conduct, size):
    (result,) = await conduct.execute(server, act("stdin", stdin="x" * size, sandbox_profile="native_v2"))
    pages = -(-size // 4096)
    assert output_of(result) == f"regular=1 size={size} private={pages} shared={pages} reopened={size} changed=0\n"
    assert result["stats"]["memory_peak_bytes"] < 8 * MIB


async def test_stdin_is_open_for_reading_only(server):
    """Before Linux 6.7, a sealed file that is open for writing cannot be mapped as shared at all."""
    (result,) = await server.execute({"cmd": "stat", "args": ["-c", "%A", "/proc/self/fd/0"]})
    assert output_of(result) == "lr-x------\n"


async def test_output_streams_can_be_reopened(server):
    (result,) = await server.execute(shell("echo a; echo b >/dev/stdout; echo c >/dev/stderr; echo d"))
    assert (output_of(result), result["stderr"]) == ("a\nb\nd\n", "c\n")
