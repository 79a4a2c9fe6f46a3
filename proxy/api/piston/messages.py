"""JSON messages on a WebSocket, told apart by their `type`."""

from typing import Any

import msgspec
from aiohttp import WSMsgType, web

from contracts.errors import InputError
from proxy.jobs.live import LiveRuns, Pace

KNOWN = ("init", "data", "signal", "eof", "resize")
DECODER = msgspec.json.Decoder(dict[str, Any])
UNPACED = 16
"""A message counts once, and once more for each 4 KiB. So many go at once before they are paced."""


class ClosingError(Exception):
    def __init__(self, code: int, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Messages:
    def __init__(self, socket: web.WebSocketResponse, live: LiveRuns) -> None:
        self._socket = socket
        self._pace = Pace(live)
        self._unpaced = 0

    async def receive(self) -> dict[str, Any]:
        """The next of a known type, as Piston ignores the others. Raises ConnectionError if the client has gone."""
        while True:
            if self._unpaced >= UNPACED:
                await self._pace.after(self._unpaced)
                self._unpaced = 0
            frame = await self._socket.receive()
            if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY, WSMsgType.PING, WSMsgType.PONG):
                raise ConnectionResetError
            self._unpaced += 1 + len(frame.data) // 4096
            if frame.type is WSMsgType.PING:
                await self._socket.pong(frame.data)
            elif frame.type is not WSMsgType.PONG and (message := _decoded(frame.data)).get("type") in KNOWN:
                return message

    async def send(self, kind: str, **fields: object) -> None:
        """Waits while the client does not read."""
        await self._socket.send_frame(msgspec.json.encode({"type": kind, **fields}), WSMsgType.TEXT)

    async def ping(self) -> None:
        await self._socket.ping()


def _decoded(data: str | bytes) -> dict[str, Any]:
    try:
        return DECODER.decode(data)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"A message must be a JSON object: {error}") from None
