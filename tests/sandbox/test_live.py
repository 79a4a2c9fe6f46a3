"""A live task's streams, signals and terminal."""

import asyncio
from contextlib import suppress

import pytest
from aiodocker import DockerError

from tests.sandbox.tasks import beside_a_neighbour
from tests.support.live import live


def bash(server, script, **fields):
    return live(server, script, "bash", **fields)


async def test_input_and_output_pass_while_it_runs_and_the_input_can_end(server):
    async with bash(server, 'echo ready; read -r a; echo "got $a" >&2; wc -c </dev/stdin; exit 3') as run:
        await run.until("ready\n")
        await run.type("é\n")
        for _ in range(5):
            await run.type("x" * 200_000)
        await run.send("eof")
        ending = await run.ending()
    assert (run.text(), run.text("stderr")) == ("ready\n1000000\n", "got é\n")
    assert (ending["code"], ending["signal"], ending["status"], ending["limit"]) == (3, None, "RE", None)
    assert ending["memory"] > 0
    assert ending["wall_time"] > 0


async def test_a_signal_is_delivered_past_input_that_is_not_read(server):
    async with bash(server, "trap 'echo caught' USR1; echo ready; while :; do sleep 0.05; done") as run:
        await run.until("ready")
        await run.type("x" * 90_000)
        await run.send("signal", signal="SIGUSR1")
        await run.until("caught")
        await run.send("signal", signal="SIGTERM")
        ending = await run.ending()
    assert (ending["code"], ending["signal"], ending["status"]) == (None, "SIGTERM", "SG")


async def test_a_terminal_echoes_edits_resizes_and_interrupts(server):
    script = 'stty size; read -r a; echo "[$a]"; stty size; echo more >more; exec cat more - >&2'
    async with bash(server, script, tty=True) as run:
        await run.until("24 80\r\n")
        await run.send("resize", cols=100, rows=30)
        await run.type("aé\x7fb\r")
        await run.until("[ab]\r\n30 100\r\nmore\r\n")
        await run.type("\x03")
        assert (await run.ending())["signal"] == "SIGINT"
    assert "aé" in run.text()


async def test_a_terminal_is_the_tasks_own_and_only_one(server):
    script = "tty; ls /dev/pts | xargs; (: <>/dev/ptmx) 2>/dev/null || echo refused; cat >/dev/null"
    async with bash(server, script, tty=True, cols=50, rows=10) as run:
        await run.until("refused")
        await run.type("an open line")
        await run.send("eof")
        assert (await run.ending())["code"] == 0
    assert run.text().startswith("/dev/pts/0\r\n0 ptmx\r\nrefused\r\n")


async def test_all_output_arrives_whole_and_in_order(server):
    async with bash(server, "yes é€ | head -n 400000") as run:
        assert (await run.ending())["code"] == 0
    assert run.text() == "é€\n" * 400_000


@pytest.mark.parametrize(
    ("script", "asked", "limit"),
    [
        ("while :; do :; done", {"run_cpu_time": 300}, "cpu_time"),
        ("read", {"run_timeout": 300}, "wall_time"),
        ("tail /dev/zero", {"run_memory_limit": 16 * 2**20}, "memory"),
    ],
)
async def test_the_exit_names_the_limit_that_was_passed(server, script, asked, limit):
    async with bash(server, script, **asked) as run:
        assert (await run.ending())["limit"] == limit


async def test_a_client_that_does_not_read_holds_up_its_program_and_nobody_else(server):
    async with bash(server, "echo ready; exec yes") as run:
        await run.until("ready")
        await beside_a_neighbour(server, asyncio.sleep(1.5))
        await run.send("signal", signal="SIGKILL")
        assert (await run.ending())["signal"] == "SIGKILL"
    assert len(run.text()) < 24 * 2**20  # what the sockets between hold; `yes` writes that in a moment


async def test_a_programs_last_words_do_not_pile_up_for_a_client_that_does_not_read(server):
    script = "trap 'exec yes late' XCPU; yes early & wait"
    async with bash(server, script, run_timeout=2000) as run:
        await asyncio.sleep(3.5)
        assert (await run.ending())["limit"] == "wall_time"
    assert run.text().count("late\n") * 5 <= 2**16 + 32 * 4000  # a pipe, and the window


async def test_a_run_whose_container_is_killed_ends_with_an_error_and_is_not_run_again(server, inspector):
    async with bash(server, "echo ready; read") as run:
        await run.until("ready")
        for container in await inspector.containers():
            with suppress(DockerError):  # it has ended already
                await container.kill()
        assert await run.close_code() == 4002
    assert "The sandbox was lost" in run.messages[-1]["message"]
    assert run.text() == "ready\n"
    async with bash(server, "true") as run:
        assert (await run.ending())["code"] == 0
