"""What a path in a workspace may be."""

from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from contracts.errors import InputError

MAX_PATH_BYTES = 1024
MAX_NAME_BYTES = 255
MAX_DEPTH = 64
MAX_ENTRIES = 20_000
"""The files and folders that a workspace holds."""
BESIDE_A_PROGRAM = 10
"""Those of them that are kept for a source, its harness and what they compile to."""
MAX_PROGRAM_ENTRIES = MAX_ENTRIES - BESIDE_A_PROGRAM


def workspace_path(path: str) -> str:
    """The path in its plain form. Raises InputError, with the reason, if it could leave the workspace."""
    if len(path.encode()) > MAX_PATH_BYTES:
        raise InputError(f"the path {path[:40]!r}... is longer than {MAX_PATH_BYTES} bytes")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith("/"):
        fault = "is absolute"
    elif not parts or path.endswith("/"):
        fault = "is empty, or names a folder"
    elif ".." in parts:
        fault = "has '..' in it"
    elif "\0" in path:
        fault = "has a NUL in it"
    elif len(parts) > MAX_DEPTH:
        fault = f"is more than {MAX_DEPTH} folders deep"
    elif max(map(len, path.encode().split(b"/"))) > MAX_NAME_BYTES:
        fault = f"has a name longer than {MAX_NAME_BYTES} bytes"
    else:
        return "/".join(parts)
    raise InputError(f"the path {path!r} {fault}")


def check_count(paths: Iterable[str], most: int = MAX_ENTRIES) -> None:
    """Raises InputError if these plain paths make more files and folders than a workspace holds."""
    entries: set[str] = set()
    for path in paths:
        while path and path not in entries:
            entries.add(path)
            path = path.rpartition("/")[0]
        if len(entries) > most:
            raise InputError(f"has more than {most} files and folders, which is all that a workspace has room for")


def check_distinct(paths: Collection[str], most: int = MAX_PROGRAM_ENTRIES) -> None:
    """Raises InputError unless files can exist at all of these plain paths at once."""
    check_count(paths, most)
    # Sorted with a slash at the end, a folder comes straight before the first path in it.
    for first, second in pairwise(sorted(f"{path}/" for path in paths)):
        if second.startswith(first):
            fault = "is given twice" if first == second else "is both a file and a folder"
            raise InputError(f"the path {first[:-1]!r} {fault}")


class SharedFolder(NamedTuple):
    """One of the operator's, which tasks can read."""

    source: str
    """On the engine's machine."""
    target: str
    """In the sandbox."""
