"""What a path in a workspace may be."""

from collections.abc import Collection
from itertools import pairwise

from contracts.errors import InputError

MAX_PATH_BYTES = 1024
MAX_NAME_BYTES = 255
MAX_DEPTH = 64


def workspace_path(path: str) -> str:
    """The path in its plain form. Raises InputError, with the reason, if it could leave the workspace."""
    if len(path.encode()) > MAX_PATH_BYTES:
        raise InputError(f"the path {path[:40]!r}... is longer than {MAX_PATH_BYTES} bytes")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    faults = {
        "is absolute": path.startswith("/"),
        "is empty, or names a folder": not parts or path.endswith("/"),
        "has '..' in it": ".." in parts,
        "has a NUL in it": "\0" in path,
        f"is more than {MAX_DEPTH} folders deep": len(parts) > MAX_DEPTH,
        f"has a name longer than {MAX_NAME_BYTES} bytes": any(len(p.encode()) > MAX_NAME_BYTES for p in parts),
    }
    for fault, found in faults.items():
        if found:
            raise InputError(f"the path {path!r} {fault}")
    return "/".join(parts)


def check_distinct(paths: Collection[str]) -> None:
    """Raises InputError unless files can exist at all of these plain paths at once."""
    # Sorted with a slash at the end, a folder comes straight before the first path in it.
    for first, second in pairwise(sorted(f"{path}/" for path in paths)):
        if second.startswith(first):
            fault = "is given twice" if first == second else "is both a file and a folder"
            raise InputError(f"the path {first[:-1]!r} {fault}")
