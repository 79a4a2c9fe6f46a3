"""Short ways to store a problem and to submit to it."""

import io
import json
import secrets
import zipfile

from tests.support.server import eventually

PROBLEMS = "/api/v1/problems"
RIGHT = "print(2 * int(input()))"
SECRET = "7340981265"
"""A private case's input. Its answer is twice that."""


def doubling(**fields):
    cases = [
        {"stdin": "4", "expected": "8", "name": "four"},
        {"stdin": SECRET, "expected": str(2 * int(SECRET)), "public": False, "name": "hidden-name"},
        {"stdin": "-1", "expected": "-2", "public": False},
    ]
    return {"kind": "stdio", "cases": cases} | fields


def zip_of(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def key(name):
    return {"Authorization": f"Bearer {name}"} if name else {}


class Problem:
    """One with an id of its own. `author` and `student` are keys."""

    def __init__(self, server, author=None, student=None, base=""):
        self.server, self.id = server, f"p-{secrets.token_hex(4)}"
        self.path = f"{base}{PROBLEMS}/{self.id}"
        self.author, self.student = key(author), key(student)

    async def put(self, problem, expect=201):
        if isinstance(problem, dict):
            return await self.server.call("PUT", self.path, expect, json=problem, headers=self.author)
        headers = self.author | {"Content-Type": "application/zip"}
        data = io.BytesIO(problem) if isinstance(problem, bytes) else problem
        return await self.server.call("PUT", self.path, expect, data=data, headers=headers)

    async def as_author(self, method, path="", expect=200, **query):
        return await self.server.call(method, self.path + path, expect, params=query, headers=self.author)

    async def _post(self, source, expect, query, fields):
        body = {"language": "python", "source": source} | fields
        return await self.server.call(
            "POST", f"{self.path}/submissions", expect, params=query, json=body, headers=self.student
        )

    async def submit(self, source=RIGHT, expect=202, **fields):
        return await self._post(source, expect, {}, fields)

    async def grade(self, source=RIGHT, expect=200, **fields):
        return await self._post(source, expect, {"wait": "true"}, fields)

    async def read(self, submission):
        return await self.server.call("GET", f"{self.path}/submissions/{submission['id']}")

    async def until(self, submission, condition=lambda reply: reply["state"] == "done"):
        async def reached():
            return reply if condition(reply := await self.read(submission)) else None

        return await eventually(reached, 180)

    async def events(self, submission, **headers):
        """Each event's id, name and data, as it comes."""
        async with self.server.http.get(f"{self.path}/submissions/{submission['id']}/events", headers=headers) as reply:
            assert (reply.status, reply.content_type) == (200, "text/event-stream")
            while frame := await reply.content.readuntil(b"\n\n"):
                if not frame.startswith(b":"):
                    fields = dict(line.split(": ", 1) for line in frame.decode().strip().split("\n"))
                    yield fields["id"], fields["event"], json.loads(fields["data"])


async def stored(server, problem=None, **keys):
    await (made := Problem(server, **keys)).put(problem or doubling())
    return made
