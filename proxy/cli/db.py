"""`judgeport db`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from contracts.errors import SetupError
from proxy.cli import options, terminal
from proxy.settings import Settings
from proxy.settings.classes import CLASS_NAME, DEFAULT_CLASS
from proxy.store import blobs, classes, copying, data_dir, schema
from proxy.store.database import FILE_NAME, Database, Work


@click.group()
def db() -> None:
    """Look after the store."""


@db.command()
@click.argument("url", required=False)
@options.data_dir
@options.settings_files
def copy(url: str | None, data_dir: Path, env_file: Path | None, config: Path | None) -> None:
    """Copy the SQLite store of a stopped server into PostgreSQL, at URL or else DATABASE_URL.

    The SQLite store keeps its data. Unfinished submissions join the queue, and running this again is harmless.
    """
    settings = options.load_settings(env_file, config, {"DATABASE_URL": url})
    if not settings.server.database_url:
        raise click.UsageError("Give a postgresql:// URL, or set DATABASE_URL.")
    terminal.run(_copy(data_dir, settings))


def store_in(directory: Path) -> Path:
    if not (directory / FILE_NAME).is_file():
        raise SetupError(f"There is no store in {directory}. Name the server's directory with --data-dir.")
    return directory / FILE_NAME


async def _copy(directory: Path, settings: Settings) -> None:
    store = store_in(directory)
    with data_dir.own(directory, "Stop it first."), terminal.progress("Copying") as show:
        async with Database(store) as source, Database(settings.server.database_url) as target:
            with source.connect() as reading:
                added = await target.write(lambda writing: copying.merge(reading, writing, show))
        (directory / copying.COPIED_NAME).touch()
    click.echo(f"Copied {added[schema.jobs.name]:,} submissions and {added[schema.files.name]:,} files")


@db.command("rename-class")
@click.argument("old")
@click.argument("new")
@options.data_dir
@options.settings_files
def rename_class(old: str, new: str, data_dir: Path, env_file: Path | None, config: Path | None) -> None:
    """Give the submissions, queued work, problems and uploads of the limit class OLD to NEW, beside any that it has.

    No running process may have OLD. The class at the root is named default.
    """
    if not CLASS_NAME.fullmatch(new) or new == old:
        raise click.UsageError("NEW is up to 24 letters, digits, - and _, and is not OLD.")
    changed = terminal.run(
        _change(old, partial(classes.rename, old=old, new=new), data_dir, options.load_settings(env_file, config))
    )
    click.echo(f"Moved {changed.submissions:,} submissions and {changed.files:,} files from {old} to {new}")


@db.command("drop-class")
@click.argument("name")
@options.data_dir
@options.settings_files
def drop_class(name: str, data_dir: Path, env_file: Path | None, config: Path | None) -> None:
    """Delete for good the submissions, queued work, problems and uploads of a limit class that has been removed."""
    defined = options.load_limit_classes(env_file, config)
    if name in defined:
        raise click.ClickException(f"The settings still have the class {name}. Only a removed class can be dropped.")
    changed = terminal.run(_change(name, partial(classes.drop, name=name), data_dir, defined[DEFAULT_CLASS]))
    click.echo(f"Deleted {changed.submissions:,} submissions and {changed.files:,} files of {name}")


async def _change(name: str, change: Work[classes.Changed], directory: Path, settings: Settings) -> classes.Changed:
    url = settings.server.database_url
    place = url or store_in(directory)
    with nullcontext() if url else data_dir.own(directory, "Stop it first."):
        async with Database(place) as database:
            if name not in (stored := await classes.stored(database, besides=())):
                raise SetupError(f"The store has nothing of {name}. Its classes: {', '.join(sorted(stored)) or 'none'}")
            if await classes.served(database, [name]):
                raise SetupError(f"A running server or worker has the class {name}. Stop it first.")
            changed = await database.free(change)
            await blobs.free(database)
            return changed
