"""The same command in the same image, with no sandbox; and Docker's own ways to run one."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aiodocker import Docker

from scripts.benchmarks.measure import Samples, expect

# Runs inside the container, so that no round trip is counted.
TIMER = """
import json, os, sys, threading, time
argv, count, threads = json.loads(sys.argv[1])
streams = [(os.POSIX_SPAWN_OPEN, 0, "/dev/null", os.O_RDONLY, 0), (os.POSIX_SPAWN_OPEN, 1, "/dev/null", os.O_WRONLY, 0)]
environment, seconds = dict(os.environ), []
def run():
    for _ in range(count // threads):
        started = time.perf_counter()
        assert os.waitpid(os.posix_spawnp(argv[0], argv, environment, file_actions=streams), 0)[1] == 0
        seconds.append(time.perf_counter() - started)
workers, started = [threading.Thread(target=run) for _ in range(threads)], time.perf_counter()
for step in ("start", "join"):
    for worker in workers:
        getattr(worker, step)()
assert len(seconds) == count // threads * threads
print(json.dumps(seconds if threads == 1 else [(time.perf_counter() - started) / len(seconds)]))
"""


def _settings(image: str, *argv: str) -> dict[str, Any]:
    return {
        "Image": image,
        "Entrypoint": list(argv),
        "Cmd": [],
        "Env": ["LANG=C.UTF-8", "HOME=/tmp"],
        "WorkingDir": "/box",
        "NetworkDisabled": True,
        "HostConfig": {"Tmpfs": {"/box": "exec", "/tmp": "exec"}, "LogConfig": {"Type": "none"}},
    }


class Bare:
    def __init__(self, docker: Docker, image: str, container_id: str) -> None:
        self._docker = docker
        self._image = image
        self._container = docker.containers.container(container_id)

    async def execute(self, *argv: str) -> bytes:
        """`docker exec`."""
        output = b""
        async with (await self._container.exec(argv)).start() as stream:
            while message := await stream.read_out():
                output += message.data
        return output

    async def in_new_container(self, *argv: str) -> None:
        settings = _settings(self._image, *argv) | {"HostConfig": {"LogConfig": {"Type": "none"}}}
        container = await self._docker.containers.create(settings)
        try:
            await container.start()
            expect((await container.wait())["StatusCode"], 0)
        finally:
            await container.delete(force=True)

    async def write(self, path: str, text: str) -> None:
        expect(await self.execute("sh", "-c", 'printf %s "$1" >"$0"', path, text), b"")

    def timed(self, argv: list[str], count: int = 1, threads: int = 1) -> Samples:
        async def samples() -> list[float]:
            output = await self.execute("python3", "-c", TIMER, json.dumps([argv, count, threads]))
            expect(b"Traceback" in output and output, False)
            return list(json.loads(output.splitlines()[-1]))

        return samples


@asynccontextmanager
async def bare(docker: Docker, image: str) -> AsyncIterator[Bare]:
    container = await docker.containers.run(_settings(image, "sleep", "3600"))
    try:
        yield Bare(docker, image, container.id)
    finally:
        await container.delete(force=True)
