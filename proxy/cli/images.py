"""`judgeport images`."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

import click
from rich.console import Console
from rich.table import Column, Table

from contracts.errors import SetupError
from contracts.plan import CORE_IMAGE
from proxy.cli import options, terminal
from proxy.languages.loader import Toolchains, load_toolchains
from proxy.sandbox.docker import connect
from proxy.sandbox.images.inventory import Images
from proxy.settings import Settings

BUILDS_AT_ONCE = 2


@click.group()
def images() -> None:
    """Build, list and prune the images that tasks run in."""


def _size(store: Images, name: str) -> str:
    """Layers are shared, so an image takes only what it adds to the one it is built on."""
    parent = store.parent(name)
    below = store.installed[parent].size_bytes if parent in store.installed and parent else 0
    return f"{(store.installed[name].size_bytes - below) / 1e6:,.0f} MB" + (f" above {parent}" if below else "")


def _image_names(names: Iterable[str], toolchains: Toolchains) -> list[str]:
    known = {name: name for name in toolchains.recipes}
    known |= {key: language.image for key, language in toolchains.languages.items()}
    if unknown := [name for name in names if name.lower() not in known]:
        raise SetupError(f"No language or image is named {unknown[0]}. There are: {', '.join(sorted(known))}")
    return list(dict.fromkeys(known[name.lower()] for name in names))


@images.command()
@click.argument("names", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every image that exists for the engine's architecture.")
@options.settings_files
def build(names: tuple[str, ...], everything: bool, env_file: Path | None, config: Path | None) -> None:
    """Build images, by their own names or their languages', unless they are up to date.

    A running server takes up a new image by itself. If a build fails, the last good image stays in use.
    """
    if bool(names) == everything:
        raise click.UsageError("Give names, or --all.")
    terminal.run(_build(names, options.load_settings(env_file, config)))


async def _build(names: tuple[str, ...], settings: Settings) -> None:
    toolchains = load_toolchains(settings.server.languages_dir)
    wanted = _image_names(names, toolchains) or list(toolchains.recipes)
    turns = asyncio.Semaphore(BUILDS_AT_ONCE)
    failures: list[str] = []

    async def build_one(name: str) -> None:
        async with turns:
            if not names and not store.can_build(name):
                click.echo(f"{name}: its toolchain does not exist for {store.architecture}")
                return
            try:
                await store.build(name, lambda line: show(f"{name}: {line}"))
            except SetupError as error:
                failures.append(str(error))
            else:
                click.echo(f"The {name} image is ready: {_size(store, name)}")

    async with connect() as docker:
        store = Images(docker, toolchains.recipes)
        await store.refresh()
        with terminal.progress("Building") as show:
            await store.build(CORE_IMAGE, lambda line: show(f"{CORE_IMAGE}: {line}"))
            await asyncio.gather(*map(build_one, wanted))
    if failures:
        raise SetupError("\n\n".join(failures))


@images.command("list")
@options.settings_files
def listing(env_file: Path | None, config: Path | None) -> None:
    """Show each image, its state and size, and the languages that use it."""
    terminal.run(_list(options.load_settings(env_file, config)))


def _state(store: Images, name: str) -> str:
    if name in store.installed:
        return "ready" if store.is_current(name) else "out of date"
    return "not built" if store.can_build(name) else f"not for {store.architecture}"


async def _list(settings: Settings) -> None:
    toolchains = load_toolchains(settings.server.languages_dir)
    async with connect() as docker:
        store = Images(docker, toolchains.recipes)
        await store.refresh()
    table = Table(*(Column(title, no_wrap=True) for title in ("Image", "State", "Size")), "Languages", box=None)
    for name in sorted(toolchains.recipes):
        users = ", ".join(key for key, language in toolchains.languages.items() if language.image == name)
        table.add_row(name, _state(store, name), _size(store, name) if name in store.installed else "", users)
    Console().print(table)


@images.command()
@click.argument("names", nargs=-1)
@options.settings_files
def prune(names: tuple[str, ...], env_file: Path | None, config: Path | None) -> None:
    """Remove the versions that newer builds have replaced, of the named images or of all."""
    terminal.run(_prune(names, options.load_settings(env_file, config)))


async def _prune(names: tuple[str, ...], settings: Settings) -> None:
    toolchains = load_toolchains(settings.server.languages_dir)
    async with connect() as docker:
        wanted = _image_names(names, toolchains) or toolchains.recipes
        removed, freed_bytes = await Images(docker, toolchains.recipes).prune(wanted)
    click.echo("".join(f"Removed {tag}\n" for tag in removed) + f"Freed {freed_bytes / 1e6:,.0f} MB")
