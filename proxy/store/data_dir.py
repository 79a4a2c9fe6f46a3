"""The data directory, which one server owns at a time."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from contracts.errors import SetupError


@contextmanager
def own(directory: Path) -> Iterator[str]:
    """Locks the directory and yields its id, which labels this server's containers."""
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = (directory / "id").open("a+")
    except OSError as error:
        raise SetupError(f"Cannot use {directory} as the data directory: {error.strerror}") from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(f"Another server is using {directory}. Give this one its own --data-dir.") from None
        file.seek(0)
        if not (owner := file.read().strip()):
            print(owner := secrets.token_hex(8), file=file, flush=True)
        yield owner
