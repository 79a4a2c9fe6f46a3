"""Sandbox images: a toolchain, with the runner as a last thin layer.

Both are tagged with the hash of what makes them, so each is rebuilt exactly when that changes:

    judgeport-toolchain-NAME:RECIPE
    judgeport-NAME:RECIPE-RUNNER
"""

import asyncio
import hashlib
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from aiodocker import Docker, DockerError

from contracts.errors import SetupError
from contracts.images import Recipe
from contracts.plan import CORE_IMAGE
from proxy.sandbox.docker import CONTROL_SECONDS, FAILURES
from proxy.sandbox.images import base_image, builder
from proxy.sandbox.images.builder import Progress
from proxy.sandbox.images.pulling import pull_if_absent
from proxy.sandbox.images.recipe_script import VERSIONS_FILE, script_of

RUNNER = "/judgeport-runner"
RUNNER_SOURCES = {
    f"/tmp/{path.name}": path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("runner/*.[ch]"))
}
RUNNER_SCRIPT = (
    "gcc -std=gnu17 -O2 -Wall -Wextra -Wshadow -Wformat=2 -Werror -D_FORTIFY_SOURCE=2 "
    f"-fstack-protector-strong -static -s -o {RUNNER} /tmp/*.c -lseccomp"
)
MOUNT_POINTS = ("/box", "/faber")
VERSION_LABEL = "judgeport.version."


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:12]


RUNNER_HASH = _digest(RUNNER_SCRIPT, RUNNER_SOURCES, MOUNT_POINTS)


class Image(msgspec.Struct, frozen=True):
    """A toolchain that the engine has."""

    name: str
    recipe_hash: str
    size_bytes: int = 0
    versions: dict[str, str] = {}

    @property
    def toolchain_tag(self) -> str:
        return f"judgeport-toolchain-{self.name}:{self.recipe_hash}"

    @property
    def tag(self) -> str:
        return f"judgeport-{self.name}:{self.recipe_hash}-{RUNNER_HASH}"


