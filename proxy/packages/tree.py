"""A zip as folders and files, with the links that stay inside it followed."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import BinaryIO

from contracts.errors import InputError
from contracts.paths import MAX_DEPTH, MAX_PATH_BYTES
from contracts.plan import MIB
from proxy.packages.members import MAX_ENTRIES, Members
from proxy.programs.archives import is_link

MAX_LINK_CHAIN = 40
MAX_VISITS = 10 * MAX_ENTRIES
MAX_WHOLE_BYTES = 32 * MIB
"""Of all that is read whole: sources, settings and statements."""
LITTER = ("__macosx", "thumbs.db", "desktop.ini", "__pycache__")


@dataclass(eq=False)
class _Folder:
    parent: "_Folder | None"
    nodes: "dict[str, _Folder | zipfile.ZipInfo]" = field(default_factory=dict)
    by_lower_case: dict[str, str] = field(default_factory=dict)


Node = _Folder | zipfile.ZipInfo | None
"""None for a link that leads to nothing in the zip."""


class _Tree:
    def __init__(self, file: BinaryIO) -> None:
        self.members, self.root = Members(file), _Folder(None)
        self.whole_bytes = self._visits = 0
        self._targets: dict[zipfile.ZipInfo, Node] = {}
        for path, member in self.members.files():
            self._add(path, member)

    def _add(self, path: str, member: zipfile.ZipInfo) -> None:
        *names, last = path.split("/")
        folder = self.root
        for name in names:
            if name not in folder.nodes:
                self.visit(path, 5)
                folder.nodes[name] = _Folder(folder)
                folder.by_lower_case.setdefault(name.lower(), name)
            if not isinstance(inner := folder.nodes[name], _Folder):
                raise InputError(f"the path {path!r} goes through a file or a link")
            folder = inner
        if folder.nodes.setdefault(last, member) is not member:
            raise InputError(f"the path {path!r} is given twice")
        folder.by_lower_case.setdefault(last.lower(), last)

    def visit(self, path: str, cost: int = 1) -> None:
        self._visits += cost
        if self._visits > MAX_VISITS:
            raise InputError(f"At {path!r}, the package has too many files, folders and links to them")

    def node(self, folder: _Folder, name: str, depth: int = 0) -> Node:
        node = folder.nodes.get(name)
        if not isinstance(node, zipfile.ZipInfo) or not is_link(node):
            return node
        if depth == MAX_LINK_CHAIN:
            raise InputError(f"{node.filename!r} is in a chain of more than {MAX_LINK_CHAIN} links")
        if node not in self._targets:
            self._targets[node] = None  # which a circle of links comes to
            self._targets[node] = self._target(folder, node, depth)
        return self._targets[node]

    def _target(self, folder: _Folder, link: zipfile.ZipInfo, depth: int) -> Node:
        if not 0 < link.file_size <= MAX_PATH_BYTES:
            return None
        target = b"".join(self.members.pieces(link, link.filename)).decode(errors="replace").replace("\\", "/")
        node: Node = None if target.startswith("/") else folder
        for name in target.split("/"):
            if not isinstance(node, _Folder):
                return None
            if name not in ("", "."):
                node = node.parent if name == ".." else self.node(node, name, depth + 1)
        return node


@dataclass(frozen=True)
class Entry:
    """A file or a folder, by the path from the package's top that led to it. A link that leads to nothing in the zip
    is a file that cannot be read."""

    path: str
    _node: Node
    _tree: _Tree
    _above: tuple[_Folder, ...] = ()

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        """In lower case."""
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def is_folder(self) -> bool:
        return isinstance(self._node, _Folder)

    @property
    def is_missing(self) -> bool:
        return self._node is None

    @property
    def member(self) -> zipfile.ZipInfo:
        """The same for all links to one file."""
        if not isinstance(self._node, zipfile.ZipInfo):
            fault = "is missing: it is a link that leaves the zip, or leads nowhere"
            raise InputError(f"{self.path!r} {'is a folder, and should be a file' if self.is_folder else fault}")
        return self._node

    @property
    def size(self) -> int:
        return self.member.file_size

    def as_top(self) -> "Entry":
        return replace(self, path="")

    def _child(self, folder: _Folder, name: str) -> "Entry":
        path = f"{self.path}/{name}".removeprefix("/")
        self._tree.visit(path, 1 + len(self._above) // 4)
        if len(self._above) > MAX_DEPTH or len(path) > MAX_PATH_BYTES:
            raise InputError(f"{path[:200]!r} is too many folders deep")
        return Entry(path, self._tree.node(folder, name), self._tree, (*self._above, folder))

    def find(self, path: str) -> "Entry | None":
        """In any letter case, if there is none in the case that is asked for."""
        entry = self
        for name in path.replace("\\", "/").split("/"):
            if name in ("", "."):
                continue
            if not isinstance(folder := entry._node, _Folder) or name.lower() not in folder.by_lower_case:
                return None
            entry = entry._child(folder, name if name in folder.nodes else folder.by_lower_case[name.lower()])
        return entry

    def present(self) -> "Entry":
        """Raises InputError unless it is a file that can be read."""
        _ = self.member
        return self

    def file(self, path: str) -> "Entry":
        if not (entry := self.find(path)):
            raise InputError(f"{f'{self.path}/{path}'.removeprefix('/')[:200]!r} is missing")
        return entry.present()

    def children(self) -> "list[Entry]":
        """In the order of their names, without hidden ones. A file has none."""
        if self.is_missing:
            self.present()
        if not isinstance(folder := self._node, _Folder):
            return []
        if folder in self._above:
            raise InputError(f"{self.path!r} is a link to a folder that it is in")
        names = (name for name in sorted(folder.nodes) if not name.startswith(".") and name.lower() not in LITTER)
        return [self._child(folder, name) for name in names]

    def _walk(self) -> "Iterator[Entry]":
        for child in self.children():
            yield from child._walk() if child.is_folder else [child]

    def files(self) -> "dict[str, Entry]":
        """At any depth, by their paths from here. A file gives itself."""
        if not self.is_folder:
            return {self.name: self}
        return {file.path.removeprefix(self.path).removeprefix("/"): file for file in self._walk()}

    def pieces(self) -> Iterator[bytes]:
        return self._tree.members.pieces(self.member, self.path)

    def charge(self, size_bytes: int) -> None:
        """Counts this much toward all that is read whole."""
        self._tree.whole_bytes += size_bytes
        if self._tree.whole_bytes > MAX_WHOLE_BYTES:
            raise InputError(f"With {self.path!r}, programs and settings come to over {MAX_WHOLE_BYTES // MIB} MiB")

    def read(self, most_bytes: int, cost: int = 1) -> bytes:
        if self.size > most_bytes:
            raise InputError(f"{self.path!r} is {self.size} bytes, and such a file may be {most_bytes}")
        self.charge(self.size * cost)
        return b"".join(self.pieces())


def tree_of(file: BinaryIO) -> Entry:
    tree = _Tree(file)
    return Entry("", tree.root, tree)
