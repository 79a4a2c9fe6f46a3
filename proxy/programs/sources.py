"""A program of several files, with no build script."""

import codecs
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath as Path

from msgspec.structs import replace

from contracts.errors import InputError, naming
from contracts.languages import Language
from contracts.paths import check_distinct
from contracts.plan import File
from contracts.problems import Sources
from proxy.programs import java
from proxy.programs.entries import NOT_PROGRAMS, Files, Reader, listed
from proxy.programs.program import Program, clean, program_of, words_of

ODD = re.compile(r"^[^\w$]|[^\w$.+-]")
"""In a file's name. Some compilers read options, lists or patterns into these, even behind a `./`."""
THE_SUBMISSION = "solution"
"""As an author's `entry`, whatever its files are."""
STATES_ENCODING = re.compile(rb"(?:.*\n)?[ \t]*#.*coding[:=]")


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _argument(path: str) -> str:
    return path if re.match(r"\w", path) else f"./{path}"


class _Layout:
    """The files of a program as they go into its workspace."""

    def __init__(self, reader: Reader, sources: Sources, authors: Sequence[File]) -> None:
        self.reader = reader
        self.authors = self._readable({file.path: file.content for file in authors})
        self._authors_folders = {folder for path in self.authors for folder in _folders(path)}
        self.own = self._readable(sources.files)
        self.came_as: dict[str, str] = {}
        self.name, self.lone = "", sources.source and self._text(sources.source)
        """The one source that is ours to name: `source`, or a file that has no other code beside it."""
        if self.lone is None and (name := self._lone_file()):
            self.name, self.lone = name, self._text(self.own.pop(name))
        self.own = {path: content for path, content in self.own.items() if not self._is_authors(path)}

    def _text(self, source: bytes) -> bytes:
        if not self.reader.suffixes:
            return source
        if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            source = source.decode("utf-16", errors="replace").encode()
        elif self.reader.rules.utf8 and not STATES_ENCODING.match(source[:400]):
            try:
                source.decode()
            except UnicodeDecodeError:
                source = source.decode("cp1252", errors="replace").encode()
        return clean(source)

    def _readable(self, files: Files) -> dict[str, bytes]:
        return {**files, **{path: self._text(source) for path, source in self.reader.sources(files).items()}}

    def _lone_file(self) -> str | None:
        if not (sources := self.reader.sources(self.own)) and len(self.own) == 1:
            (path,) = self.own  # of any name, unless it is the header that the author's code asks for
            return None if Path(path).name in self.reader.imported(self.authors.values()) else path
        path = next(iter(sources), "")
        return path if len(sources) == 1 and ("/" not in path or len(self.own) == 1) else None

    def _is_authors(self, path: str) -> bool:
        return path in self._authors_folders or any(each in self.authors for each in (path, *_folders(path)))

    def is_free(self, path: str) -> bool:
        inside = f"{path}/"
        return not (self._is_authors(path) or path in self.own or any(each.startswith(inside) for each in self.own))

    def _free_like(self, path: Path) -> str:
        others = (path.with_stem(f"{path.stem[:50]}_{number}") for number in count(2))
        return str(path) if self.is_free(str(path)) else next(filter(self.is_free, map(str, others)))

    @property
    def modules(self) -> list[str]:
        """The file names that an author's code may know the lone source by."""
        reader = self.reader
        given = [Path(self.name).name] if reader.sources({self.name: b""}) else []
        return [reader.solution, *given, reader.usual.name, f"main{reader.usual.suffix}"]

    def place_lone(self, source: bytes, authors_start: str | None) -> str:
        reader = self.reader
        folder = Path(authors_start or "").parent
        if reader.rules.classes == "java":
            names = [java.names_of(source, Path(reader.solution if authors_start else reader.usual).stem)[0]]
        elif authors_start:
            imported = reader.imported(reader.sources(self.authors).values())
            names = [name for name in self.modules if Path(name).stem in imported]
        else:
            names = [reader.usual.name]
        path = next(filter(self.is_free, (str(folder / name) for name in (*names, reader.solution))), None)
        if not path and authors_start and reader.rules.given in ("entry", "renamed"):
            raise InputError(f"The submission is saved as {reader.solution!r}, so no other file may have that name")
        path = path or self._free_like(folder / reader.solution)
        self.own[path], self.came_as[path] = source, self.name or path
        return path

    def move(self, path: str, to: str) -> str:
        files = self.authors if path in self.authors else self.own
        files[to] = files.pop(path)
        self.came_as[to] = self.came_as.pop(path, path)
        return to

    def plainly_named(self, path: str) -> str:
        old = Path(path)
        suffix = old.suffix if old.suffix in self.reader.suffixes else old.suffix.lower()
        new = old.with_name(ODD.sub("x" if ODD.match(old.stem) else "_", old.stem) + suffix)
        return path if new == old else self.move(path, self._free_like(new))


