"""Folders and zips as one kind of tree. Nothing is unpacked to disk, and no link is followed."""

import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from contracts.errors import InputError
from contracts.plan import MIB
from proxy.programs import archives

MAX_ZIP_BYTES = 128 * MIB
"""Of a zip that is not itself a SOURCE, as it is read into memory."""
MAX_ENTRIES = 30_000
LITTER = re.compile(r"__MACOSX|thumbs\.db|desktop\.ini|Icon\ufffd|~\$.*|\._.*|\.(?!.*_assignsubmission_).*", re.I)
"""Moodle wants two names, so a student who has one may have a dot for the first."""
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
LEAVES, LINK = "is a path that leaves its zip", "is a link, and links are not followed"
Entries = Sequence[tuple[list[str], zipfile.ZipInfo]]


class TooLargeError(InputError):
    pass


class Node(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]] | None = None
    """Of a file."""
    listing: Callable[[], list["Node"]] | None = None
    """Of a folder."""
    fault: str = ""
    """Why it is neither."""

    @property
    def is_zip(self) -> bool:
        return not self.listing and self.name.lower().endswith(".zip")

    @property
    def holds_files(self) -> bool:
        return self.is_zip or bool(self.listing)

    def read(self, most_bytes: int) -> bytes:
        """Raises InputError, as `children` does."""
        if not self.open:
            raise InputError(f"{self.name} {self.fault}")
        with _reading(self.name), self.open() as file:
            if len(content := file.read(most_bytes + 1)) > most_bytes:
                raise TooLargeError(f"{self.name} is larger than {most_bytes // MIB} MiB")
        return content

    def children(self, spend: Callable[[int], None] = lambda size_bytes: None) -> list["Node"]:
        """`spend` is told the size of a zip before it is opened."""
        with _reading(self.name):
            if self.listing:
                found = self.listing()
            else:
                spend(len(content := self.read(MAX_ZIP_BYTES)))
                if content.count(archives.ENTRY_SIGNATURE) > MAX_ENTRIES:
                    raise InputError(f"{self.name} has more than {MAX_ENTRIES} entries")
                found = _of_zip(io.BytesIO(content))
        kept = (node for node in found if node.fault == LEAVES or not LITTER.fullmatch(node.name))
        return sorted(kept, key=lambda node: node.name)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except archives.BROKEN as error:
        cause = getattr(error, "strerror", None) or f"it is damaged ({str(error)[:200]})"
        raise InputError(f"{name or 'The folder'} cannot be read: {cause}") from None


def plain(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return CONTROL.sub(
        "\ufffd", unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="replace"))
    )


def _member(archive: zipfile.ZipFile, name: str, entry: zipfile.ZipInfo) -> Node:
    if archives.is_link(entry):
        return Node(name, fault=LINK)
    try:
        archives.check_readable(entry, "")
    except InputError as error:
        return Node(name, fault=str(error).removeprefix("'' "))
    return Node(name, open=partial(archive.open, entry))


def _level(archive: zipfile.ZipFile, entries: Entries) -> list[Node]:
    folders, files = defaultdict(list), []
    for (name, *rest), entry in entries:
        if rest:
            folders[name].append((rest, entry))
        elif name:
            files.append(_member(archive, name, entry))
    return files + [Node(name, listing=partial(_level, archive, inner)) for name, inner in folders.items()]


def _of_zip(file: IO[bytes]) -> list[Node]:
    """PowerShell writes backslashes. A folder's own entry has an empty last part."""
    archive, entries, strays = zipfile.ZipFile(file), [], []
    archives.check_apart(archive, file.seek(0, io.SEEK_END))
    for entry in archive.infolist():
        *folders, last = (path := plain(entry.filename).replace("\\", "/")).split("/")
        if ".." in folders:
            strays.append(Node(path, fault=LEAVES))
        else:
            entries.append(([*(part for part in folders if part not in ("", ".")), last], entry))
    return _level(archive, entries) + strays


def _on_disk(path: Path, name: str, left_out: frozenset[Path]) -> Node:
    def listing() -> list[Node]:
        return [_on_disk(child, plain(child.name), left_out) for child in path.iterdir() if child not in left_out]

    if path.is_symlink():
        return Node(name, fault=LINK)
    if path.is_dir():
        return Node(name, listing=listing)
    return Node(name, open=lambda: path.open("rb")) if path.is_file() else Node(name, fault="is not a file or a folder")


def node_of(path: Path, left_out: frozenset[Path]) -> Node:
    """Of a path that the user named, which so may be a link."""
    return _on_disk(path.resolve(), plain(path.resolve().name if path.name in ("", "..") else path.name), left_out)


def opened(node: Node, stack: ExitStack) -> Node:
    """A zip on disk as a folder, of any size, for as long as `stack` lasts."""
    if not (node.is_zip and node.open):
        return node
    with _reading(node.name):
        found = _of_zip(stack.enter_context(node.open()))
    return Node(node.name[: -len(".zip")], listing=lambda: found)
