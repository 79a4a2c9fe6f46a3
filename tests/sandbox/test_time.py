"""The wall limit, the CPU limit and the overall deadline. Load must not change a verdict."""

import asyncio
import signal

from tests.sandbox.tasks import act, beside_a_neighbour, ending, shell

TIMED_OUT = ("timed_out", 128 + signal.SIGKILL)


async def test_eight_busy_tasks_finish_under_the_default_wall_limit_while_sleepers_time_out(timed_server, conduct):
    sleepers = [
        shell("echo before; exec sleep infinity"),
        act("deaf"),
        act("raise", signal.SIGSTOP.value),
        act("doze"),
    ]
    (busy,), (slept,) = await beside_a_neighbour(
        timed_server,
        both(conduct.execute(timed_server, [act("spin", 1500)] * 8), conduct.execute(timed_server, sleepers)),
    )
    assert list(map(ending, busy)) == [("exited", 0)] * 8
    assert list(map(ending, slept)) == [TIMED_OUT] * len(sleepers)
    assert slept[0]["stdout"] == "before\n"
    for result in slept:
        assert result["stats"]["execution_time_ms"] >= 5000
        assert result["stats"]["cpu_usage_usec"] < 5_000_000


async def both(*requests):
    return await asyncio.gather(*requests)


async def test_the_cpu_limit_covers_all_of_a_tasks_processes(timed_server, conduct):
    tasks = [shell("for i in 1 2 3 4; do ./program spin 2000 & done; wait"), act("endless-fork-bomb")]
    ((spinners, bomb),) = await beside_a_neighbour(timed_server, conduct.execute(timed_server, tasks))
    assert ending(spinners) == ending(bomb) == TIMED_OUT
    assert 4_500_000 < spinners["stats"]["cpu_usage_usec"] < 8_000_000
    assert bomb["stats"]["pids_limit_hit_count"] > 0
    assert bomb["stats"]["cleanup_succeeded"] is True


async def test_a_throttled_task_is_clipped_by_the_deadline_and_the_rest_do_not_start(serve):
    server = await serve(CPU_MAX="5000 100000", OVERALL_TIMEOUT_MS=3000)
    clipped, later = await server.execute({"cmd": "sha256sum", "args": ["/dev/zero"]}, [{"cmd": "true"}] * 2)
    assert ending(clipped) == TIMED_OUT
    stats = clipped["stats"]
    assert stats["cpu_nr_throttled"] > 0
    assert stats["cpu_usage_usec"] < stats["execution_time_ms"] * 1000 / 5
    assert 10_000 < stats["cpu_throttled_usec"] < stats["execution_time_ms"] * 1000 * 10
    assert [(ending(result), "deadline" in result["error"]) for result in later] == [(("not_started", None), True)] * 2
