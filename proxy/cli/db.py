"""`judgeport db`."""

from pathlib import Path

import click

from contracts.errors import SetupError, StoreUnavailableError
from contracts.plan import CORE_IMAGE
from proxy.cli import options, terminal
from proxy.languages.loader import load_toolchains
from proxy.settings import Settings
from proxy.store import copying, data_dir
from proxy.store.database import FILE_NAME, Database


@click.group()
def db() -> None:
    """Look after the store."""


@db.command()
@click.argument("url", required=False)
@options.data_dir
@options.settings_files
def copy(url: str | None, data_dir: Path, env_file: Path | None, config: Path | None) -> None:
    """Copy the SQLite store of a stopped server into PostgreSQL, at URL or else DATABASE_URL.

    The SQLite store stays as it is. Unfinished submissions join the queue, and running this again is harmless.
    """
    settings = options.load_settings(env_file, config, {"DATABASE_URL": url})
    if not settings.server.database_url:
        raise click.UsageError("Give a postgresql:// URL, or set DATABASE_URL.")
    terminal.run(_copy(data_dir, settings))


async def _copy(directory: Path, settings: Settings) -> None:
    if not (directory / FILE_NAME).is_file():
        raise SetupError(f"There is no store in {directory}. Name the server's directory with --data-dir.")
    languages = load_toolchains(settings.server.languages_dir).languages.values()
    images = {(False, number): language.image for language in languages for number in language.ids}
    images |= {(True, number): language.image for language in languages for number in language.extra_ids}

    with data_dir.own(directory), terminal.progress("Copying") as show:
        async with Database(directory / FILE_NAME) as source, Database(settings.server.database_url) as target:
            with source.connect() as reading:
                try:
                    added = await target.write(
                        lambda writing: copying.copy(reading, writing, lambda *key: images.get(key, CORE_IMAGE), show)
                    )
                except StoreUnavailableError as error:
                    raise SetupError(f"Nothing was copied. {error}") from error
    click.echo(f"Copied {added['submissions']:,} submissions and {added['files']:,} files")
