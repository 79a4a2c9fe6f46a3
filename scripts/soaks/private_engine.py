"""A Docker engine that is the soak's alone, and so may be stopped."""

import asyncio
import secrets
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiodocker import Docker

from proxy.languages.loader import load_toolchains
from proxy.sandbox.docker import FAILURES, connect
from proxy.sandbox.images.inventory import Images
from scripts.soaks.trial import ON_DISK
from tests.support.server import eventually


class PrivateEngine:
    def __init__(self, directory: Path) -> None:
        self.url = f"unix://{directory}/docker.sock"
        self._directory = directory
        self._name = f"soak-{secrets.token_hex(4)}"
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        here = self._directory
        (here / "daemon.json").write_text("{}")
        for stale in ("pid", "exec/containerd/containerd.pid"):
            (here / stale).unlink(missing_ok=True)
        with (here / "log").open("a") as log:
            self._process = await asyncio.create_subprocess_exec(
                # On the host's network, --bridge=none would delete another engine's docker0.
                *("unshare", "--net", "dockerd", f"--config-file={here}/daemon.json", f"--host={self.url}"),
                *(f"--data-root={here}/data", f"--exec-root={here}/exec", f"--pidfile={here}/pid"),
                # Where the host runs a containerd, engines share it.
                *(f"--containerd-namespace={self._name}", f"--containerd-plugins-namespace={self._name}-plugins"),
                *("--bridge=none", "--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false"),
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C must leave it to be stopped after the server
            )
        await eventually(self._answers, 120)

    async def _answers(self) -> bool:
        if not self._process or self._process.returncode is not None:
            raise RuntimeError(f"dockerd ended: {(self._directory / 'log').read_text()[-2000:]}")
        async with Docker(url=self.url) as docker:
            try:
                return bool(await docker.version())
            except FAILURES:
                return False

    async def stop(self, number: int = signal.SIGTERM) -> None:
        if self._process and self._process.returncode is None:
            self._process.send_signal(number)
            await self._process.wait()

    async def copy_core_image(self) -> None:
        async with connect() as usual, Docker(url=self.url) as ours:
            images = Images(usual, load_toolchains().recipes)
            await images.refresh()
            core = images.installed["core"]
            async with usual.images.export_image(core.tag) as archive:
                await ours.images.import_image(archive.iter_any())
            # The server looks for the toolchain too, which is this image less one file.
            repository, _, tag = core.toolchain_tag.partition(":")
            await ours.images.tag(core.tag, repository, tag=tag)


@asynccontextmanager
async def private_engine() -> AsyncIterator[PrivateEngine]:
    with tempfile.TemporaryDirectory(prefix="judgeport-engine-", dir=ON_DISK) as directory:
        engine = PrivateEngine(Path(directory))
        try:
            await engine.start()
            yield engine
        finally:
            await engine.stop()
            # An engine mounts its data folder on itself, and only the one that did so unmounts it.
            subprocess.run(["umount", "--quiet", f"{directory}/data"], check=False)
