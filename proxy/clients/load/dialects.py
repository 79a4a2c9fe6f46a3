"""One job through Judge0's API or Faber's, using only what the originals have."""

import asyncio
import base64
from typing import Any

import aiohttp

from proxy.clients.load.scenarios import Exercise

POLL_SECONDS = 0.1
FABER_WIDTH = 8
JUDGE0_IDS = {"python": 71, "cpp": 54, "java": 62}
JUDGE0_STATUSES = {3: "accepted", 4: "wrong_answer", 5: "time_limit"}
FABER_COMMANDS = {
    "python": ("script.py", None, "python3 script.py"),
    "cpp": ("main.cpp", "g++ -O2 -o main main.cpp", "./main"),
    "java": ("Main.java", "javac Main.java", "java -XX:+UseSerialGC Main"),
}


class RefusedError(Exception):
    """The server was too busy, and said so."""


async def _call(http: aiohttp.ClientSession, method: str, url: str, **options: Any) -> Any:
    async with http.request(method, url, allow_redirects=False, **options) as reply:
        if reply.status in (429, 503):
            raise RefusedError
        if reply.status >= 300:
            raise ValueError(f"HTTP {reply.status}: {(await reply.text(errors='replace'))[:120]}")
        return await reply.json(content_type=None)


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


async def through_judge0(http: aiohttp.ClientSession, url: str, job: Exercise) -> list[str]:
    """The verdict of each case. An accepted one's output is checked here too."""
    program = {"language_id": JUDGE0_IDS[job.language], "source_code": _encoded(job.source)}
    sent = [program | {"stdin": _encoded(case.stdin), "expected_output": _encoded(case.answer)} for case in job.cases]
    query = {"base64_encoded": "true", "fields": "status,stdout"}
    if len(sent) == 1:
        results = [await _call(http, "POST", f"{url}/submissions", params=query | {"wait": "true"}, json=sent[0])]
    else:
        created = await _call(http, "POST", f"{url}/submissions/batch", params=query, json={"submissions": sent})
        query["tokens"], results = ",".join(each["token"] for each in created), []
        while not results or any(each["status"]["id"] < 3 for each in results):
            await asyncio.sleep(POLL_SECONDS)
            results = (await _call(http, "GET", f"{url}/submissions/batch", params=query))["submissions"]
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
