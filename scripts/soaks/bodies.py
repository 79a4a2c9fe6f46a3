"""Large and awkward bodies come many at once: memory stays bounded, and the event loop is never held."""

import asyncio
import gzip
import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import NamedTuple

from scripts.soaks.stalls import pinging, promise_no_stall
from scripts.soaks.trial import Trial, logged_errors, serving
from tests.support import judge0 as j
from tests.support.faber import EXECUTE
from tests.support.server import Server

BODY_BYTES, COUNT = 20_000_000, 50
MOST_MB = 550
KEY = {"Authorization": "Bearer soak", "X-Auth-User": "soak", "Content-Type": "application/json"}


class Burst(NamedTuple):
    name: str
    path: str
    body: bytes
    count: int
    status: int
    mark: bytes
    """What a right reply has in it."""
    headers: dict[str, str] = KEY


def _bursts() -> Iterator[Burst]:
    def burst(name: str, path: str, body: object, status: int, mark: bytes, count: int = COUNT) -> Burst:
        return Burst(name, path, json.dumps(body).encode(), count, status, mark)

    text, accepted = "x" * (BODY_BYTES - 1) + "\n", b'{"verdict":"accepted"'
    size = str(BODY_BYTES)
    cases = [{"stdin": text, "expected": size, "public": False}]
    yield burst("stdio", "/api/v1/grade/stdio", {"language": "bash", "source": "wc -c", "cases": cases}, 200, accepted)
    shape = {"name": "f", "returns": "int", "params": [{"name": "s", "type": "string"}]}
    cases = [{"input": {"s": text}, "expected": {"result": BODY_BYTES}, "public": False}]
    problem = {"language": "python", "source": "def f(s): return len(s)", "function": shape, "cases": cases}
    yield burst("function", "/api/v1/grade/function", problem, 200, accepted)
    yield burst("wait=true", "/submissions?wait=true", j.code("wc -c", stdin=text), 201, size.encode())
    yield burst("/execute", EXECUTE, [{"cmd": "wc", "args": ["-c"], "stdin": text}], 200, size.encode())
    deep = {f"{number}/" + "d/" * 59 + "f": "" for number in range(10_000)}
    yield burst("deep folders, /execute", EXECUTE, [{"cmd": "true", "files": deep}], 422, b"folders", 3)
    submission = j.code("true", additional_files=j.b64(j.zip_of(deep)))
    yield burst("deep folders, Judge0", "/submissions", submission, 422, b"folders", 3)
    bomb = gzip.compress(bytes(500_000_000))
    yield Burst("gzip with no key", "/submissions", bomb, 3, 401, b"key", {"Content-Encoding": "gzip"})


async def _send(server: Server, burst: Burst) -> str:
    async def pieces() -> AsyncIterator[memoryview]:
        for start in range(0, len(burst.body), 2**16):
            yield memoryview(burst.body)[start : start + 2**16]

    headers = burst.headers | {"Content-Length": str(len(burst.body))}
    async with server.http.post(burst.path, data=pieces(), headers=headers) as reply:
        body = await reply.read()
    if reply.status == 503 and "Retry-After" in reply.headers:
        return "refused"
    return "right" if reply.status == burst.status and burst.mark in body else f"{reply.status} {body[:200]!r}"


async def soak(trial: Trial) -> None:
    async with serving(API_KEY="soak", AUTHZ_TOKEN="soak", INFLIGHT_MAX_BYTES="128M") as server:
        for burst in _bursts():
            trial.show(burst.name)
            Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")
            async with pinging(server, KEY) as seconds:
                ends = Counter(await asyncio.gather(*(_send(server, burst) for _ in range(burst.count))))
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            peak_mb = int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 1e6
            mostly_right = ends.keys() <= {"right", "refused"} and ends["right"] > burst.count / 2
            trial.promise(f"{burst.name}: most are served, and all rightly", mostly_right, f"{dict(ends)}")
            trial.promise(f"{burst.name}: the server stays under {MOST_MB} MB", peak_mb < MOST_MB, f"{peak_mb:.0f} MB")
            promise_no_stall(trial, burst.name, seconds)

        server.http.headers.update(KEY)
        for _ in range(20):
            await j.finished(server, await j.submit_batch(server, [j.code("text", j.TEXT)] * 500), "status_id")
        async with pinging(server, KEY) as seconds, server.http.get("/submissions?per_page=10000&fields=*") as reply:
            listed = await reply.read()
        trial.promise(
            "A page of 10,000 is whole", (count := len(json.loads(listed)["submissions"])) == 10_000, f"{count}"
        )
        promise_no_stall(trial, "A page of 10,000", seconds)
        trial.promise_none("The log has no error", errors := logged_errors(server), f"{len(errors)}")
