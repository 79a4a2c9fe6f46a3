"""One layer on top of an image, made by running a script in a container and committing it.

Unlike a Dockerfile, this needs neither BuildKit nor the deprecated classic builder, and what the
script borrows from the host (its CA bundle and proxy settings) is in no layer of the result.
"""

import io
import os
import shlex
import ssl
import tarfile
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from aiodocker import Docker
from aiodocker.containers import DockerContainer

from contracts.errors import SetupError

Progress = Callable[[str], None]

BORROWED = "/run/judgeport-build"
PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
CA_VARIABLES = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT")


async def put(container: DockerContainer, files: Mapping[str, bytes | None], mode: int = 0o644) -> None:
    """Writes files by absolute path; None stands for a directory."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for path, content in files.items():
            entry = tarfile.TarInfo(path.lstrip("/"))
            if content is None:
                entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            else:
                entry.size, entry.mode = len(content), mode
            tar.addfile(entry, io.BytesIO(content or b""))
    await container.put_archive("/", buffer.getvalue())  # type: ignore[no-untyped-call]


async def get(container: DockerContainer, path: str) -> bytes:
    file = (await container.get_archive(path)).extractfile(Path(path).name)
    assert file
    return file.read()


@asynccontextmanager
async def workshop(docker: Docker, image: str) -> AsyncIterator[DockerContainer]:
    """A container of the image that has not been started. It is on the host's network, as the
    private engine has no other."""
    container = await docker.containers.create(
        {
            "Image": image,
            "User": "0",
            "Entrypoint": ["/bin/sh"],
            "Cmd": ["-c", f"bash -euo pipefail {BORROWED}/script && rm -rf {BORROWED} /tmp/* /tmp/.[!.]*"],
            "Healthcheck": {"Test": ["NONE"]},
            "HostConfig": {"NetworkMode": "host", "LogConfig": {"Type": "none"}},
        }
    )
    try:
        yield container
    finally:
        await container.delete(force=True, v=True)


async def run(container: DockerContainer, script: str, progress: Progress) -> None:
    variables = {name: os.environ[name] for name in PROXY_VARIABLES if name in os.environ}
    contents = {}
    if bundle := ssl.get_default_verify_paths().cafile:
        contents[f"{BORROWED}/ca.pem"] = Path(bundle).read_bytes()
        variables |= dict.fromkeys(CA_VARIABLES, f"{BORROWED}/ca.pem")
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    contents[f"{BORROWED}/script"] = (exports + script).encode()
    await put(container, contents)

    tail: deque[str] = deque(maxlen=25)
    async with container.attach(stdout=True, stderr=True) as stream:
        await container.start()
        while message := await stream.read_out():
            for line in filter(str.strip, message.data.decode(errors="replace").splitlines()):
                tail.append(line)
                progress(line)
    if status := (await container.wait())["StatusCode"]:
        raise SetupError(f"its script ended with status {status}:\n" + "\n".join(tail))


async def commit(container: DockerContainer, tag: str, labels: Mapping[str, str]) -> None:
    repository, _, version = tag.rpartition(":")
    await container.commit(repository=repository, tag=version, config={"Labels": labels}, pause=False)
