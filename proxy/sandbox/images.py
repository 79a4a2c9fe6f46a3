"""Sandbox images: a toolchain, with the runner as a last thin layer.

Both are tagged with the hash of what makes them, so each is rebuilt exactly when that changes:

    judgeport-toolchain-NAME:RECIPE
    judgeport-NAME:RECIPE-RUNNER
"""

import asyncio
import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec
from aiodocker import Docker

from contracts.errors import SetupError
from contracts.images import Recipe
from contracts.plan import CORE_IMAGE
from proxy.sandbox import base_image, builder
from proxy.sandbox.builder import Progress
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.recipe_script import script_of

RUNNER = "/judgeport-runner"
RUNNER_SOURCES = {
    f"/tmp/{path.name}": path.read_bytes() for path in sorted(Path(__file__).parent.glob("runner/*.[ch]"))
}
RUNNER_SCRIPT = (
    "gcc -std=gnu17 -O2 -Wall -Wextra -Wshadow -Wformat=2 -Werror -D_FORTIFY_SOURCE=2 "
    f"-fstack-protector-strong -static -s -o {RUNNER} /tmp/*.c -lseccomp"
)
MOUNT_POINTS = ("/box", "/faber")


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:12]


RUNNER_VERSION = _digest(RUNNER_SCRIPT, RUNNER_SOURCES, MOUNT_POINTS)


class Image(msgspec.Struct, frozen=True):
    """A toolchain that the engine has."""

    name: str
    version: str
    size_bytes: int

    @property
    def toolchain_tag(self) -> str:
        return f"judgeport-toolchain-{self.name}:{self.version}"

    @property
    def tag(self) -> str:
        return f"judgeport-{self.name}:{self.version}-{RUNNER_VERSION}"


class Images:
    """The recipes, and what the engine has of them as of the last `refresh`."""

    def __init__(self, docker: Docker, recipes: Mapping[str, Recipe]) -> None:
        self._docker = docker
        self._recipes = recipes
        self._versions = {name: self._version(name) for name in recipes}
        self._sizes: dict[str, int] = {}
        self.installed: dict[str, Image] = {}

    def _version(self, name: str) -> str:
        recipe = self._recipes[name]
        return _digest(base_image.TAG, script_of(recipe), recipe.files)

    async def refresh(self) -> None:
        async with asyncio.timeout(CONTROL_SECONDS):
            listed = await self._docker.images.list(filters={"reference": ["judgeport-*"]})
        listed.sort(key=lambda image: image["Created"])
        self._sizes = {tag: image["Size"] for image in listed for tag in image["RepoTags"] or ()}
        installed: dict[str, Image] = {}
        for tag, size_bytes in self._sizes.items():
            repository, _, version = tag.partition(":")
            name = repository.removeprefix("judgeport-toolchain-")
            # The recipe's own image if it has been built, and until then the last good one.
            if name != repository and name in self._recipes and not self._is_current(installed.get(name)):
                installed[name] = Image(name, version, size_bytes)
        self.installed = installed

    def _is_current(self, image: Image | None) -> bool:
        return image is not None and image.version == self._versions[image.name]

    def is_current(self, name: str) -> bool:
        return self._is_current(self.installed.get(name))

    async def build(self, name: str, progress: Progress) -> Image:
        """Builds what is missing of the image; nothing, if its recipe and the runner are unchanged."""
        try:
            await self.refresh()
            if not self.is_current(name):
                await self._build_toolchain(name, progress)
                await self.refresh()
            await self.add_runner(self.installed[name], progress)
        except (SetupError, *FAILURES) as error:
            raise SetupError(f"Could not build the {name} image: {error}") from error
        return self.installed[name]

    async def _build_toolchain(self, name: str, progress: Progress) -> None:
        if base_image.TAG not in self._sizes:
            await base_image.obtain(self._docker, progress)
        recipe = self._recipes[name]
        files = {path: text.encode() for path, text in recipe.files.items()}
        async with builder.workshop(self._docker, base_image.TAG) as container:
            await builder.run(container, script_of(recipe), files, progress)
            progress("Saving the image")
            await builder.commit(container, Image(name, self._versions[name], 0).toolchain_tag)

    def has_runner(self, image: Image) -> bool:
        return image.tag in self._sizes

    async def add_runner(self, image: Image, progress: Progress) -> None:
        if self.has_runner(image):
            return
        progress("Adding the runner")
        layer = dict.fromkeys(MOUNT_POINTS) | {RUNNER: await self._runner(image, progress)}
        async with builder.workshop(self._docker, image.toolchain_tag) as container:
            await container.put_archive("/", builder.archive(layer, 0o700))  # type: ignore[no-untyped-call]
            await builder.commit(container, image.tag)
        await self.refresh()

    async def _runner(self, image: Image, progress: Progress) -> bytes:
        """The runner is compiled for the core image, and copied from there to the others."""
        core = self.installed[CORE_IMAGE]
        if image != core:
            await self.add_runner(core, progress)
        async with builder.workshop(self._docker, core.toolchain_tag if image == core else core.tag) as container:
            if image == core:
                await builder.run(container, RUNNER_SCRIPT, RUNNER_SOURCES, progress)
            binary = (await container.get_archive(RUNNER)).extractfile(RUNNER.lstrip("/"))
        assert binary
        return binary.read()
