"""What a path in a workspace may be."""

from collections.abc import Collection
from pathlib import PurePosixPath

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
    seen = set()
    for path in paths:
        if path in seen:
            raise InputError(f"the path {path!r} is given twice")
        seen.add(path)
    for path in paths:
        if "/" in path and (clash := seen.intersection(map(str, PurePosixPath(path).parents))):
            raise InputError(f"the path {clash.pop()!r} is both a file and a folder")
