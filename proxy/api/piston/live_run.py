"""One live run: its stages, and what passes between the client and the program meanwhile."""

import asyncio
import codecs
import re
import time
from itertools import groupby
from typing import Any, TypeVar

import msgspec
from aiohttp import web
from msgspec.structs import asdict, replace

from contracts.errors import InputError
from contracts.jobs import Verdict
from contracts.piston import Additions, Size
from contracts.plan import Live, TaskResult, Terminal
from contracts.signals import NUMBERS, SIGKILL
from proxy.api.context import SERVICE
from proxy.api.jobs import executing
from proxy.api.piston.endings import ending_of
from proxy.api.piston.messages import ClosingError, Messages
from proxy.api.piston.requests import run_of
from proxy.api.piston.runtimes import runtime_of
from proxy.concurrency.together import together
from proxy.jobs.execution import WINDOW_PIECES, Console, Execution
from proxy.jobs.live import Pace
from proxy.programs import program
from proxy.programs.verdicts import failure_of

T = TypeVar("T")

STREAMS = ("stdout", "stderr")
END_OF_TEXT = b"\x04"
PING_SECONDS = 20
"""Proxies close a connection that has been silent for a minute."""
TAIL_BYTES = 16 * 1024
"""Of the output, in which a runtime may have said that it ran out of memory."""
DRESSING = re.compile(rb"\x1b\[[0-9;]*m|\r")
"""The colours and line ends that such words have at a terminal."""
IDLE = "Nothing was typed or printed for too long"
Decoder = codecs.getincrementaldecoder("utf-8")


def _as(kind: type[T], message: dict[str, Any]) -> T:
    try:
        return msgspec.convert(message, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{message['type']}: {error}") from None


class LiveRun:
    def __init__(self, request: web.Request, messages: Messages, init: dict[str, Any]) -> None:
        self._request, self._messages, self._user = request, messages, init.get("user")
        self._service = service = request.app[SERVICE]
        most = replace(service.settings.limits.task, wall_ms=service.settings.live.live_timeout_ms)
        self._asked = self._code, self._compile_limits, task = run_of(init, service.catalogue, service.settings, most)
        asked = _as(Additions, init)
        self._terminal = Terminal(asked.cols or 80, asked.rows or 24) if asked.tty else None
        environment = task.env | ({"TERM": "xterm-256color"} if asked.tty else {})
        self._task = replace(task, live=Live(self._terminal), env=environment)
        self._console = Console()
        self._active_at = time.monotonic()
        self._was_idle = self._input_ended = self._line_is_open = False
        self._tail = b""

    async def serve(self) -> None:
        """Always ends by raising."""
        await together([self._run(), self._listen(), self._keep_watch()])

    async def _listen(self) -> None:
        while message := await self._messages.receive():
            match message["type"]:
                case "init":
                    raise ClosingError(4000, "Already Initialized")
                case "data":
                    await self._write(message)
                case "eof":
                    await self._end_input()
                case "signal":
                    if not (number := NUMBERS.get(str(message.get("signal")))):
                        raise ClosingError(4005, "Invalid signal")
                    self._console.signal(number)
                case "resize":
                    if not self._terminal:
                        raise InputError('resize needs "tty": true in init')
                    size = _as(Size, message)
                    self._console.resize(Terminal(size.cols, size.rows))

    async def _write(self, message: dict[str, Any]) -> None:
        if message.get("stream") != "stdin":
            raise ClosingError(4004, "Can only write to stdin")
        if not isinstance(text := message.get("data"), str):
            raise InputError("data is required as a string")
        if self._input_ended:
            raise InputError("stdin has been ended")
        if text:
            self._active_at, self._line_is_open = time.monotonic(), text[-1] not in "\r\n\x03\x04"
            await self._console.write(text.encode())

    async def _end_input(self) -> None:
        """At a terminal, the key ends an open line, and only at the start of one does it end the input."""
        if self._terminal:
            await self._console.write(END_OF_TEXT * (1 + self._line_is_open))
            self._line_is_open = False
        else:
            self._input_ended = True
            self._console.end_input()

    async def _keep_watch(self) -> None:
        idle_seconds = self._service.settings.live.live_idle_timeout_ms / 1000
        while True:
            now = time.monotonic()
            if (left := max(self._active_at, self._console.started_at or now) + idle_seconds - now) <= 0:
                self._was_idle, left = not self._console.closed or self._was_idle, PING_SECONDS
                self._console.signal(SIGKILL)
            await asyncio.sleep(min(left, PING_SECONDS))
            if left >= PING_SECONDS:
                await self._messages.ping()

    async def _run(self) -> None:
        language, send = self._code.language, self._messages.send
        async with executing(self._request, "live", self._user, language.key) as execution:
            runtime = runtime_of(language, self._service.catalogue)
            await send("runtime", language=runtime.language, version=runtime.version)
            if not self._code.compile or await self._compile(execution):
                await send("stage", stage="run")
                result, _ = await together([self._run_live(execution), self._pass_output()])
                assert result
                result = replace(result, stderr=DRESSING.sub(b"", self._tail))
                ending = ending_of(language, self._task.limits, result)
                if self._was_idle and result.signal == SIGKILL:
                    ending = replace(ending, status="TO", message=IDLE, limit="idle_time")
                failure = Verdict.TIME_LIMIT if ending.status == "TO" else failure_of(language, result)
                execution.verdict = failure or Verdict.ACCEPTED
                await send("exit", stage="run", **asdict(ending))
        raise ClosingError(4999, "Job Completed")

    async def _compile(self, execution: Execution) -> bool:
        language, send = self._code.language, self._messages.send
        await send("stage", stage="compile")
        await execution.begin()
        ((result,),) = await execution.run(self._asked.plan(self._request, None), hold=execution.hold)
        execution.step_aside()
        if not result.succeeded:
            execution.verdict = Verdict.COMPILE_ERROR
        if output := program.compile_output(language, result).decode(errors="replace"):
            await send("data", stream="stderr", data=output.replace("\n", "\r\n") if self._terminal else output)
        await send("exit", stage="compile", **asdict(ending_of(language, self._compile_limits, result)))
        return result.succeeded

    async def _run_live(self, execution: Execution) -> TaskResult:
        try:
            return await execution.run_live(self._asked.plan(self._request, self._task), self._console)
        finally:
            self._console.close()

    async def _pass_output(self) -> None:
        """The program may write more only once the client has taken this."""
        decoders, owed = [Decoder(errors="replace") for _ in STREAMS], 0
        pace = Pace(self._service.scheduler.live)
        while pieces := await self._console.read():
            self._active_at = time.monotonic()
            self._tail = b"".join([self._tail, *(piece.data for piece in pieces)])[-TAIL_BYTES:]
            for stream, some in groupby(pieces, lambda piece: piece.stream):
                await self._send_output(stream, decoders[stream].decode(b"".join(piece.data for piece in some)))
            if (owed := owed + len(pieces)) >= WINDOW_PIECES // 2:
                await pace.after(owed)
                self._console.allow(owed)
                owed = 0
        for stream, decoder in enumerate(decoders):
            await self._send_output(stream, decoder.decode(b"", final=True))

    async def _send_output(self, stream: int, text: str) -> None:
        if text:
            await self._messages.send("data", stream=STREAMS[stream], data=text)
