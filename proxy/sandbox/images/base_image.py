"""The Debian image that every toolchain starts from: pulled where that works, and made where not."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable

from aiodocker import Docker

from contracts.errors import SetupError
from proxy.sandbox.docker import FAILURES

SUITE = "trixie"
PUBLISHED = f"debian:{SUITE}-slim"
REPOSITORY = "judgeport-base"
TAG = f"{REPOSITORY}:{SUITE}"
PULL_SECONDS = 600


async def obtain(docker: Docker, architecture: str, progress: Callable[[str], None]) -> None:
    progress(f"Pulling {PUBLISHED}")
    try:
        async with asyncio.timeout(PULL_SECONDS):
            await docker.images.pull(PUBLISHED)
            await docker.images.tag(PUBLISHED, REPOSITORY, tag=SUITE)
    except FAILURES as error:
        if not shutil.which("mmdebstrap"):
            raise SetupError(
                f"Could not pull {PUBLISHED} ({error}). Give the engine access to a registry, or install "
                "mmdebstrap, which makes the base image from Debian's packages."
            ) from error
        progress("The pull failed, so mmdebstrap will make the base image")
        await _bootstrap(docker, architecture, progress)


async def _bootstrap(docker: Docker, architecture: str, progress: Callable[[str], None]) -> None:
    """For the engine's architecture, which a remote engine need not share with this machine."""
    with tempfile.TemporaryFile() as root:
        process = await asyncio.create_subprocess_exec(
            "mmdebstrap", "--variant=apt", "--format=tar", f"--architectures={architecture}", SUITE, "-",
            stdin=asyncio.subprocess.DEVNULL, stdout=root, stderr=asyncio.subprocess.PIPE,
        )  # fmt: skip
        assert process.stderr
        last = ""
        async for line in process.stderr:
            progress(last := line.decode(errors="replace").rstrip())
        if await process.wait():
            raise SetupError(f"mmdebstrap could not make the base image: {last}")
        root.seek(0)
        # aiodocker's import_image is `docker load`; it has no method for `docker import`.
        async with docker._query(
            "images/create",
            "POST",
            params={"fromSrc": "-", "repo": REPOSITORY, "tag": SUITE},
            data=root,
            headers={"Content-Type": "application/x-tar"},
        ) as reply:
            await reply.read()
