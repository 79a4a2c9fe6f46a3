"""Live clients that misbehave. Each checks how its run ends, if it stays for that."""

import asyncio
import random
import socket
import struct
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import Any

from aiohttp import WSMsgType

from scripts.benchmarks.measure import expect, fresh
from tests.support.live import Live, connected, init, live
from tests.support.server import Server

CLIENT_TIMEOUT_MS = 4000
FLOOD_MS = 2000
GREETER = '#include <stdio.h>\nint main(void) { for (;;) puts("hello"); }'
STAGES = ("connected", "init", "runtime", "compile", "compiled", "run", "output")
CHANCE = random.Random(0)


def bash(server: Server, script: str, **fields: Any) -> AbstractAsyncContextManager[Live]:
    return live(server, script, "bash", **fields)


def _reset(run: Live) -> None:
    """As when the client's process is killed: no closing message, and what it has not sent is lost."""
    transport = run.socket._writer.transport
    if not transport.is_closing():
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        transport.abort()


async def _hang_up(server: Server) -> None:
    """From `runtime` on, one message comes for each stage."""
    for number, stage in enumerate(STAGES):
        async with connected(server) as run:
            if number:
                source = fresh(GREETER) if stage == "compile" else GREETER
                await run.send("init", **init(source, "c", tty=CHANCE.random() < 0.5))
            for _ in range(number - 1):
                expect((message := await run.socket.receive_json())["type"] != "error" or message, True)
            if CHANCE.random() < 0.5:
                _reset(run)


async def _limit_of(run: Live) -> str:
    """Reads to the end, and keeps none of the output."""
    last = "nothing"
    async for frame in run.socket:
        last = frame.data
    expect(run.socket.close_code == 4999 or last, True)
    return str(frame.json()["limit"])


async def _never_read(server: Server) -> None:
    """Its pings fail once the server has cut it off."""
    async with bash(server, "exec yes") as run, asyncio.timeout(15 * CLIENT_TIMEOUT_MS / 1000):
        with suppress(ConnectionError):
            while True:
                await asyncio.sleep(0.2)
                await run.socket.ping()


async def _hang_up_on_unread_input(server: Server) -> None:
    async with bash(server, "echo ready; while sleep 0.5; do echo; done") as run:
        await run.until("ready")
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                while True:
                    await run.type("x" * 500_000)
                    await asyncio.sleep(0)
        _reset(run)


async def _flood(script: str, text: str, at_once: int, server: Server, tty: bool = False) -> None:
    """Until the program's time is up. It is quick enough to fill the socket, and leaves the soak's own loop time."""

    async def send(run: Live) -> None:
        with suppress(ConnectionError):
            while True:
                for _ in range(at_once):
                    await run.socket.send_frame(text.encode(), WSMsgType.TEXT)
                await asyncio.sleep(0.02)

    async with bash(server, f"trap '' USR1; echo ready; {script}", run_timeout=FLOOD_MS, tty=tty) as run:
        await run.until("ready")
        sender = asyncio.create_task(send(run))
        try:
            while (message := await run.socket.receive_json())["type"] == "data":
                pass
        finally:
            sender.cancel()
            await asyncio.wait([sender])
        expect(message.get("limit", message), "wall_time")
        _reset(run)


async def _run_to_limit(script: str, limit: str, server: Server, **fields: Any) -> None:
    async with bash(server, script, **fields) as run:
        expect(await _limit_of(run), limit)


def _stdin(text: str) -> str:
    return f'{{"type":"data","stream":"stdin","data":"{text}"}}'


SLEEP, DISCARD = "exec sleep 1000", "exec cat >/dev/null"
CLIENTS: dict[str, Callable[[Server], Awaitable[None]]] = {
    "hang-ups at every stage": _hang_up,
    "hang-ups on unread input": _hang_up_on_unread_input,
    "never reading": _never_read,
    "stdin that is read": partial(_flood, DISCARD, _stdin("x" * 1_000_000), 1),
    "stdin that is not": partial(_flood, SLEEP, _stdin("x" * 1_000_000), 1),
    "single keys": partial(_flood, DISCARD, _stdin("x"), 200, tty=True),
    "unknown messages": partial(_flood, SLEEP, "{}", 200),
    "signals": partial(_flood, SLEEP, '{"type":"signal","signal":"SIGUSR1"}', 200),
    "resizes": partial(_flood, SLEEP, '{"type":"resize","cols":9,"rows":9}', 200, tty=True),
    "endless output": partial(_run_to_limit, "trap '' XCPU; exec yes", "wall_time", run_timeout=FLOOD_MS),
    "endless bytes": partial(_run_to_limit, "while :; do printf x; done", "wall_time", run_timeout=FLOOD_MS, tty=True),
    "spinning": partial(
        _run_to_limit, "for i in 1 2 3 4; do while :; do :; done & done; wait", "cpu_time", run_cpu_time=500
    ),
}
