"""`judgeport backup` and `judgeport restore`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from contracts.errors import SetupError
from proxy.cli import options, terminal
from proxy.cli.db import store_in
from proxy.store import backups
from proxy.store.copying import Progress
from proxy.store.database import FILE_NAME


@contextmanager
def _working(title: str) -> Iterator[Progress]:
    try:
        with terminal.progress(title) as show:
            yield show
    except SetupError as error:
        raise click.ClickException(str(error)) from error


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@options.data_dir
@options.settings_files
def backup(file: Path, force: bool, data_dir: Path, env_file: Path | None, config: Path | None) -> None:
    """Write all that the store has to FILE. The server may be running."""
    url = options.load_settings(env_file, config).server.database_url
    if file.resolve().parent == data_dir.resolve() and file.resolve().name.partition("-")[0] in (FILE_NAME, "id"):
        raise click.ClickException(f"{file} is one of the store's own files. Name another.")
    if file.exists() and not (force and file.is_file()):
        raise click.ClickException(f"{file} exists. Name another file, or pass --force to replace a plain one.")
    with _working("Backing up") as show:
        backups.back_up(url or store_in(data_dir), file.resolve(), show)
    click.echo(f"Wrote {file}")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace a store that has data.")
@options.data_dir
@options.settings_files
def restore(file: Path, force: bool, data_dir: Path, env_file: Path | None, config: Path | None) -> None:
    """Make the store what it was when the backup FILE was taken. No server or worker may be running."""
    url = options.load_settings(env_file, config).server.database_url
    with _working("Restoring") as show:
        backups.restore(url or data_dir / FILE_NAME, file, force, show)
    click.echo(f"Restored {file} to {'the database at DATABASE_URL' if url else data_dir}")
