"""A client for a live run."""

import asyncio
from contextlib import asynccontextmanager

from aiohttp import WSMsgType

PATH = "/api/v2/connect"


class Live:
    def __init__(self, socket):
        self.socket = socket
        self.messages = []
        self.closed_with = None

    def text(self, stream="stdout"):
        return "".join(each["data"] for each in self.messages if each.get("stream") == stream)

    async def send(self, kind, **fields):
        await self.socket.send_json({"type": kind, **fields})

    async def type(self, text):
        await self.send("data", stream="stdin", data=text)

    async def _next(self):
        frame = await self.socket.receive()
        if frame.type is WSMsgType.TEXT:
            self.messages.append(frame.json())
        else:
            self.closed_with = frame.data, frame.extra

    async def until(self, text):
        async with asyncio.timeout(600):
            while text not in self.text():
                assert not self.closed_with, self.messages[-5:]
                await self._next()

    async def close_code(self):
        async with asyncio.timeout(600):
            while not self.closed_with:
                await self._next()
        return self.closed_with[0]

    async def ending(self):
        """The last `exit`, of a run that was completed."""
        assert await self.close_code() == 4999, self.messages[-5:]
        return self.messages[-1]


def init(source, language="python", **fields):
    return {"language": language, "version": "*", "files": [{"content": source}], **fields}


@asynccontextmanager
async def connected(server, path=PATH, **options):
    async with server.http.ws_connect(path, **options) as socket:
        yield Live(socket)


@asynccontextmanager
async def live(server, source, language="python", **fields):
    async with connected(server) as client:
        await client.send("init", **init(source, language, **fields))
        yield client
