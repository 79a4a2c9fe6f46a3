"""Options that several commands take, and the settings that they lead to."""

import difflib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import click

from contracts.errors import SetupError
from proxy import settings
from proxy.settings import Settings
from proxy.settings.classes import DEFAULT_CLASS, Classes, Config, load_classes, read_config

OF_LIBRARIES = ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "DOCKER_CONFIG", "PGPASSWORD")
"""What Docker's and PostgreSQL's clients read from the environment. An env file may give them too."""
Command = TypeVar("Command", bound=Callable[..., object])
FILE = click.Path(dir_okay=False, path_type=Path)

data_dir = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "judgeport",
    envvar="DATA_DIR",
    help="Where submissions and uploads are kept, without a DATABASE_URL.  [default: ~/.local/share/judgeport]",
)


def settings_files(command: Command) -> Command:
    env_file = click.option("--env-file", type=FILE, help="A file of NAME=value settings. The environment wins.")
    config = click.option("--config", type=FILE, help="A TOML file of settings and limit classes.")
    return env_file(config(command))


def _describe(name: str) -> str:
    nearest = difflib.get_close_matches(name, settings.NAMES, n=1, cutoff=0.85)
    return f"{name} (did you mean {nearest[0]}?)" if nearest else name


def load_limit_classes(
    env_file: Path | None, config: Path | None, flags: Mapping[str, object] | None = None
) -> Classes:
    try:
        from_file = settings.read_env_file(env_file) if env_file else {}
        given = {name: str(value) for name, value in (flags or {}).items() if value is not None}
        classes = load_classes(read_config(config) if config else Config({}, {}), from_file, os.environ, given)
    except SetupError as error:
        raise click.ClickException(str(error)) from error
    os.environ.update({name: from_file[name] for name in OF_LIBRARIES if from_file.get(name) and not os.getenv(name)})
    if ignored := [name for name, value in from_file.items() if value and name not in {*settings.NAMES, *OF_LIBRARIES}]:
        click.echo(f"Ignoring settings that judgeport has no use for: {', '.join(map(_describe, ignored))}", err=True)
    return classes


def load_settings(env_file: Path | None, config: Path | None, flags: Mapping[str, object] | None = None) -> Settings:
    return load_limit_classes(env_file, config, flags)[DEFAULT_CLASS]
