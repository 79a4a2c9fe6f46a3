"""`judgeport images`."""

from pathlib import Path

import click

from proxy.cli import options, terminal
from proxy.languages.loader import load_toolchains
from proxy.sandbox.docker import connect
from proxy.sandbox.images import Images
from proxy.settings import Settings


@click.group()
def images() -> None:
    """Build the images that tasks run in."""


@images.command()
@click.argument("names", nargs=-1, required=True)
@options.env_file
def build(names: tuple[str, ...], env_file: Path | None) -> None:
    """Build the named images, unless they are up to date."""
    terminal.run(_build(names, options.load_settings(env_file)))


async def _build(names: tuple[str, ...], settings: Settings) -> None:
    async with connect() as docker:
        store = Images(docker, load_toolchains(settings.server.languages_dir).recipes)
        for name in names:
            with terminal.progress(f"Building the {name} image") as show:
                image = await store.build(name, show)
            click.echo(f"The {name} image is ready: {image.tag}, {image.size_bytes / 1e6:,.0f} MB")
