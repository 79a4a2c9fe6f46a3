"""One job through one of the dialects, using only what the originals have, or to a stored problem."""

import asyncio
import base64
import json
import math
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp

from contracts.errors import SetupError
from proxy.clients.load.scenarios import Case, Exercise
from proxy.clients.retries import BUSY, PATIENCE_SECONDS, answer_to
from proxy.clients.text import printable

POLL_SECONDS = 0.1
DEADLINE_POLL_SECONDS = 2
"""With hundreds waiting, polling any faster would be most of the load."""
FABER_WIDTH = 8
JUDGE0_IDS = {"python": 71, "cpp": 54, "java": 62, "c": 50, "javascript": 63}
JUDGE0_STATUSES = {3: "accepted", 4: "wrong_answer", 5: "time_limit"} | dict.fromkeys(range(7, 13), "runtime_error")
FABER_COMMANDS = {
    "python": ("script.py", None, "python3 script.py"),
    "cpp": ("main.cpp", "g++ -O2 -o main main.cpp", "./main"),
    "java": ("Main.java", "javac Main.java", "java -XX:+UseSerialGC Main"),
}


class RefusedError(Exception):
    """The server was too busy, and said so."""


async def _call(http: aiohttp.ClientSession, method: str, url: str, patient: bool = False, **options: Any) -> Any:
    status, body = await answer_to(
        lambda: http.request(method, url, allow_redirects=False, **options), patience_s=math.inf if patient else 0
    )
    if status in (*BUSY, 504):
        raise RefusedError
    if status >= 300:
        raise ValueError(f"HTTP {status}: {body.decode(errors='replace')[:200]}")
    return json.loads(body or "null")


def _pauses(job: Exercise) -> Iterator[float]:
    seconds = POLL_SECONDS
    while True:
        yield seconds
        seconds = min(2 * seconds, DEADLINE_POLL_SECONDS if job.user else POLL_SECONDS)


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


