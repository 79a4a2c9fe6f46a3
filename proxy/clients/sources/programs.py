"""The program among a student's files."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from contracts.errors import InputError
from contracts.plan import MIB
from proxy.clients.sources import online_text
from proxy.clients.sources.languages import Choices, Languages
from proxy.clients.sources.trees import MAX_ENTRIES, MAX_ZIP_BYTES, Node, TooLargeError
from proxy.programs.entries import listed

MAX_FILE_BYTES = MIB
MAX_TEXT_BYTES = 4 * MIB
MAX_FILES = 1000
MAX_DEPTH = 40
MAX_ZIP_DEPTH = 4
MADE_BY_TOOLS = {"__pycache__", "node_modules", "CMakeFiles"}
IN_A_TOOLS_FOLDER = {"pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG", "project.assets.json"}
NOT_FOR_A_RUN = re.compile(
    r"(?:.*/)?(?:readme|licen[cs]e)(?:\.txt)?|.*\.(?:pdf|docx?|odt|rtf|pptx?|xlsx?|md|html?|ipynb|png|jpe?g|gif|svg|mp4"
    r"|mov|class|jar|pyc|o|obj|exe|dll|pdb|iml|rar|7z|tar|t?gz|bz2|xz)",
    re.IGNORECASE,
)
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
HEADERS = (".h", ".hh", ".hpp", ".hxx")
IMPORTING = r"""\b(?:import|from|require|include|package)[ ("'<./\\]{1,9}"""
PLAIN_TEXT = ("", ".txt")


class Program(NamedTuple):
    languages: Choices
    files: dict[str, str]
    sources: list[str]
    """The paths of those that are in its language."""
    notes: list[str]
    """What may have cost it marks."""


def as_meant(path: str, is_source: Callable[[str], bool]) -> str:
    """Notepad adds `.txt` to a source's name, and Windows hides it."""
    return path[: -len(".txt")] if path.lower().endswith(".txt") and is_source(path[: -len(".txt")]) else path


class _Walk:
    """The files by their paths, where a zip counts as a folder."""

    def __init__(self, nodes: Iterable[Node], languages: Languages) -> None:
        self.files: dict[str, Node] = {}
        self.faults: list[str] = []
        self._languages = languages
        self._entries = self._zip_bytes = 0
        for node in nodes:
            self._visit(node, (), 0)

    def _spend(self, size_bytes: int) -> None:
        self._zip_bytes += size_bytes
        if self._zip_bytes > MAX_ZIP_BYTES:
            raise TooLargeError(f"The zips are larger than {MAX_ZIP_BYTES // MIB} MiB together")

    def _add(self, node: Node, path: str) -> None:
        path = as_meant(path, self._languages.is_source)
        if self.files.setdefault(path, node) is not node and self._languages.is_source(path):
            raise InputError(f"There are two files named {path}")

    def _visit(self, node: Node, folders: tuple[str, ...], zips: int) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES or len(folders) >= MAX_DEPTH:
            raise InputError(f"There are more than {MAX_ENTRIES} files, or folders more than {MAX_DEPTH} deep")
        if not node.holds_files:
            return self._add(node, "/".join((*folders, node.name)))
        try:
            if node.is_zip and zips == MAX_ZIP_DEPTH:
                raise InputError(f"{node.name} is within {MAX_ZIP_DEPTH} other zips, and so is not opened")
            children = [] if node.name in MADE_BY_TOOLS else node.children(self._spend)
        except TooLargeError:
            raise
        except InputError as error:
            return self.faults.append(str(error))
        name = node.name[: -len(".zip")] if node.is_zip else node.name
        is_made = name and not node.is_zip and IN_A_TOOLS_FOLDER & {child.name for child in children}
        for child in [] if is_made else children:
            self._visit(child, (*folders, name) if name else folders, zips + node.is_zip)
        return None


def _text(node: Node) -> str:
    return io.TextIOWrapper(io.BytesIO(node.read(MAX_FILE_BYTES)), "utf-8-sig", errors="replace").read()


def _source(node: Node) -> str:
    if "\0" in (text := _text(node)):
        raise InputError(f"{node.name} has NUL bytes, as UTF-16 text does. Save it as UTF-8")
    return text


def _texts(files: Mapping[str, Node], sources: Collection[str], notes: list[str]) -> dict[str, str]:
    """The sources, and what they may include or open."""
    wanted = {path: node for path, node in files.items() if path in sources or not NOT_FOR_A_RUN.fullmatch(path)}
    if len(wanted) > MAX_FILES:
        raise InputError(f"There are {len(wanted)} files, and a program may have {MAX_FILES}")
    texts, size = {}, 0
    for path, node in wanted.items():
        try:
            text = _source(node) if path in sources else _text(node)
        except InputError as error:
            if path in sources:
                raise
            notes.append(f"{error}, so it is left out")
            continue
        if "\0" not in text:
            texts[path], size = text, size + len(text.encode())
        if size > MAX_TEXT_BYTES:
            raise InputError(f"With {path}, the program is larger than {MAX_TEXT_BYTES // MIB} MiB")
    return texts


def _is_named(code: Mapping[str, str], folder: str, known_by: str) -> bool:
    """`from stack import` means `stack/stack.py` or `stack/stack/`, if there is one."""
    name = PurePosixPath(folder).name
    if any(path.startswith((f"{folder}{name}.", f"{folder}{name}/")) for path in code):
        return f"{folder}__init__.py" in code
    named = re.compile(rf"{IMPORTING}{re.escape(name)}[./ ;]|[\"'](?:\./)?{re.escape(name)}/")
    return any(map(named.search, (known_by, *code.values())))


def _wrappers(code: Mapping[str, str], known_by: str) -> list[str]:
    """The folders that hold all of it, down to one that it is imported or opened by. The innermost is first."""
    found = [""]
    while len(tops := {"".join(path[len(found[0]) :].partition("/")[:2]) for path in code}) == 1:
        if not (top := tops.pop()).endswith("/") or _is_named(code, found[0] + top, known_by):
            break
        found.insert(0, found[0] + top)
    return found


def _is_header(path: str) -> bool:
    return path.lower().endswith(HEADERS)


def _typed(pages: Sequence[Node], languages: Languages) -> tuple[str, str] | None:
    for path, node in _Walk(pages, languages).files.items():
        if path.lower().endswith(".html") and (code := online_text.code_in(_source(node))).strip():
            return "the online text", code
    return None


def _untitled(walk: _Walk, pages: Sequence[Node], languages: Languages, taken: Sequence[str]) -> Program:
    """With no file whose name tells its language."""
    if faults := walk.faults + [f"{node.name} {node.fault}" for node in walk.files.values() if node.fault]:
        raise InputError(faults[0])
    if archive := next((path for path in walk.files if path.lower().endswith(OTHER_ARCHIVES)), None):
        raise InputError(f"{archive} is not a zip, and no other archive is opened. Unpack it")
    plain = [path for path in walk.files if PurePosixPath(path).suffix.lower() in PLAIN_TEXT]
    plain = [path for path in plain if not NOT_FOR_A_RUN.fullmatch(path)]
    found = (plain[0], _source(walk.files[plain[0]])) if len(plain) == 1 else _typed(pages, languages)
    if not found:
        nothing = "The online text is empty" if pages else "There are no files"
        raise InputError(f"There is no source file, only {listed(walk.files)}" if walk.files else nothing)
    name, code = found
    if not code.strip():
        raise InputError(f"{name} is empty")
    if len(taken) != 1:
        raise InputError(f"Nothing tells the language of {name}. Pass --language")
    path = languages.names.by_key[taken[0]].source_file or name
    return Program((taken[0],), {path: code}, [path], [f"There is no source file, so {name} was graded"])


def program_of(
    files: Sequence[Node], pages: Sequence[Node], languages: Languages, taken: Sequence[str], known_by: str = ""
) -> Program:
    """`known_by` is the problem's text, which may import it. Raises InputError, with the reason, if there is none."""
    walk = _Walk(files, languages)
    headers, usual = list(filter(_is_header, walk.files)), [languages.names.by_key[key].source_file for key in taken]
    if any_sources := list(filter(languages.is_source, walk.files)):
        choices, sources = languages.chosen(any_sources, taken)
    elif headers and len(taken) == 1 and str(usual[0]).endswith((".c", ".cpp")):  # the problem has the rest
        choices, sources = (taken[0],), headers
    else:
        return _untitled(walk, pages, languages, taken)
    notes, code = walk.faults, dict.fromkeys([*sources, *headers])
    texts = _texts(walk.files, code, notes)
    if not any(texts[path].strip() for path in sources):
        raise InputError(f"{sources[0]} is empty")
    notes += [f"{path} is not UTF-8, so some characters were lost" for path in code if "\ufffd" in texts[path]]
    wrappers = _wrappers({path: texts[path] for path in code}, known_by)

    def unwrapped(path: str) -> str:
        return path.removeprefix(next(filter(path.startswith, wrappers)))

    inner = {unwrapped(path): texts[path] for path in (*texts, *code)}
    return Program(choices, inner, list(map(unwrapped, sources)), notes)
