"""Sandboxes for SANDBOX_MODE=container, in which nothing is kept warm."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from contracts.errors import SandboxUnavailableError
from contracts.plan import CORE_IMAGE
from proxy.sandbox.contained.sandbox import ContainedSandbox, Site
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.pool import Meeting, Pool

TRUST_SECONDS = 60
"""For how long a plan that ran spares the check from starting containers of its own."""


class ContainedPool(Pool):
    _trusted_until = 0.0

    @asynccontextmanager
    async def meeting(self, image: str) -> AsyncIterator[Meeting]:
        @asynccontextmanager
        async def guest() -> AsyncIterator[ContainedSandbox]:
            async with self.sandbox(image) as sandbox:
                sandbox.join(host)
                yield sandbox

        async with self.sandbox(image, hosts_meeting=True) as host:
            yield Meeting(host, guest)

    @asynccontextmanager
    async def sandbox(
        self, image: str, network: str | None = None, hosts_meeting: bool = False
    ) -> AsyncIterator[ContainedSandbox]:
        site = Site(self._docker, self._start, self.housing, self.workspace_bytes, self.data)
        sandbox = ContainedSandbox(site, await self._tag(image), network, hosts_meeting)
        try:
            await sandbox.open()
            yield sandbox
            self._trusted_until = time.monotonic() + TRUST_SECONDS
        except Exception:
            self._trusted_until = 0
            raise
        finally:
            await sandbox.close()

    async def _try_a_plan(self) -> None:
        if time.monotonic() >= self._trusted_until:
            try:
                return await super()._try_a_plan()
            except SandboxUnavailableError:
                self._trusted_until = 0
                raise
        try:
            async with asyncio.timeout(CONTROL_SECONDS):
                await self._docker.images.inspect(await self._tag(CORE_IMAGE))
        except FAILURES as error:
            raise SandboxUnavailableError(f"The Docker engine does not answer: {error}") from error
