"""An author's folder as a zip. Its links are followed, and whatever several paths lead to is stored once."""

import posixpath
import stat
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from contracts.errors import InputError
from contracts.plan import MIB
from contracts.problems import MAX_PACKAGE_BYTES

LEFT_OUT = {".git", ".hg", ".svn", ".venv", ".idea", ".vscode", ".DS_Store", "__MACOSX", "__pycache__"}
NOWHERE = "/nowhere"
"""The server takes such a link for a missing file, and refuses the package if it needs that file."""


class Member(NamedTuple):
    name: str
    path: Path
    size: int = 0
    target: str | None = None
    """Of a link."""


class _Walk:
    """Links wait until all that needs none has its name, so that a file is stored under its own."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._names: dict[tuple[int, int], str] = {}
        self._inner_folders: dict[str, list[str]] = {}
        self._waiting: deque[tuple[Path, str]] = deque()

    def members(self, top: Path, name: str) -> Iterator[Member]:
        self._waiting.append((top, name))
        while self._waiting:
            yield from self._visit(*self._waiting.popleft())

    def _leads_to(self, start: str, goal: str) -> bool:
        seen, waiting = {start}, [start]
        while waiting and goal not in seen:
            found = set(self._inner_folders[waiting.pop()]) - seen
            seen |= found
            waiting += found
        return goal in seen

    def _visit(self, path: Path, name: str) -> Iterator[Member]:
        folder, _, _ = name.rpartition("/")
        if not path.exists():
            self._warn(f"{path} is a link that leads nowhere")
            yield Member(name, path, target=NOWHERE)
            return
        status = path.stat()
        known = self._names.get(identity := (status.st_dev, status.st_ino))
        if stat.S_ISDIR(status.st_mode) and folder:
            if path.resolve() in path.parent.resolve().joinpath("_").parents or (
                known and self._leads_to(known, folder)
            ):
                self._warn(f"{path} is left out, as it leads back to a folder that it is in")
                return
            self._inner_folders[folder].append(known or name)
        if known:
            yield Member(name, path, target=posixpath.relpath(f"/{known}", f"/{folder}"))
        elif stat.S_ISREG(status.st_mode):
            self._names[identity] = name
            yield Member(name, path, status.st_size)
        elif stat.S_ISDIR(status.st_mode):
            self._names[identity], self._inner_folders[name] = name, []
            self._add_children(path, name)
        else:
            self._warn(f"{path} is left out, as it is neither a file nor a folder")

    def _add_children(self, path: Path, name: str) -> None:
        children = [child for child in sorted(path.iterdir()) if child.name not in LEFT_OUT]
        for child in children:
            if child.name.encode(errors="replace").decode() != child.name:
                raise InputError(f"The name of {child} is not UTF-8. Rename it.")
        self._waiting.extend((child, f"{name}/{child.name}") for child in children if child.is_symlink())
        self._waiting.extendleft((child, f"{name}/{child.name}") for child in children[::-1] if not child.is_symlink())


def write_zip(
    folder: Path, file: IO[bytes], compress: bool, show: Callable[[str], None], warn: Callable[[str], None]
) -> None:
    """Wrapped in one folder, or a package with only `sample` in it would lose that name. Raises OSError."""
    members, total = [], 0
    for member in _Walk(warn).members(folder, "package"):
        members.append(member)
        if (total := total + member.size) > MAX_PACKAGE_BYTES:
            raise InputError(f"With {member.path}, the package is larger than {MAX_PACKAGE_BYTES // MIB} MiB")
    method, done = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED, 0
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for member in members:
            if member.target:
                link = zipfile.ZipInfo(member.name)
                link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
                archive.writestr(link, member.target)
                continue
            with member.path.open("rb") as source, archive.open(member.name, "w", force_zip64=True) as sink:
                while piece := source.read(MIB):
                    done += sink.write(piece)
                    if done >= MIB:
                        show(f"{done / MIB:.0f} of {total / MIB:.1f} MiB packed")
