"""Options that several commands take, and the settings that they lead to."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path

import click

from contracts.errors import SetupError
from proxy import settings
from proxy.settings import Settings

env_file = click.option(
    "--env-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file of NAME=value settings. The environment wins over it.",
)


def default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "judgeport"


def _describe(name: str) -> str:
    nearest = difflib.get_close_matches(name, settings.NAMES, n=1, cutoff=0.85)
    return f"{name} (did you mean {nearest[0]}?)" if nearest else name


def load_settings(path: Path | None, flags: Mapping[str, object] | None = None) -> Settings:
    try:
        from_file = settings.read_env_file(path) if path else {}
        given = {name: str(value) for name, value in (flags or {}).items() if value is not None}
        loaded = settings.load(from_file, os.environ, given)
    except SetupError as error:
        raise click.ClickException(str(error)) from error
    if ignored := [name for name, value in from_file.items() if value and name not in settings.NAMES]:
        click.echo(f"Ignoring settings that judgeport has no use for: {', '.join(map(_describe, ignored))}", err=True)
    return loaded
