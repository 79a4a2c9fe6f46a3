"""Requests come at ten times the rate that the server can serve, however slow its answers."""

import asyncio
import gc
import itertools
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial

from proxy.settings.kinds import CORES
from scripts.benchmarks.measure import expect, medians, saturated
from scripts.soaks.trial import Trial, logged_errors, serving
from tests.support import judge0 as j
from tests.support.faber import EXECUTE, HEALTH
from tests.support.server import Server

REFUSAL_SECONDS = 0.05
CLIENTS = 2 * CORES

Ask = Callable[[int], Awaitable[object]]
"""Has a number doubled. Gives the output, or REFUSED, or else the whole reply."""
REFUSED = object()


async def _faber(server: Server, number: int) -> object:
    async with server.http.post(EXECUTE, json=[{"cmd": "python3", "args": ["-c", f"print(2 * {number})"]}]) as reply:
        body = await reply.json()
    if reply.status == 503 and body["code"] == "capacity_exhausted" and "Retry-After" in reply.headers:
        return REFUSED
    return body[0]["stdout"] if reply.status == 200 and body[0].get("exit_code") == 0 else body


async def _judge0(server: Server, number: int) -> object:
    async with server.http.post("/submissions?wait=true", json=j.code(f"print(2 * {number})", j.PYTHON)) as reply:
        body = await reply.json()
    if (reply.status, body) == (503, {"error": "queue is full"}):
        return REFUSED
    return body["stdout"] if reply.status == 201 and body["status"]["id"] == j.ACCEPTED else body


def _spread(seconds: list[float]) -> tuple[float, str]:
    """The 99th percentile, and the figures to show."""
    if len(seconds) < 2:
        return float("inf"), f"only {len(seconds)}"
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    figures = f"p50 {cuts[49] * 1000:.1f}, p99 {cuts[98] * 1000:.1f}, max {max(seconds) * 1000:.1f} ms"
    return cuts[98], f"{figures}, of {len(seconds):,}"


async def _at_rate(rate: float, seconds: int, send: Callable[[int, float], Awaitable[None]]) -> None:
    started = time.perf_counter()
    async with asyncio.TaskGroup() as group:
        for number in range(round(rate * seconds)):
            due = started + number / rate
            while (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(max(early, 0.001))
            group.create_task(send(number, due))


async def _overload(trial: Trial, server: Server, dialect: str, ask: Ask) -> None:
    numbers = itertools.count()

    async def served() -> None:
        expect(await ask(number := next(numbers)), f"{2 * number}\n")

    capacity = 1 / (await medians(3, each=saturated(served, 10 * CLIENTS, CLIENTS)))["each"]
    refusals, accepted, healthy, wrong, unhealthy = [], [], [], [], []

    async def send(number: int, due: float) -> None:
        answer = await ask(number)
        (refusals if answer is REFUSED else accepted).append(time.perf_counter() - due)
        if answer not in (REFUSED, f"{2 * number}\n"):
            wrong.append(f"Twice {number}: {answer}")
        trial.show(f"{dialect}: {len(accepted):,} accepted, {len(refusals):,} refused")

    async def check_health(_: int, due: float) -> None:
        async with server.http.get(HEALTH) as reply:
            text = await reply.text()
        if reply.status == 200 and time.perf_counter() - due < 1:
            healthy.append(time.perf_counter() - due)
        else:
            unhealthy.append(f"{reply.status} after {time.perf_counter() - due:.1f} s: {text}")

    seconds = trial.sizes.seconds
    await asyncio.gather(_at_rate(10 * capacity, seconds, send), _at_rate(10, seconds, check_health))
    rates = f"{capacity:.0f}, {10 * capacity:.0f} and {len(accepted) / seconds:.0f} a second"
    trial.note(f"{dialect}: capacity, offered and accepted", rates)
    p99, figures = _spread(refusals)
    trial.promise(f"{dialect}: 99% of refusals take under 50 ms", p99 < REFUSAL_SECONDS, figures)
    trial.promise_none(f"{dialect}: /health answers ok, within a second", unhealthy, _spread(healthy)[1])
    wrong += [] if accepted else ["Nothing was accepted"]
    trial.promise_none(f"{dialect}: accepted work is right", wrong, _spread(accepted)[1])


async def soak(trial: Trial) -> None:
    gc.freeze()  # or this client's garbage collections, of up to 110 ms, would count as the server's latency
    async with serving(MAX_QUEUE_SIZE=10 * CORES) as server:
        await _overload(trial, server, "Faber", partial(_faber, server))
        await _overload(trial, server, "Judge0", partial(_judge0, server))
        trial.promise_none("The log has no error", errors := logged_errors(server), f"{len(errors)}")
