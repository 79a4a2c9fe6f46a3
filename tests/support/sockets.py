"""HTTP by hand, for clients that stop halfway."""

import asyncio
from contextlib import asynccontextmanager


@asynccontextmanager
async def connected(server):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.url.rpartition(":")[2])
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


def head(method, path, headers=None):
    lines = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
    return f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n{lines}\r\n".encode()


async def status_of(reader):
    """Of the next reply. Its body is left unread, and what is left of a short one before it is skipped."""
    async with asyncio.timeout(60):
        return int((await reader.readuntil(b"\r\n\r\n")).partition(b"HTTP/1.1 ")[2][:3])
