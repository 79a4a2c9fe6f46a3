"""A program run live, with the user's terminal joined to its own."""

import asyncio
import codecs
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import msgspec

from contracts.errors import SetupError
from contracts.judge0 import Result
from contracts.plan import MIB
from proxy.clients.retries import Patience
from proxy.clients.run import keyboard, piston
from proxy.clients.run.client import Trial
from proxy.clients.run.piston import Message

Socket = aiohttp.ClientWebSocketResponse
MESSAGE_BYTES = MIB
GIVING_UP = "\x03" * 3
"""Ctrl+C goes to the program, which may ignore it, by way of a server, which may hang."""


class NotLiveError(Exception):
    """Nothing has run, so the program may yet go as a submission."""


def _init(trial: Trial) -> str:
    try:
        init = msgspec.json.encode({"type": "init", **piston.request_of(trial), **keyboard.size()})
    except UnicodeDecodeError:
        raise NotLiveError("its file is not UTF-8") from None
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


async def _receive(socket: Socket) -> Message:
    frame = await socket.receive()
    if frame.type is not aiohttp.WSMsgType.TEXT:
        return Message("error", message="The connection to the server was lost.")
    try:
        return msgspec.json.decode(frame.data, type=Message)
    except msgspec.DecodeError as error:
        return Message("error", message=f"The server's message cannot be read: {error}")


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
    return piston.result_of(message)
