"""The programs that are deployed around the server, and their files in deploy/."""

import asyncio
import os
import shutil
import socket
from contextlib import asynccontextmanager
from pathlib import Path

from tests.support.server import eventually

DEPLOY = Path(__file__).parents[2] / "deploy"


def deployed(name, places):
    """The file's text, with the test's own addresses and folders."""
    text = (DEPLOY / name).read_text()
    for theirs, ours in places.items():
        assert theirs in text
        text = text.replace(theirs, ours)
    return text


@asynccontextmanager
async def running(port, name, *arguments):
    """The block begins once the program listens on this port of loopback."""
    program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or name
    process = await asyncio.create_subprocess_exec(program, *arguments)

    async def listening():
        assert process.returncode is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        await eventually(listening)
        yield
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
