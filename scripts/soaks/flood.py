"""One key sends without pause in every dialect, and another's work is still served in its turn."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial

from proxy.settings.kinds import CORES
from scripts.benchmarks.measure import expect
from scripts.soaks.trial import Trial, logged_errors, serving
from tests.support import judge0 as j
from tests.support.faber import EXECUTE
from tests.support.server import Server

FLOODER, OTHER = ({"Authorization": f"Bearer {key}"} for key in ("flooder", "other"))
RUN_SECONDS, MOST_RUNS = 0.2, 4
SLEEP = f"sleep {RUN_SECONDS}; echo done"
SUBMISSION = j.code(SLEEP, expected_output="done")
GRADING = {"language": "bash", "source": SLEEP, "cases": [{"expected": "done"}]}


async def _flood(server: Server, path: str, body: object, statuses: Counter[int]) -> None:
    while True:
        async with server.http.post(path, json=body, headers=FLOODER) as reply:
            await reply.read()
        statuses[reply.status] += 1
        await asyncio.sleep(0.01)


async def _wait(server: Server) -> None:
    reply = await server.call("POST", "/submissions?wait=true", 201, json=SUBMISSION, headers=OTHER)
    expect(reply["status"]["id"], j.ACCEPTED)


async def _poll(server: Server) -> None:
    path = "/submissions/" + (await server.call("POST", "/submissions", 201, json=SUBMISSION, headers=OTHER))["token"]
    while (status := (await server.call("GET", path, headers=OTHER))["status"]["id"]) <= j.PROCESSING:
        await asyncio.sleep(0.02)
    expect(status, j.ACCEPTED)


async def _grade(server: Server) -> None:
    expect((await server.call("POST", "/api/v1/grade/stdio", json=GRADING, headers=OTHER))["verdict"], "accepted")


async def _execute(server: Server) -> None:
    (result,) = await server.call("POST", EXECUTE, json=[{"cmd": "bash", "args": ["-c", SLEEP]}], headers=OTHER)
    expect(result["stdout"], "done\n")


async def _slowest(ask: Callable[[], Awaitable[None]], seconds: int) -> float:
    slowest, until = 0.0, time.monotonic() + seconds
    while (started := time.monotonic()) < until:
        await ask()
        slowest = max(slowest, time.monotonic() - started)
    return slowest


async def soak(trial: Trial) -> None:
    settings = {"MAX_QUEUE_SIZE": 500, "GRADE_QUEUE_SIZE": 20 * CORES, "SHUTDOWN_TIMEOUT_MS": 0}
    async with serving(API_KEY="flooder,other", **settings) as server:
        statuses: Counter[int] = Counter()
        floods = [("/submissions", SUBMISSION), ("/submissions/batch", {"submissions": [SUBMISSION] * 20})]
        floods += [("/api/v1/grade/stdio", GRADING | {"cases": GRADING["cases"] * 20})] * (21 + 20 * CORES)
        tasks = [asyncio.create_task(_flood(server, *each, statuses)) for each in floods]
        try:
            await asyncio.sleep(3)
            for name, ask in {"wait=true": _wait, "polled": _poll, "grading": _grade, "/execute": _execute}.items():
                trial.show(name)
                runs = await _slowest(partial(ask, server), trial.sizes.seconds) / RUN_SECONDS - 1
                promise = f"The other key waits for at most {MOST_RUNS} runs: {name}"
                trial.promise(promise, runs <= MOST_RUNS, f"{runs:.1f} at worst")
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        served_or_refused = statuses.keys() == {200, 201, 503}
        trial.promise("The flood is served, and refused when its queue is full", served_or_refused, f"{dict(statuses)}")
        trial.promise_none("The log has no error", errors := logged_errors(server), f"{len(errors)}")
