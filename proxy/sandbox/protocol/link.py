"""The conversation with one runner, over its container's attach stream."""

import asyncio
from collections import defaultdict
from io import BytesIO

import structlog
from aiodocker.stream import Stream

from contracts.errors import SandboxUnavailableError
from proxy.sandbox.docker import FAILURES
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.console import Console
from proxy.sandbox.protocol.wire import Command, Reply

log = structlog.get_logger()

BURST_FRAMES = 4
STDERR_STREAM = 2
OF_A_CONSOLE = frozenset({Reply.PIECE, Reply.HEARD, Reply.TAKEN})


class Replies(defaultdict[tuple[int, int], BytesIO]):
    """What a script brought back, by kind of reply and tag. A BytesIO gives up its bytes without a copy."""

    def __init__(self) -> None:
        super().__init__(BytesIO)

    def take(self, kind: Reply, tag: int) -> bytes:
        data = self.pop((kind, tag), None)
        return data.getvalue() if data else b""


class Channel:
    """One plan's share of the link. The runner's handshake comes as a reply to plan 0."""

    def __init__(self) -> None:
        self.replies = Replies()
        self.answered = asyncio.Event()
        self.closed = asyncio.Event()
        self.complaint = ""
        """The runner's last words on stderr, since this plan's script was sent."""
        self.console: Console | None = None

    def detach(self) -> None:
        if self.console:
            self.console.post = None
        self.console = None

    def close(self) -> None:
        self.detach()  # or an order could reach the next plan of this number
        self.closed.set()
        self.answered.set()


class Link:
    """aiodocker's stream allows one reader, and cancelling one blocked writer cancels them all,
    so all traffic goes through the two loops of `run`."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._outbox: list[bytes] = []
        self._posted = asyncio.Event()
        self._written = asyncio.Event()
        self.channels: dict[int, Channel] = {}
        self.lost = False

    def post(self, frame: bytes) -> None:
        if not self.lost:
            self._outbox.append(frame)
            self._posted.set()

    async def exchange(
        self, plan: int, channel: Channel, script: wire.Parts, ends_plan: bool, console: Console | None = None
    ) -> Replies:
        """Runs a script. A long one goes in bursts, so that other plans' frames pass in between."""
        channel.answered.clear()
        self._check(channel)
        channel.complaint, channel.console = "", console
        if console:
            console.post = lambda order: self.post(wire.frame(Command.ORDER, plan, payload=order))
        for count, frame in enumerate(wire.script_frames(plan, script, ends_plan), 1):
            self._check(channel)
            self.post(frame)
            if count % BURST_FRAMES == 0:
                await self._written.wait()
        await channel.answered.wait()
        self._check(channel)
        replies, channel.replies = channel.replies, Replies()
        return replies

    def _check(self, channel: Channel) -> None:
        if channel.closed.is_set():
            raise SandboxUnavailableError(f"The sandbox was lost: {channel.complaint or 'its container ended'}")

    async def run(self) -> None:
        """Carries frames until the stream ends, and then closes every channel."""
        try:
            async with asyncio.TaskGroup() as group:
                writer = group.create_task(self._write())
                await self._read()
                writer.cancel()
        except* FAILURES as errors:
            log.warning("runner_stream_failed", cause=repr(errors.exceptions[0]))
        finally:
            self.lost = True
            self._written.set()
            for channel in self.channels.values():
                channel.close()

    async def _write(self) -> None:
        while await self._posted.wait():
            self._posted.clear()
            data, written = b"".join(self._outbox), self._written
            self._outbox.clear()
            self._written = asyncio.Event()
            try:
                await self._stream.write_in(data)
            except AssertionError as error:  # how aiodocker says that the connection has gone
                raise ConnectionResetError from error
            finally:
                written.set()

    async def _read(self) -> None:
        buffer = bytearray()
        while message := await self._stream.read_out():
            if message.stream == STDERR_STREAM:
                complaint = message.data.decode(errors="replace").strip()
                log.error("runner_failed", cause=complaint)
                for channel in self.channels.values():
                    channel.complaint = complaint
                continue
            buffer += message.data
            while len(buffer) >= wire.HEADER.size:
                kind, plan, tag, length = wire.HEADER.unpack_from(buffer)
                end = wire.HEADER.size + length
                if len(buffer) < end:
                    break
                self._deliver(kind, plan, tag, buffer[wire.HEADER.size : end])
                del buffer[:end]

    def _deliver(self, kind: int, plan: int, tag: int, payload: bytearray) -> None:
        if kind == Reply.CLOSED:
            self.channels.pop(plan).close()
            return
        channel = self.channels[plan]
        if channel.console and kind in OF_A_CONSOLE:
            channel.console.deliver(kind, payload)
            return
        channel.replies[kind, tag].write(payload)
        if kind in (Reply.DONE, Reply.HELLO):
            channel.detach()
            channel.answered.set()
