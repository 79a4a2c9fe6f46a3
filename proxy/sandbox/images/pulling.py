"""Getting an image from a registry, as `docker pull` would."""

import asyncio
from collections.abc import Callable
from typing import Any

from aiodocker import Docker, DockerError


def _credentials(image: str, progress: Callable[[str], None]) -> tuple[str, dict[str, Any] | None]:
    """The image's name with its registry, and what `docker login` kept for that."""
    from docker import auth, credentials, errors  # here, to spare every server the memory

    try:
        registry, name = auth.resolve_repository_name(image)
        return f"{registry}/{name}", auth.load_config().resolve_authconfig(registry)
    except (errors.DockerException, credentials.StoreError) as error:
        progress(f"Pulling without a login, as Docker's credentials cannot be read: {error}")
        return image, None


async def pull_if_absent(docker: Docker, image: str, progress: Callable[[str], None]) -> None:
    try:
        await docker.images.inspect(image)
    except DockerError:
        progress(f"Pulling {image}")
        name, login = await asyncio.to_thread(_credentials, image, progress)
        await docker.images.pull(name, auth=login)
