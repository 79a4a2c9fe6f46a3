"""Finding the Docker engine that the docker command would use."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
from aiodocker import Docker, DockerError

from contracts.errors import SetupError

DEFAULT_SOCKET = Path("/var/run/docker.sock")
PRIVATE_SOCKET = Path("/run/judgeport/docker.sock")
"""Where scripts/setup starts an engine on a machine that has none."""

CONTROL_SECONDS = 60
"""The bound on a call that should be quick. aiodocker has none of its own."""

FAILURES = (DockerError, aiohttp.ClientError, OSError, TimeoutError)


def _clients() -> list[Docker]:
    """The CLI's choice: DOCKER_HOST, then the context, then the default socket. Ours comes last."""
    if url := os.environ.get("DOCKER_HOST"):
        return [Docker(url=url)]
    endpoint = Docker._get_docker_context_endpoint(None)
    if endpoint is not None:
        return [Docker()]
    return [Docker(url=f"unix://{socket}") for socket in (DEFAULT_SOCKET, PRIVATE_SOCKET)]


@asynccontextmanager
async def connect() -> AsyncIterator[Docker]:
    try:
        clients = _clients()
    except (DockerError, ValueError) as error:
        raise SetupError(f"DOCKER_HOST or the Docker context is not usable: {error}") from error
    for client in clients:
        # Each container holds a connection while it lives, and aiodocker leaves aiohttp's limit of 100 in place.
        client.connector._limit = 0
    try:
        yield await _first_to_answer(clients)
    finally:
        for client in clients:
            await client.close()


async def _first_to_answer(clients: list[Docker]) -> Docker:
    causes = []
    for client in clients:
        try:
            async with asyncio.timeout(CONTROL_SECONDS):
                await client.version()
        except FAILURES as error:
            causes.append(str(error) or type(error).__name__)
        else:
            return client
    raise SetupError(
        f"No Docker engine answers: {causes[0]}. Start Docker, or point DOCKER_HOST at an engine. "
        "If access was denied, add this user to the docker group."
    )


def address_of(docker: Docker) -> str:
    return docker._connection_info


async def _print_address() -> None:
    async with connect() as docker:
        print(address_of(docker))


if __name__ == "__main__":  # scripts/setup asks this way, so that both follow one rule
    try:
        asyncio.run(_print_address())
    except SetupError as error:
        raise SystemExit(str(error)) from None
