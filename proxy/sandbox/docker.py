"""Finding the Docker engine that the docker command would use."""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
from aiodocker import Docker, DockerError

from contracts.errors import SetupError
from proxy.sandbox.ssh import SshConnector

DEFAULT_SOCKET = Path("/var/run/docker.sock")
PRIVATE_SOCKET = Path("/run/judgeport/docker.sock")
"""Where scripts/setup starts an engine on a machine that has none."""

CONTROL_SECONDS = 60
"""The bound on a call that should be quick. aiodocker has none of its own."""

FAILURES = (DockerError, aiohttp.ClientError, OSError, TimeoutError)

NEWEST_API = (1, 51)
"""That of Docker 28, the newest that is tested. Later engines still speak it, where their own drops fields."""


def _tls() -> ssl.SSLContext | None:
    if not os.environ.get("DOCKER_TLS_VERIFY"):
        return None
    folder = Path(os.environ.get("DOCKER_CERT_PATH") or os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker")
    try:
        context = ssl.create_default_context(cafile=folder / "ca.pem")
        context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    except OSError as error:
        raise ValueError(f"{folder} must have ca.pem, cert.pem and key.pem ({error})") from error
    return context


def _client(url: str, of_context: bool = False) -> Docker:
    if url.startswith("ssh://"):
        client = Docker(url="http://localhost", connector=SshConnector(url))
        client._connection_info = url
    elif of_context:
        client = Docker()
    elif url.startswith(("tcp://", "https://")) and (tls := _tls()):
        client = Docker(url=url.replace("tcp", "https", url.startswith("tcp")), ssl_context=tls)
    else:
        client = Docker(url=url)
    # From Python 3.13 this is on. It refuses an authority that was made as Docker's own guide makes it.
    if isinstance(context := getattr(client.connector, "_ssl", None), ssl.SSLContext):
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    # Each container holds a connection while it lives, and aiodocker leaves aiohttp's limit of 100 in place.
    client.connector._limit = 0
    return client


def _clients() -> list[Docker]:
    """The CLI's choice: DOCKER_HOST, then the context, then the default socket. Ours comes last."""
    if url := os.environ.get("DOCKER_HOST"):
        return [_client(url)]
    if endpoint := Docker._get_docker_context_endpoint(None):
        return [_client(endpoint.host, of_context=True)]
    return [_client(f"unix://{socket}") for socket in (DEFAULT_SOCKET, PRIVATE_SOCKET)]


@asynccontextmanager
async def connect() -> AsyncIterator[Docker]:
    try:
        clients = _clients()
    except (DockerError, ValueError) as error:
        raise SetupError(f"DOCKER_HOST or the Docker context is not usable: {error}") from error
    try:
        yield await _first_to_answer(clients)
    finally:
        for client in clients:
            await client.close()
            await client.connector.close()


def _agreed_api(version: dict[str, str]) -> str:
    oldest, newest = (tuple(map(int, version.get(name, "1.0").split("."))) for name in ("MinAPIVersion", "ApiVersion"))
    return "v{}.{}".format(*max(oldest, min(newest, NEWEST_API)))


async def _first_to_answer(clients: list[Docker]) -> Docker:
    causes = []
    for client in clients:
        try:
            async with asyncio.timeout(CONTROL_SECONDS):
                client.api_version = _agreed_api(await client._query_json("version", versioned_api=False))
        except FAILURES as error:
            causes.append(str(error) or type(error).__name__)
        else:
            return client
    raise SetupError(f"No Docker engine answers: {causes[0]}. {_remedy(address_of(clients[0]), causes[0])}")


def _remedy(address: str, cause: str) -> str:
    if address.startswith("ssh://"):
        return f"`ssh {address} docker version` has to work for this user, with no question asked."
    if not address.startswith("unix://"):
        return "Check the address in DOCKER_HOST, and for TLS, DOCKER_TLS_VERIFY=1 and the files in DOCKER_CERT_PATH."
    if "Permission denied" in cause:
        return "Add this user to the group of the engine's socket, which is usually docker, and log in again."
    return "Start Docker, or point DOCKER_HOST at an engine."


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