def _authors_start(layout: _Layout, entry: str | None) -> str | None:
    """None if the program starts from the submission."""
    reader, authors = layout.reader, layout.authors
    modules = {Path(name).stem for name in (*layout.modules[:-2], *reader.sources(layout.own))}
    if entry is None:
        return reader.authors_start(authors, modules - {Path(path).stem for path in reader.sources(authors)})
    if start := reader.named(entry, authors):
        return start
    if str(Path(entry)) not in authors:
        return None
    if Path(entry).suffix.lower() in NOT_PROGRAMS or not (start := reader.authors_start(authors, modules)):
        raise InputError(f"The problem starts from {entry!r}, its `entry`, and has no such source in {reader.title}")
    return start


def _own_start(layout: _Layout, lone: str | None, entry: str | None) -> str:
    reader, own = layout.reader, layout.own
    sources = reader.sources(own)
    if reader.suffixes and not (sources or lone):
        raise InputError(f"`files` has no source in {reader.title}, such as a file named {reader.usual.name}")
    if entry is not None:
        if start := reader.named(entry, own):
            return start
        if lone and (str(Path(entry)) == layout.name or reader.named(entry, dict.fromkeys(layout.modules, own[lone]))):
            return lone
        paths = [layout.came_as.get(path, path) for path in (*(sources or own), *reader.sources(layout.authors))]
        raise InputError(f"`entry`: {entry[:100]!r} is not one of the sources, which are {listed(paths)}")
    return lone or reader.own_start(sources or own)


def _start(layout: _Layout, sources: Sources, entry: str | None) -> str:
    """Also gives the lone source its place, which depends on who starts the program."""
    authors = _authors_start(layout, entry)
    lone = None if layout.lone is None else layout.place_lone(layout.lone, authors)
    if not layout.own:
        raise InputError(f"`files` has only what the problem's own files replace: {listed(sources.files)}")
    start = authors or _own_start(layout, lone, sources.entry if entry in (None, THE_SUBMISSION) else entry)
    if chosen := sources.entry:
        path = layout.reader.named(chosen, layout.authors) if authors else _own_start(layout, lone, chosen)
        if path != start:
            raise InputError(f"`entry`: this problem starts from {start!r}, so a submission cannot choose")
    return start


def _compiled_with(layout: _Layout, start: str, is_chosen: bool) -> list[str]:
    """The other sources, but for those that are included as text, and rivals of a start that was chosen."""
    reader, rules = layout.reader, layout.reader.rules
    if rules.given not in ("all", "folder"):
        return []
    by_authors, paths = reader.imported(layout.authors.values()), []
    by_any = by_authors | reader.imported(layout.own.values())
    for files, included in ((layout.authors, by_authors if start in layout.authors else by_any), (layout.own, by_any)):
        for path, source in reader.sources(files).items():
            is_rival = rules.main_is == "unique" and is_chosen and start in files and reader.has_main(source)
            is_apart = rules.given == "folder" and Path(path).parent != Path(start).parent
            is_included = rules.main_is == "unique" and Path(path).name in included
            if not (path == start or is_rival or is_apart or is_included):
                paths.append(path)
    return paths


