"""Short ways to write a task and to read its result."""

import asyncio
from pathlib import Path

from contracts.plan import Limits

SOURCES = Path(__file__).with_name("programs")
MIB = 1024 * 1024
LIMITS = Limits(wall_ms=60_000, cpu_ms=60_000, memory_bytes=64 * MIB, pids=8, output_bytes=16 * MIB)
"""For a task that is given straight to a sandbox."""


def shell(script, **fields):
    return {"cmd": "bash", "args": ["-c", script], **fields}


def act(*arguments, **fields):
    """A task that runs a Program."""
    return {"cmd": "./program", "args": list(map(str, arguments)), **fields}


def ending(result):
    return result["stats"]["outcome"], result.get("exit_code")


def output_of(result):
    assert ending(result) == ("exited", 0), result
    return result["stdout"]


class Program:
    """A C program, compiled once and then sent with each request."""

    def __init__(self, encoded):
        self._install = {"cmd": "chmod", "args": ["+x", "program"], "files": {"program": {"base64": encoded}}}

    @classmethod
    async def compile(cls, server, source):
        arguments = ["-D_GNU_SOURCE", "-Wall", "-Werror", "-o", "program", "program.c"]
        task = {"cmd": "gcc", "args": arguments, "files": {"program.c": source}, "outputs": ["program"]}
        (result,) = await server.execute(task)
        assert result["exit_code"] == 0, result["stderr"]
        return cls(result["outputs"]["program"])

    async def execute(self, server, *steps):
        installed, *results = await server.execute(self._install, *steps)
        output_of(installed)
        return results


async def beside_a_neighbour(server, request):
    """Awaits the request, while other requests must keep getting right answers."""
    async with asyncio.TaskGroup() as group:
        under_way = group.create_task(request)
        while not under_way.done():
            (result,) = await server.execute(shell("sort -n numbers | tail -n 1", files={"numbers": "9\n10\n2\n"}))
            assert output_of(result) == "10\n"
            await asyncio.wait([under_way], timeout=0.05)
    return under_way.result()
