"""A program run live, with the user's terminal joined to its own."""

import asyncio
import codecs
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import msgspec
from msgspec import Struct

from contracts.errors import SetupError
from contracts.judge0 import Result, Status
from contracts.plan import KIB, MIB
from proxy.clients.retries import Patience
from proxy.clients.run import keyboard
from proxy.clients.run.client import Trial

Socket = aiohttp.ClientWebSocketResponse
MESSAGE_BYTES = MIB
GIVING_UP = "\x03" * 3
"""Ctrl+C goes to the program, which may ignore it, by way of a server, which may hang."""
SIGNAL_STATUS = {each.name: each for each in (Status.SIGSEGV, Status.SIGXFSZ, Status.SIGFPE, Status.SIGABRT)}
LIMIT_STATUS = dict.fromkeys(("cpu_time", "wall_time", "idle_time"), Status.TIME_LIMIT_EXCEEDED) | {
    "output": Status.SIGXFSZ
}


class NotLiveError(Exception):
    """Nothing has run, so the program may yet go as a submission."""


class _Message(Struct, frozen=True):
    """Any of the server's."""

    type: str
    stage: str | None = None
    data: str = ""
    message: str | None = None
    code: int | None = None
    signal: str | None = None
    limit: str | None = None
    cpu_time: float = 0
    memory: int = 0


def _init(trial: Trial) -> str:
    language = trial.language
    try:
        content = trial.source.decode()
    except UnicodeDecodeError:
        raise NotLiveError("its file is not UTF-8") from None
    limits = {
        "run_cpu_time": trial.cpu_seconds and round(trial.cpu_seconds * 1000),
        "run_memory_limit": trial.memory_kb and trial.memory_kb * KIB,
    }
    init = msgspec.json.encode(
        {"type": "init", "language": str(language.ids[0]) if language.ids else language.key, "version": "*"}
        | {"files": [{"content": content}], "tty": True, **keyboard.size()}
        | {name: limit for name, limit in limits.items() if limit}
    )
    if len(init) >= MESSAGE_BYTES:
        raise NotLiveError(f"its file does not fit in a message of {MESSAGE_BYTES // MIB} MiB")
    return init.decode()


async def _connect(http: aiohttp.ClientSession, url: str, show: Callable[[str], None]) -> Socket:
    patience = Patience(show)
    while True:
        try:
            return await http.ws_connect(f"{url}/api/v2/connect")
        except aiohttp.WSServerHandshakeError as refusal:
            if not await patience.waits_out(refusal.status, refusal.headers or {}):
                raise NotLiveError(f"the server answered {refusal.status} when asked for a WebSocket") from None
        except (aiohttp.ClientError, ValueError) as error:  # the last for a bad URL or key
            raise NotLiveError(f"no WebSocket reached the server: {error}") from None


async def _receive(socket: Socket) -> _Message:
    frame = await socket.receive()
    if frame.type is not aiohttp.WSMsgType.TEXT:
        return _Message("error", message="The connection to the server was lost.")
    try:
        return msgspec.json.decode(frame.data, type=_Message)
    except msgspec.DecodeError as error:
        return _Message("error", message=f"The server's message cannot be read: {error}")


async def _interrupt() -> None:
    """Ends the command as Ctrl+C does on a terminal that is not raw, which is by cancelling it."""
    signal.raise_signal(signal.SIGINT)
    await asyncio.Future()


async def _send_keys(socket: Socket) -> None:
    decoder, last = codecs.getincrementaldecoder("utf-8")("replace"), ""
    while typed := await keyboard.read():
        text = decoder.decode(typed)
        if (last := (last + text)[-len(GIVING_UP) :]) == GIVING_UP:
            break
        with suppress(ConnectionError):  # which the receiver reports
            await socket.send_json({"type": "data", "stream": "stdin", "data": text})
    await _interrupt()


async def _send_sizes(socket: Socket, changed: asyncio.Event) -> None:
    with suppress(ConnectionError):
        while True:
            await socket.send_json({"type": "resize", **keyboard.size()})
            await changed.wait()
            changed.clear()


@asynccontextmanager
async def _typing_to(socket: Socket) -> AsyncIterator[None]:
    changed = asyncio.Event()
    with keyboard.raw(changed.set):
        async with asyncio.TaskGroup() as group:
            senders = [group.create_task(_send_keys(socket)), group.create_task(_send_sizes(socket, changed))]
            yield
            for sender in senders:
                sender.cancel()


def _result(end: _Message) -> Result:
    """In Judge0's terms, so that it is reported as a submission is."""
    if end.stage == "compile":
        return Result(status=Status.COMPILATION_ERROR, message=end.limit and end.message)
    message = end.message
    if end.limit == "memory":
        status, message = Status.NZEC, "Memory limit exceeded"
    elif end.limit:
        status = LIMIT_STATUS.get(end.limit, Status.OTHER)
    elif end.signal:
        status = SIGNAL_STATUS.get(end.signal, Status.OTHER)
    else:
        status, message = (Status.NZEC, f"Exited with error status {end.code}") if end.code else (Status.ACCEPTED, None)
    return Result(status=status, message=message, time=end.cpu_time / 1000, memory=end.memory // KIB)


async def result_of(
    http: aiohttp.ClientSession, url: str, trial: Trial, show: Callable[[str], None], stop_showing: Callable[[], None]
) -> Result:
    """The output goes to the terminal as it comes, and is not in the result."""
    init, has_run, has_escapes, last = _init(trial), False, False, "\n"
    async with await _connect(http, url, show) as socket:
        with suppress(ConnectionError):
            await socket.send_str(init)
        try:
            async with AsyncExitStack() as typing:
                while (message := await _receive(socket)).type != "error":
                    if message.type == "stage" and message.stage == "run":
                        stop_showing()
                        has_run = True
                        await typing.enter_async_context(_typing_to(socket))
                    elif message.type == "data" and message.data:
                        stop_showing()
                        keyboard.write(message.data.encode())
                        has_escapes, last = has_escapes or "\x1b" in message.data, message.data[-1]
                    elif message.type == "exit" and (has_run or message.code != 0 or message.limit):
                        break
        finally:
            keyboard.write(keyboard.PLAIN_SCREEN * has_escapes + b"\n" * (last != "\n"))
    if message.type == "error":
        raise (SetupError if has_run else NotLiveError)(message.message)
    if message.signal == "SIGINT":
        await _interrupt()
    return _result(message)
