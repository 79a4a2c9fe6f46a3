"""The routes of one stored problem."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from io import BytesIO
from typing import TypeVar

import aiohttp
import msgspec

from contracts.errors import SetupError
from contracts.plan import MIB
from contracts.problems_wire import (
    NewSubmission,
    ProblemReply,
    ProblemSubmission,
    SolutionReply,
    UploadReply,
    VerificationReply,
)
from proxy.clients.problems.uploads import JSON, Upload
from proxy.clients.retries import Answer, answer_to

T = TypeVar("T")


class RefusedError(SetupError):
    """The fault is in what was sent."""


class _Refusal(msgspec.Struct, frozen=True):
    error: str


def _refusal(answer: Answer) -> SetupError:
    if answer.status == 401:
        return SetupError("The server needs a valid key, its AUTHOR_KEY. Pass --key, or set JUDGEPORT_KEY.")
    try:
        said = msgspec.json.decode(answer.body, type=_Refusal).error
    except msgspec.DecodeError:
        said = " ".join(answer.body[:200].decode(errors="replace").split())
    kind = RefusedError if answer.status in (413, 422) else SetupError
    return kind(said if answer.status == 422 else f"The server answered {answer.status}: {said}")


class Client:
    def __init__(self, http: aiohttp.ClientSession, base: str, problem_id: str, show: Callable[[str], None]) -> None:
        self._http, self._url, self._show = http, f"{base}/api/v1/problems/{problem_id}", show
        self._doing = ""

    def now(self, doing: str) -> None:
        self._doing = doing
        self._show(doing)

    async def _call(self, send: Callable[[], Awaitable[aiohttp.ClientResponse]], shape: type[T]) -> T:
        asking = asyncio.create_task(answer_to(send, self.now))
        try:
            while (await asyncio.wait([asking], timeout=1))[1]:
                self._show(self._doing)
            if (answer := asking.result()).status not in (200, 201):
                raise _refusal(answer)
            return msgspec.json.decode(answer.body, type=shape)
        except (aiohttp.ClientError, OSError, msgspec.DecodeError, ValueError) as error:  # the last for a bad URL
            raise SetupError(f"No result came from the server: {error}") from None
        finally:
            asking.cancel()
            await asyncio.wait([asking])

    async def _pieces(self, upload: Upload, size: int) -> AsyncIterator[bytes]:
        """Read by position, as a refused try may still be sending when the next begins."""
        for sent in range(0, size, MIB):
            if sent:
                self.now(f"{sent / MIB:.0f} of {size / MIB:.1f} MiB sent")
            yield os.pread(upload.file.fileno(), MIB, sent)
        self.now("reading it, and measuring any time limit that it lacks")

    async def put(self, upload: Upload) -> UploadReply:
        size = upload.file.seek(0, os.SEEK_END)
        headers = {"Content-Type": upload.content_type, "Content-Length": str(size)}
        return await self._call(
            lambda: self._http.put(self._url, data=self._pieces(upload, size), headers=headers, allow_redirects=False),
            UploadReply,
        )

    async def get(self) -> ProblemReply:
        return await self._call(
            lambda: self._http.get(f"{self._url}?preview=true", allow_redirects=False), ProblemReply
        )

    async def submit(self, submission: NewSubmission) -> ProblemSubmission:
        """With the author's report."""
        url, body = f"{self._url}/submissions?wait=true&preview=true", msgspec.json.encode(submission)
        return await self._call(
            lambda: self._http.post(url, data=BytesIO(body), headers={"Content-Type": JSON}, allow_redirects=False),
            ProblemSubmission,
        )

    async def verify(self, names: list[str]) -> list[SolutionReply]:
        """One at a time, so that none slows another."""
        solutions = []
        for number, name in enumerate(names, 1):
            self.now(f"solution {number} of {len(names)}, {name}")
            solutions += (await self._verify(name)).solutions
        return solutions

    async def _verify(self, name: str) -> VerificationReply:
        return await self._call(
            lambda: self._http.post(f"{self._url}/verify", params={"solution": name}, allow_redirects=False),
            VerificationReply,
        )
