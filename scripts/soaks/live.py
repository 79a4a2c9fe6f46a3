"""Live clients misbehave beside a hundred idle terminals: verdicts stay right, and nothing is left behind."""

import asyncio
import statistics
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path

from proxy.concurrency.together import together
from proxy.sandbox.docker import connect
from scripts.benchmarks.measure import expect
from scripts.benchmarks.workloads import ANSWERER, ASKER
from scripts.soaks.census import status_mb
from scripts.soaks.leaks import promise_no_leak, settled
from scripts.soaks.live_clients import CLIENT_TIMEOUT_MS, CLIENTS, bash
from scripts.soaks.stalls import pinging, promise_no_stall
from scripts.soaks.trial import Trial, logged_errors, serving
from tests.grading.client import stdio
from tests.support.live import Live
from tests.support.server import Server

IDLE, MOST_RISE_MB, MOST_ECHO_SECONDS = 100, 100, 0.1
INTERACTOR = {"language": "c", "source": ASKER, "convention": "kattis"}


async def _grade(server: Server) -> None:
    """The limits are tight, so that a task which is held up and not excused would fail."""
    limits = {"limits": {"cpu_ms": 300, "wall_ms": 1000}}
    for source, verdict in (("echo 1", "accepted"), ("echo 2", "wrong_answer"), ("while :; do :; done", "time_limit")):
        reply = await stdio(server, source, ("", "1"), language="bash", **limits)
        expect(reply["verdict"] == verdict or reply, True)
    cases = [{"stdin": "200", "public": public} for public in (True, False)]
    for source, verdict in ((ANSWERER, "accepted"), (ANSWERER.replace("2 *", "3 *"), "wrong_answer")):
        reply = await stdio(server, source, *cases, language="c", interactor=INTERACTOR, **limits)
        expect(reply["verdict"] == verdict or reply, True)


async def _type(terminal: Live, until: float) -> list[float]:
    seconds = []
    while (started := time.monotonic()) < until:
        await terminal.type("k")
        expect((await terminal.socket.receive_json())["data"], "k")
        seconds.append(time.monotonic() - started)
        await asyncio.sleep(0.1)
    return seconds


async def _repeat(work: Callable[[Server], Awaitable[None]], server: Server, until: float) -> int:
    count = 0
    while not count or time.monotonic() < until:
        await work(server)
        count += 1
    return count


async def _idle_terminal(server: Server, stack: AsyncExitStack) -> Live:
    terminal = await stack.enter_async_context(bash(server, 'printf ready; read -r a; echo "[${a: -1}]"', tty=True))
    await terminal.until("ready")
    return terminal


async def soak(trial: Trial) -> None:
    settings = {"CLIENT_TIMEOUT_MS": CLIENT_TIMEOUT_MS, "LIVE_MAX_RUNS": 2 * IDLE}
    async with connect() as docker, serving(**settings) as server:
        await _grade(server)
        before = await settled(server, docker)
        Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # resets the peak
        async with AsyncExitStack() as stack:
            trial.show("idle terminals")
            idle = [await _idle_terminal(server, stack) for _ in range(IDLE)]
            trial.show("misbehaving")
            until, works = time.monotonic() + trial.sizes.seconds, {"rounds of gradings": _grade} | CLIENTS
            async with pinging(server, {}) as pings:
                repeated = together(_repeat(work, server, until) for work in works.values())
                counts, echoes = await together([repeated, _type(idle[0], until)])
            for terminal in idle:
                await terminal.type("x\r")
            endings = [await terminal.ending() for terminal in idle]

        trial.note("Ended as they should", ", ".join(f"{name} {n}" for name, n in zip(works, counts, strict=True)))
        answered = sum("[x]" in each.text() and end["code"] == 0 for each, end in zip(idle, endings, strict=True))
        trial.promise("Every idle terminal still answers", answered == IDLE, f"{answered} of {IDLE}")
        figures = f"{max(echoes) * 1000:.0f} ms at worst, median {statistics.median(echoes) * 1000:.0f}"
        trial.promise("No keystroke's echo takes 100 ms", max(echoes) < MOST_ECHO_SECONDS, figures)
        promise_no_stall(trial, "Throughout", pings)
        rise = status_mb(server, "VmHWM") - before["The server's memory, MB"]
        trial.promise(f"The server's memory rises by under {MOST_RISE_MB} MB", rise < MOST_RISE_MB, f"{rise:.0f} MB")
        await promise_no_leak(trial, server, docker, before)
        verdicts = Counter(job["verdict"] for job in server.events("job") if job["kind"] == "live")
        trial.promise("No live run is logged as our fault", not verdicts["judge_error"], f"{dict(verdicts)}")
        containers, errors = len(server.events("container_started")), logged_errors(server)
        trial.promise("One container serves throughout", containers == 1, f"{containers} started")
        trial.promise_none("The log has no error", errors, f"{len(errors)}")
