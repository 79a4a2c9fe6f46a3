"""The server's own CPU time for each request, which is what bounds one process however many cores it has."""

import asyncio
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from scripts.benchmarks.measure import Samples, expect, medians, saturated
from scripts.benchmarks.workloads import PYTHON
from tests.support import judge0 as j
from tests.support.server import Server

FREE = (sys.executable, str(Path(__file__).with_name("free_server.py")), "serve")
CLIENTS = 32
IN_A_ROW = 25
SUBMISSION = j.code(PYTHON, j.PYTHON, expected_output="42")
GRADING = {"language": "python", "source": PYTHON, "cases": [{"expected": "42"}]}


async def _create_and_poll(server: Server) -> None:
    """A few are created before the first is polled, so that a slow server is not polled more often."""
    tokens = [await j.submit(server, SUBMISSION) for _ in range(IN_A_ROW)]
    for token in tokens:
        while (status := (await server.call("GET", f"/submissions/{token}"))["status"]["id"]) <= j.PROCESSING:
            await asyncio.sleep(0.5)
        expect(status, j.ACCEPTED)


async def _batch(server: Server) -> None:
    results = await j.finished(server, await j.submit_batch(server, [SUBMISSION] * 20), "status_id")
    expect(results, [{"status_id": j.ACCEPTED}] * 20)


async def _wait(server: Server) -> None:
    expect((await server.call("POST", "/submissions?wait=true", 201, json=SUBMISSION))["stdout"], "42\n")


async def _read(server: Server, token: str) -> None:
    expect((await server.call("GET", f"/submissions/{token}"))["stdout"], "42\n")


async def _execute(server: Server) -> None:
    expect((await server.execute({"cmd": "echo", "args": ["42"]}))[0]["stdout"], "42\n")


async def _grade(server: Server) -> None:
    expect((await server.call("POST", "/api/v1/grade/stdio", json=GRADING))["verdict"], "accepted")


def _cpu(server: Server, work: Callable[[], Awaitable[None]], count: int, each: int = 1) -> Samples:
    clock = ~server.process.pid << 3 | 2  # as clock_getcpuclockid makes it

    async def samples() -> list[float]:
        before = time.clock_gettime(clock)
        await saturated(work, count, CLIENTS)()
        return [(time.clock_gettime(clock) - before) / count / each]

    return samples


async def ceiling() -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as directory:
        server = Server(Path(directory), command=FREE, MAX_CONCURRENCY=CLIENTS)
        try:
            await server.start()
            token = (await j.run(server, SUBMISSION))["token"]
            routes = {
                "Judge0: create, and poll once": _cpu(server, partial(_create_and_poll, server), CLIENTS, IN_A_ROW),
                "Judge0: wait=true": _cpu(server, partial(_wait, server), 400),
                "Judge0: read": _cpu(server, partial(_read, server, token), 400),
                "Judge0: a batch of 20, polled": _cpu(server, partial(_batch, server), CLIENTS),
                "/execute": _cpu(server, partial(_execute, server), 400),
                "/grade/stdio, one case": _cpu(server, partial(_grade, server), 400),
            }
            for route, seconds in (await medians(5, **routes)).items():
                print(f"{route:<44}{seconds * 1000:>9.2f} ms of the server's CPU, {1 / seconds:,.0f} a second")
        finally:
            await server.stop()
