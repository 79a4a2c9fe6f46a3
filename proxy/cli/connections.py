"""How a command reaches the API: on a server, or within this process."""

import logging
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
from aiohttp import web
from msgspec.structs import replace

from contracts.errors import InputError, SetupError
from proxy.api.app import runner_of
from proxy.cli import logs
from proxy.service.service import open_services
from proxy.settings import Settings
from proxy.settings.classes import DEFAULT_CLASS
from proxy.settings.kinds import CORES
from proxy.settings.server import AccessSettings

NO_TIMEOUT = aiohttp.ClientTimeout(sock_connect=30)
Connection = tuple[aiohttp.ClientSession, str]
"""With the URL of the API's root."""


def check_url(url: str) -> None:
    if not url.startswith(("http://", "https://")):
        raise InputError("--url must start with http:// or https://")


@asynccontextmanager
async def to_server(url: str, key: str | None) -> AsyncIterator[Connection]:
    headers = {"Authorization": f"Bearer {key.strip()}"} if key and key.strip() else {}
    async with aiohttp.ClientSession(headers=headers, timeout=NO_TIMEOUT) as http:
        yield http, url.rstrip("/").removesuffix("/api/v1")


def _unshared(settings: Settings) -> Settings:
    """The operator's limits and languages, without the store, keys and switches of a server that shares them."""
    return replace(
        settings,
        server=replace(settings.server, database_url=""),
        access=AccessSettings(),
        judge0=replace(settings.judge0, count=CORES, maintenance_mode=False, enable_wait_result=True),
        extra=replace(settings.extra, count=CORES, maintenance_mode=False, enable_wait_result=True),
    )


@asynccontextmanager
async def to_private_service(settings: Settings, show: Callable[[str], None]) -> AsyncIterator[Connection]:
    """Its store and its socket are in a folder that only this user can enter."""
    logs.configure("text", logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="judgeport-") as folder:
        async with open_services({DEFAULT_CLASS: _unshared(settings)}, Path(folder), show) as services:
            runner = runner_of(services)
            await runner.setup()
            try:
                try:
                    await web.UnixSite(runner, f"{folder}/socket").start()
                except OSError as error:
                    raise SetupError(f"Cannot make a socket in {folder}: {error}. Set TMPDIR to another.") from None
                connector = aiohttp.UnixConnector(f"{folder}/socket")
                async with aiohttp.ClientSession(connector=connector, timeout=NO_TIMEOUT) as http:
                    yield http, "http://localhost"
            finally:
                await runner.cleanup()
