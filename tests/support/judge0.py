"""Short ways to write Judge0's requests, and a listener for its callbacks."""

import asyncio
import base64
import io
import json
import zipfile
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tests.support.server import eventually

TEXT, EXECUTABLE, BASH, C, CPP, JAVA, PYTHON, PROJECT = 43, 44, 46, 50, 54, 62, 71, 89
IN_QUEUE, PROCESSING, ACCEPTED, WRONG_ANSWER, TIME_LIMIT, COMPILE_ERROR = range(1, 7)
SIGSEGV, SIGXFSZ, SIGFPE, SIGABRT, NZEC, OTHER, INTERNAL_ERROR, EXEC_FORMAT_ERROR = range(7, 15)
UNKNOWN_TOKEN = "00000000-0000-4000-8000-000000000000"
PATIENT = {"MAX_WALL_TIME_LIMIT": 900, "WALL_TIME_LIMIT": 900}
"""Settings under which a program may sleep for longer than any test lasts."""


def code(source, language_id=BASH, **attributes):
    return {"source_code": source, "language_id": language_id, **attributes}


def b64(data):
    return base64.b64encode(data).decode()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def project(files, **attributes):
    return {"language_id": PROJECT, "additional_files": b64(zip_of(files)), **attributes}


def json_body(value):
    """As a stream, because aiohttp warns of a large body that is not one."""
    return {"data": io.BytesIO(json.dumps(value).encode()), "headers": {"Content-Type": "application/json"}}


async def run(server, submission, expect=201, base="", **query):
    params = {"wait": "true", "fields": "*", **query}
    return await server.call("POST", f"{base}/submissions", expect, params=params, **json_body(submission))


async def submit(server, submission):
    return (await server.call("POST", "/submissions", 201, **json_body(submission)))["token"]


async def submit_batch(server, submissions):
    replies = await server.call("POST", "/submissions/batch", 201, **json_body({"submissions": submissions}))
    return [reply["token"] for reply in replies]


async def read(server, tokens, fields="*"):
    params = {"tokens": ",".join(tokens), "fields": fields}
    return (await server.call("GET", "/submissions/batch", params=params))["submissions"]


async def until(server, token, field, value):
    async def reached():
        return (await server.call("GET", f"/submissions/{token}?fields={field}"))[field] == value

    await eventually(reached)


async def finished(server, tokens, fields="*"):
    async def all_finished():
        return all(each["status_id"] > PROCESSING for each in await read(server, tokens, "status_id"))

    await eventually(all_finished, 1800)
    return await read(server, tokens, fields)


class Call(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class Listener:
    """Answers with each of `statuses` in turn, and then with 200."""

    def __init__(self, statuses, pause_seconds):
        self.pause_seconds = pause_seconds
        self.statuses = list(statuses)
        self.calls = []
        self.port = self.url = None

    async def answer(self, request):
        self.calls.append(Call(request.method, request.raw_path, dict(request.headers), await request.read()))
        await asyncio.sleep(self.pause_seconds)
        return web.Response(status=self.statuses.pop(0) if self.statuses else 200, headers={"Location": "/elsewhere"})

    def bodies(self):
        return [json.loads(call.body) for call in self.calls]

    async def until_called(self, times=1):
        async def called():
            return len(self.calls) >= times

        await eventually(called)


@asynccontextmanager
async def listening(*statuses, pause_seconds=0):
    listener = Listener(statuses, pause_seconds)
    async with RawTestServer(listener.answer, host="127.0.0.1") as server:
        listener.port, listener.url = server.port, f"http://127.0.0.1:{server.port}"
        yield listener