class Images:
    """The recipes, and what the engine has of them as of the last `refresh`."""

    def __init__(self, docker: Docker, recipes: Mapping[str, Recipe]) -> None:
        self._docker = docker
        self._recipes = recipes
        self._hashes = {name: self._hash(name) for name in recipes}
        self._tags: list[str] = []
        self._building = {name: asyncio.Lock() for name in recipes}
        self.architecture = ""
        self.installed: dict[str, Image] = {}

    def parent(self, name: str) -> str | None:
        recipe = self._recipes[name]
        return None if name == CORE_IMAGE or recipe.docker_image else recipe.base or CORE_IMAGE

    def _hash(self, name: str) -> str:
        recipe, parent = self._recipes[name], self.parent(name)
        start = self._hash(parent) if parent else recipe.docker_image or base_image.TAG
        return _digest(start, script_of(recipe), recipe.files)

    async def refresh(self) -> None:
        async with asyncio.timeout(CONTROL_SECONDS):
            self.architecture = self.architecture or (await self._docker.version())["Arch"]
            listed = await self._docker.images.list(filters={"reference": ["judgeport-*"]})
        tagged = {tag: image for image in sorted(listed, key=lambda i: i["Created"]) for tag in image["RepoTags"] or ()}
        installed: dict[str, Image] = {}
        for tag, image in tagged.items():
            repository, _, recipe_hash = tag.partition(":")
            name = repository.removeprefix("judgeport-toolchain-")
            # The recipe's own image if it has been built, and until then the last good one.
            if name != repository and name in self._recipes and not self._is_current(installed.get(name)):
                labels = (image["Labels"] or {}).items()
                versions = {key.removeprefix(VERSION_LABEL): value for key, value in labels if VERSION_LABEL in key}
                installed[name] = Image(name, recipe_hash, image["Size"], versions)
        self._tags, self.installed = list(tagged), installed

    async def follow(self) -> None:
        """Refreshes at each change to the engine's images, until the engine goes away. A listing is too
        costly for the engine to be polled, and it carries the tasks' streams as well."""
        of_images = {"filters": msgspec.json.encode({"type": ["image"]}).decode()}
        async with self._docker._query("events", params=of_images) as events:
            with closing(events):
                await self.refresh()
                async for _ in events.content.iter_any():
                    await self.refresh()

    def _is_current(self, image: Image | None) -> bool:
        return image is not None and image.recipe_hash == self._hashes[image.name]

    def is_current(self, name: str) -> bool:
        return self._is_current(self.installed.get(name))

    def can_build(self, name: str) -> bool:
        parent = self.parent(name)
        return self.architecture in self._recipes[name].architectures and (not parent or self.can_build(parent))

    async def build(self, name: str, progress: Progress) -> Image:
        """Builds what is missing of the image; nothing, if its recipe and the runner are unchanged."""
        try:
            await self.refresh()
            if not self.can_build(name):
                raise SetupError(f"its toolchain does not exist for {self.architecture}")
            await self._build_toolchain(CORE_IMAGE, progress)  # every image gets its runner from there
            await self._build_toolchain(name, progress)
            await self.add_runner(self.installed[name], progress)
        except (SetupError, *FAILURES) as error:
            raise SetupError(f"Could not build the {name} image: {error}") from error
        return self.installed[name]

    async def _starting_point(self, name: str, progress: Progress) -> str:
        if parent := self.parent(name):
            await self._build_toolchain(parent, progress)
            return self.installed[parent].toolchain_tag
        if given := self._recipes[name].docker_image:
            await pull_if_absent(self._docker, given, progress)
            return given
        if base_image.TAG not in self._tags:
            await base_image.obtain(self._docker, self.architecture, progress)
        return base_image.TAG

    async def _build_toolchain(self, name: str, progress: Progress) -> None:
        async with self._building[name]:
            if not self.is_current(name):
                await self._run_recipe(name, progress)

    async def _run_recipe(self, name: str, progress: Progress) -> None:
        recipe = self._recipes[name]
        async with builder.workshop(self._docker, await self._starting_point(name, progress)) as container:
            await builder.put(container, {path: text.encode() for path, text in recipe.files.items()})
            if script := script_of(recipe):
                await builder.run(container, script, progress)
            versions = (await builder.get(container, VERSIONS_FILE)).decode().split() if recipe.versions else []
            labels = dict((VERSION_LABEL + line).split("=") for line in versions)
            progress("Saving the image")
            await builder.commit(container, Image(name, self._hashes[name]).toolchain_tag, labels)
        await self.refresh()

    async def prune(self, names: Collection[str]) -> tuple[list[str], int]:
        """Removes what newer builds of these recipes have replaced. Returns the tags, and the bytes freed."""
        await self.refresh()
        images = [image for name, image in self.installed.items() if name in names]
        kept = {tag for image in images for tag in (image.tag, image.toolchain_tag)}
        ours = {tag.partition(":")[0] for tag in kept}
        before, removed = await self._layers_bytes(), []
        for tag in reversed(self._tags):
            if tag not in kept and tag.partition(":")[0] in ours:
                with suppress(DockerError):  # a running server still uses it
                    await self._docker.images.delete(tag)
                    removed.append(tag)
        # The engine counts all its layers, and another build may be adding some.
        return removed, max(0, before - await self._layers_bytes()) if removed else 0

    async def _layers_bytes(self) -> int:
        """An engine that no longer speaks API 1.51 has it under another name."""
        usage = await self._docker._query_json("system/df")
        return int(usage.get("LayersSize") or usage.get("ImageUsage", {}).get("TotalSize", 0))

    def has_runner(self, image: Image) -> bool:
        return image.tag in self._tags

    async def add_runner(self, image: Image, progress: Progress) -> None:
        if self.has_runner(image):
            return
        progress("Adding the runner")
        layer = dict.fromkeys(MOUNT_POINTS) | {RUNNER: await self._runner(image, progress)}
        async with builder.workshop(self._docker, image.toolchain_tag) as container:
            await builder.put(container, layer, mode=0o700)
            await builder.commit(container, image.tag, {})
        await self.refresh()

    async def _runner(self, image: Image, progress: Progress) -> bytes:
        """The runner is compiled for the core image, and copied from there to the others."""
        core = self.installed[CORE_IMAGE]
        if image.name != CORE_IMAGE:
            await self.add_runner(core, progress)
            async with builder.workshop(self._docker, core.tag) as container:
                return await builder.get(container, RUNNER)
        async with builder.workshop(self._docker, core.toolchain_tag) as container:
            await builder.put(container, RUNNER_SOURCES)
            await builder.run(container, RUNNER_SCRIPT, progress)
            return await builder.get(container, RUNNER)
