"""The Debian image that every toolchain starts from: pulled where that works, and made where not."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable

from aiodocker import Docker

from contracts.errors import SetupError
from proxy.sandbox.docker import FAILURES
from proxy.sandbox.images.pulling import pull_if_absent

SUITE = "trixie"
PUBLISHED = f"debian:{SUITE}-slim"
REPOSITORY = "judgeport-base"
TAG = f"{REPOSITORY}:{SUITE}"
PULL_SECONDS = 600
AS_PUBLISHED = (
    *(f"--dpkgopt=path-exclude=/usr/share/{folder}/*" for folder in ("doc", "info", "locale", "man")),
    "--dpkgopt=path-include=/usr/share/doc/*/copyright",
    "--dpkgopt=path-include=/usr/share/locale/locale.alias",
    '--aptopt=Apt::AutoRemove::SuggestsImportant "false"',
)
"""The slim image leaves these out, of every later package too. A recipe that works on one base then works on both."""


async def obtain(docker: Docker, architecture: str, progress: Callable[[str], None]) -> None:
    try:
        async with asyncio.timeout(PULL_SECONDS):
            await pull_if_absent(docker, PUBLISHED, progress)
            await docker.images.tag(PUBLISHED, REPOSITORY, tag=SUITE)
    except FAILURES as error:
        if not shutil.which("mmdebstrap"):
            raise SetupError(
                f"Could not pull {PUBLISHED} ({error}). Run `docker login` if the registry asks for that. "
                "Or give the engine an image of that name, by `docker load` or `docker tag`. Or install "
                "mmdebstrap, which makes the base image from Debian's packages."
            ) from error
        progress("The pull failed, so mmdebstrap will make the base image")
        await _bootstrap(docker, architecture, progress)


async def _bootstrap(docker: Docker, architecture: str, progress: Callable[[str], None]) -> None:
    """For the engine's architecture, which a remote engine need not share with this machine."""
    with tempfile.TemporaryFile() as root:
        process = await asyncio.create_subprocess_exec(
            "mmdebstrap", "--variant=apt", "--format=tar", f"--architectures={architecture}", *AS_PUBLISHED,
            SUITE, "-",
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