async def through_judge0(http: aiohttp.ClientSession, url: str, job: Exercise) -> list[str]:
    """The verdict of each case. An accepted one's output is checked here too."""
    program: dict[str, object] = {"language_id": JUDGE0_IDS[job.language], "source_code": _encoded(job.source)}
    if job.limits:
        cpu_ms, memory_bytes = job.limits
        program |= {"cpu_time_limit": cpu_ms / 1000, "cpu_extra_time": 0, "memory_limit": memory_bytes // 1024}
        program |= {"compiler_options": "-O2 -DONLINE_JUDGE"} if job.language in ("c", "cpp") else {}
    sent = [program | {"stdin": _encoded(case.stdin), "expected_output": _encoded(case.answer)} for case in job.cases]
    query = {"base64_encoded": "true", "fields": "status,stdout"}
    if len(sent) == 1:
        results = [await _call(http, "POST", f"{url}/submissions", params=query | {"wait": "true"}, json=sent[0])]
    else:
        url, patient, pauses = f"{url}/submissions/batch", bool(job.user), _pauses(job)
        whose = {"user": job.user} if job.user else {}
        created = await _call(http, "POST", url, patient, params=query | whose, json={"submissions": sent})
        query["tokens"], results = ",".join(each["token"] for each in created), []
        while not results or any(each["status"]["id"] < 3 for each in results):
            await asyncio.sleep(next(pauses))
            results = (await _call(http, "GET", url, patient, params=query))["submissions"]
    verdicts = []
    for case, result in zip(job.cases, results, strict=True):
        verdict = JUDGE0_STATUSES.get(result["status"]["id"], result["status"]["description"])
        right = base64.b64decode(result["stdout"] or "") == case.answer.encode()
        verdicts.append("accepted with the wrong output" if verdict == "accepted" and not right else verdict)
    return verdicts


def _faber_task(command: str, **fields: object) -> dict[str, object]:
    cmd, *args = command.split()
    return {"cmd": cmd, "args": args, **fields}


async def through_faber(http: aiohttp.ClientSession, url: str, job: Exercise) -> list[str]:
    path, compile_command, run_command = FABER_COMMANDS[job.language]
    files = {"files": {path: job.source}}
    runs = [_faber_task(run_command, stdin=case.stdin, **({} if compile_command else files)) for case in job.cases]
    compiles = [_faber_task(compile_command, cache=True, **files)] if compile_command else []
    steps = [*compiles, *(runs[at : at + FABER_WIDTH] for at in range(0, len(runs), FABER_WIDTH))]
    replies = (await _call(http, "POST", f"{url}/execute", json={"steps": steps}))["steps"][len(compiles) :]
    verdicts = []
    for case, result in zip(job.cases, (result for step in replies for result in step), strict=True):
        outcome = result["stats"]["outcome"]
        if outcome == "exited" and result["exit_code"] == 0:
            verdicts.append("accepted" if result["stdout"] == case.answer else "wrong_answer")
        else:
            verdicts.append("time_limit" if outcome == "timed_out" else f"{outcome}, {result.get('exit_code')}")
    return verdicts


def _verdict(case: Case, timed_out: bool, code: int | None, stdout: str) -> str:
    return (
        "time_limit"
        if timed_out
        else f"exit {code}"
        if code != 0
        else "accepted"
        if stdout == case.answer
        else "wrong_answer"
    )


async def through_piston(http: aiohttp.ClientSession, url: str, job: Exercise) -> list[str]:
    """A request for each case, as the API has no batch."""
    program, verdicts = {"language": job.language, "version": "*", "files": [{"content": job.source}]}, []
    for case in job.cases:
        run = (await _call(http, "POST", f"{url}/execute", json=program | {"stdin": case.stdin}))["run"]
        verdicts.append(_verdict(case, run["signal"] == "SIGKILL", run["code"], run["stdout"]))
    return verdicts


async def through_sandboxfusion(http: aiohttp.ClientSession, url: str, job: Exercise) -> list[str]:
    program, verdicts = {"language": job.language, "code": job.source, "run_timeout": 5}, []
    for case in job.cases:
        reply = await _call(http, "POST", f"{url}/run_code", json=program | {"stdin": case.stdin})
        if not (run := reply["run_result"]):
            raise ValueError(f"{reply['status']} with no run: {reply['message'][:200]}")
        verdicts.append(_verdict(case, run["status"] == "TimeLimitExceeded", run["return_code"], run["stdout"]))
    return verdicts


@asynccontextmanager
async def stored(http: aiohttp.ClientSession, url: str, problem: dict[str, Any]) -> AsyncIterator[str]:
    """The URL of a problem that is stored for the time of the block."""
    url = f"{url}/problems/load-{secrets.token_hex(8)}"
    try:
        await _call(http, "PUT", url, json=problem)
    except (aiohttp.ClientError, OSError, ValueError, RefusedError) as error:
        raise SetupError(f"The problem was not stored: {printable(str(error)) or 'the server is busy'}") from None
    try:
        yield url
    finally:
        with suppress(aiohttp.ClientError, OSError, TimeoutError):  # a server that is gone shows in the report
            async with asyncio.timeout(PATIENCE_SECONDS):
                await answer_to(lambda: http.delete(url, allow_redirects=False))


async def to_problem(http: aiohttp.ClientSession, url: str, job: Exercise) -> list[str]:
    """The verdict of each case, if the submission's own is that of the first to fail."""
    work, pauses = {"language": job.language, "source": job.source, "user": job.user}, _pauses(job)
    reply = await _call(http, "POST", f"{url}/submissions", patient=True, json=work)
    while reply["state"] != "done":
        await asyncio.sleep(next(pauses))
        reply = await _call(http, "GET", f"{url}/submissions/{reply['id']}", patient=True)
    verdicts = [case["verdict"] for case in reply["cases"]]
    first = next((verdict for verdict in verdicts if verdict != "accepted"), "accepted")
    return verdicts if reply["verdict"] == first else [f"{reply['verdict']} for the whole"]
