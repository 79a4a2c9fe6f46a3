"""`judgeport images`."""

import click

from proxy.cli import terminal
from proxy.languages.recipes import load_recipes
from proxy.sandbox.docker import connect
from proxy.sandbox.images import Images


@click.group()
def images() -> None:
    """Build the images that tasks run in."""


@images.command()
@click.argument("names", nargs=-1, required=True, type=click.Choice(list(load_recipes())))
def build(names: tuple[str, ...]) -> None:
    """Build the named images, unless they are up to date."""
    terminal.run(_build(names))


async def _build(names: tuple[str, ...]) -> None:
    async with connect() as docker:
        store = Images(docker, load_recipes())
        for name in names:
            with terminal.progress(f"Building the {name} image") as show:
                image = await store.build(name, show)
            click.echo(f"The {name} image is ready: {image.tag}, {image.size_bytes / 1e6:,.0f} MB")
