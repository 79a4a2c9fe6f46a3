"""Sandboxes for SANDBOX_MODE=container, in which nothing is kept warm."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from contracts.errors import SandboxUnavailableError
from contracts.plan import CORE_IMAGE
from proxy.sandbox.contained.sandbox import ContainedSandbox, Site
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.pool import Pool


class ContainedPool(Pool):
    @asynccontextmanager
    async def sandbox(self, image: str, network: str | None = None) -> AsyncIterator[ContainedSandbox]:
        site = Site(self._docker, self._start, self._owner, self._runtime, self.workspace_bytes)
        sandbox = ContainedSandbox(site, await self._tag(image), network)
        try:
            await sandbox.open()
            yield sandbox
        finally:
            await sandbox.close()

    async def check(self) -> None:
        """It starts no container: /health needs no key, and anyone could have one started."""
        try:
            async with asyncio.timeout(CONTROL_SECONDS):
                await self._docker.images.inspect(await self._tag(CORE_IMAGE))
        except FAILURES as error:
            raise SandboxUnavailableError(f"The Docker engine does not answer: {error}") from error