def _files(*layers: Files) -> list[File]:
    files = [File(path, content) for layer in layers for path, content in layer.items()]
    with naming("files"):
        check_distinct([file.path for file in files])
    return files


def _renamed(layout: _Layout, start: str, sent_source: bool) -> str:
    """For a language whose commands know one name."""
    reader, usual = layout.reader, layout.reader.usual.name
    sources = [*reader.sources(layout.authors), *([start] if sent_source else reader.sources(layout.own))]
    if reader.language.compile and not reader.language.sources and (len(sources) > 1 or start in layout.authors):
        paths = {layout.came_as.get(path, path) for path in (*sources, *reader.sources(layout.own))}
        raise InputError(f"A program in {reader.title} is one source, and this one has {listed(paths)}")
    if start != usual and not layout.is_free(usual):
        raise InputError(f"A program in {reader.title} starts from {usual!r}, so {start!r} cannot be its `entry`")
    return start if start == usual else layout.move(start, usual)


def _program(layout: _Layout, start: str, others: Collection[str], options: Sequence[str]) -> Program:
    reader, language, rules = layout.reader, layout.reader.language, layout.reader.rules
    files, source = _files(layout.own, layout.authors), (layout.own | layout.authors)[start]
    options = (*options, *(words_of(rules.options) if len(files) > 1 or start != reader.usual.name else ()))
    main_class = reader.class_of(start, source) if rules.classes else ""
    if start == reader.usual.name and not others and not rules.classes:
        return program_of(language, source, files, options)
    given = tuple(map(_argument, (start, *others)))
    words = {reader.usual.name: given, "{source_file}": given}
    if rules.started:
        words[rules.started] = (main_class or _argument(str(Path(start).with_suffix(Path(rules.started).suffix))),)
    commands = words_of(rules.compile or language.compile), words_of(rules.run or language.run)
    return Program(language, tuple(files), *commands, options, {"source_file": start, "main_class": main_class}, words)


def _authors_alone(layout: _Layout, code: Program, paths: Sequence[str]) -> Program | None:
    rules, given = layout.reader.rules, tuple(_argument(path) for path in paths if path in layout.authors)
    if not (given and rules.check_options):
        return None
    options = (*code.options, *words_of(rules.check_options))
    return replace(code, files=tuple(_files(layout.authors)), options=options, words=dict.fromkeys(code.words, given))


def program_of_sources(
    language: Language,
    sources: Sources,
    authors: Sequence[File] = (),
    entry: str | None = None,
    options: Sequence[str] = (),
) -> Program:
    """`authors` are the author's files, and `entry` the author's choice of where to start. Both win."""
    if sources.source is None and not sources.files:
        raise InputError("`source` is missing")
    if language.kind == "project":  # a package's validator, with scripts of its own
        return program_of(language, b"", _files(sources.files))
    reader = Reader(language)
    if not (sources.files or authors or entry or sources.entry or reader.starts_elsewhere(sources.source or b"")):
        return program_of(language, sources.source or b"", (), options)
    layout = _Layout(reader, sources, authors)
    start = _start(layout, sources, entry)
    is_chosen = bool(entry or sources.entry) or (start in layout.own and sources.source is not None)
    if reader.rules.given == "renamed":
        start, others = _renamed(layout, start, sources.source is not None), []
    else:
        start, *others = map(layout.plainly_named, [start, *_compiled_with(layout, start, is_chosen)])
    code = _program(layout, start, others, options)
    named = reader.imported(layout.own.values()) | reader.imported(layout.authors.values())
    paths = (*reader.sources(layout.own), *(path for path in layout.own if path == start or Path(path).name in named))
    own = {path: layout.came_as.get(path, path) for path in paths}
    return replace(code, own=own, authors_alone=_authors_alone(layout, code, [start, *others]))
