"""A server with a full store takes turns with one whose store is empty."""

import asyncio
import itertools
import os
import random
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from proxy.store import schema
from proxy.store.database import FILE_NAME, Database
from proxy.store.jobs import JobStore
from proxy.store.submissions import DAY_SECONDS, SubmissionStore
from scripts.benchmarks.measure import Samples, expect, medians, timed
from scripts.soaks.trial import Trial, serving
from tests.support import judge0 as j
from tests.support.server import Server

MOST = 1.5
ROUNDS, EACH_ROUND = 100, 3
CHUNK = 50_000
RETENTION_DAYS = 365
SETTINGS = {"RETENTION_DAYS": RETENTION_DAYS, "AUTHZ_TOKEN": "soak"}
TEXT = "a line as long as one of a student's program\n" * 8
SUBMISSION = j.code(TEXT, j.TEXT, expected_output=TEXT)


def _fill(path: Path, model: str, count: int, show: Callable[[str], None]) -> list[str]:
    """Copies a real submission's rows under new tokens, spread over a month. Returns some of the tokens."""
    age = f"({count} - new.number) * {30 * DAY_SECONDS / count}"
    changed = {"id": "NULL", "token": "new.token"} | {at: f"old.{at} - {age}" for at in ("created_at", "finished_at")}
    some = []
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA cache_size=-500000; PRAGMA synchronous=OFF; CREATE TEMP TABLE new(number, token)"
        )
        for start in range(0, count, CHUNK):
            show(f"{start:,} of {count:,} stored")
            news = [(number, str(uuid.uuid4())) for number in range(start, min(start + CHUNK, count))]
            with database:
                database.execute("DELETE FROM new")
                database.executemany("INSERT INTO new VALUES (?, ?)", news)
                for table in (schema.jobs, schema.work):
                    names = table.columns.keys()
                    values = ", ".join(changed.get(name, f"old.{name}") for name in names)
                    copies = f"SELECT {values} FROM {table.name} old CROSS JOIN new WHERE old.token = ?"
                    database.execute(f"INSERT INTO {table.name} ({', '.join(names)}) {copies}", [model])
            some += [token for _, token in random.sample(news, min(len(news), 2000))]
    with path.open("rb") as file:
        os.fsync(file.fileno())  # or the server's first checkpoint would pay for it
    return random.sample(some, len(some))


def _creating(server: Server) -> Samples:
    async def samples() -> list[float]:
        tokens = []

        async def create() -> None:
            tokens.append(await j.submit(server, SUBMISSION))

        seconds = await timed(create, EACH_ROUND)()
        expect(await j.finished(server, tokens, "status_id"), [{"status_id": j.ACCEPTED}] * EACH_ROUND)
        return seconds

    return samples


async def _wait(server: Server) -> str:
    reply = await j.run(server, SUBMISSION, fields="token,status_id")
    expect(reply["status_id"], j.ACCEPTED)
    return reply["token"]


async def _read(server: Server, tokens: Iterator[str]) -> None:
    reply = await server.call("GET", f"/submissions/{next(tokens)}?fields=stdout,source_code")
    expect(reply, {"stdout": TEXT, "source_code": TEXT})


async def _read_batch(server: Server, tokens: Iterator[str]) -> None:
    expect(await j.read(server, [*itertools.islice(tokens, 20)], "stdout"), [{"stdout": TEXT}] * 20)


async def _scans(trial: Trial, server: Server, tokens: Iterator[str]) -> None:
    """Work that goes through the whole store, and what it does to a read."""
    statistics = partial(server.call, "GET", "/statistics")
    listing = partial(server.call, "GET", "/submissions", headers={"X-Auth-User": "soak"})
    total = (await statistics())["submissions"]["total"]
    trial.promise("The server counts them all", total > trial.sizes.stored, f"{total:,}")
    for name, work in {"/statistics": statistics, "A page of /submissions": listing}.items():
        trial.note(name, f"{(await medians(1, each=timed(work)))['each'] * 1000:.0f} ms")
    for callers in (1, 4):
        scans, seconds = asyncio.gather(*(statistics() for _ in range(callers))), []
        while not scans.done():
            seconds += await timed(partial(_read, server, tokens))()
        await scans
        trial.note(f"The slowest read beside {callers} of /statistics", f"{max(seconds) * 1000:.0f} ms")
    await server.stop()
    async with Database(server.data_dir / FILE_NAME) as database:
        jobs, store = JobStore(database, "default"), SubmissionStore(database, "default")
        passes = {
            "Start-up's search for unfinished work": jobs.requeue,
            "Start-up's search for callbacks": jobs.callbacks_owed,
            "Retention's hourly pass, with nothing to delete": partial(store.expire, RETENTION_DAYS),
        }
        for name, work in passes.items():
            trial.note(name, f"{(await medians(1, each=timed(work)))['each'] * 1000:.1f} ms")


async def soak(trial: Trial) -> None:
    async with serving(**SETTINGS) as empty, serving(**SETTINGS) as full:
        few, model = itertools.cycle([await _wait(empty) for _ in range(20)]), await _wait(full)
        await asyncio.gather(empty.stop(), full.stop())
        path = full.data_dir / FILE_NAME
        many = itertools.cycle(await asyncio.to_thread(_fill, path, model, trial.sizes.stored, trial.show))
        trial.note("The full store", f"{trial.sizes.stored:,} submissions, {path.stat().st_size / 1e6:,.0f} MB")
        (slow,), (quick,) = await timed(full.start)(), await timed(empty.start)()
        trial.note("Start-up, full and empty", f"{slow:.1f} s and {quick:.1f} s")

        works: dict[str, Callable[[Server, Iterator[str]], Samples]] = {
            "Read": lambda server, tokens: timed(partial(_read, server, tokens), EACH_ROUND),
            "Read 20": lambda server, tokens: timed(partial(_read_batch, server, tokens), EACH_ROUND),
            "Create": lambda server, _: _creating(server),
            "Create and wait": lambda server, _: timed(partial(_wait, server), EACH_ROUND),
        }
        for name, work in works.items():
            trial.show(name)
            took = await medians(ROUNDS, empty=work(empty, few), full=work(full, many))
            ratio = took["full"] / took["empty"]
            figures = f"{ratio:.2f} times: {took['full'] * 1000:.2f} ms against {took['empty'] * 1000:.2f}"
            trial.promise(f"{name}: at most {MOST} times as long as on an empty store", ratio <= MOST, figures)
        await _scans(trial, full, many)
