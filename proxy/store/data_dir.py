"""The data directory, which one server owns at a time."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from contracts.errors import SetupError
from proxy.store.faults import explained


@contextmanager
def own(directory: Path, remedy: str = "Give this one its own --data-dir.") -> Iterator[str]:
    """Locks the directory and yields its id, which labels this server's containers."""
    with ExitStack() as stack:
        try:
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = stack.enter_context((directory / "id").open("a+b", buffering=0))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            file.seek(0)
            if not (owner := file.read().decode().strip()):
                owner = secrets.token_hex(8)
                file.write(f"{owner}\n".encode())
        except BlockingIOError:
            raise SetupError(f"Another server is using {directory}. {remedy}") from None
        except OSError as error:
            raise SetupError(f"Cannot use {directory} as the data directory: {explained(error)}") from error
        yield owner
