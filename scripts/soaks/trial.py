"""What a section is given: its sizes, servers of its own, and a place for its findings."""

import json
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.server import Server

ON_DISK = "/var/tmp"
"""/tmp may be a tmpfs, where a commit costs nothing."""


class Sizes(NamedTuple):
    tasks: int
    stored: int
    seconds: int


class Trial:
    def __init__(self, sizes: Sizes, show: Callable[[str], None]) -> None:
        self.sizes = sizes
        self.show = show
        self.broken: list[str] = []

    def note(self, what: str, figure: str, mark: str = "") -> None:
        print(f"  {mark:<7}{what:<66} {figure}", flush=True)

    def promise(self, what: str, kept: bool, figure: str) -> None:
        self.note(what, figure, "kept" if kept else "BROKEN")
        if not kept:
            self.broken.append(what)

    def promise_none(self, what: str, faults: list[str], figure: str) -> None:
        self.promise(what, not faults, figure)
        for fault in faults[:5]:
            print(f"{'':<11}{fault:.1000}", flush=True)


@asynccontextmanager
async def serving(**settings: object) -> AsyncIterator[Server]:
    with tempfile.TemporaryDirectory(prefix="judgeport-soak-", dir=ON_DISK) as directory:
        server = Server(Path(directory), **settings)
        try:
            yield await server.start()
        finally:
            await server.stop()


def logged_errors(server: Server) -> list[str]:
    """With them, whatever reached the log without being a record, such as a traceback."""
    with server.log_path.open() as log:
        return [line.strip() for line in log if not line.startswith("{") or json.loads(line)["level"] == "error"]
