"""Which of a program's files it starts from."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath as Path

from contracts.errors import InputError
from contracts.languages import Language, SourceRules
from proxy.programs import java

Files = Mapping[str, bytes]
NOT_PROGRAMS = {".h", ".hh", ".hpp", ".txt", ".md", ".json", ".csv", ".dat", ".in", ".out", ".ans"}
MOST_LISTED = 10


def listed(paths: Collection[str]) -> str:
    more = f", and {len(paths) - MOST_LISTED} more" if len(paths) > MOST_LISTED else ""
    return ", ".join(map(repr, sorted(paths)[:MOST_LISTED])) + more


class Reader:
    """What a language's files say of themselves, as far as patterns can tell."""

    def __init__(self, language: Language) -> None:
        self.language, self.rules = language, language.sources or SourceRules()
        self.usual = Path(language.source_file or "")
        self.title = language.title or language.name.partition(" (")[0]
        has_sources = language.kind in ("source", "java")
        self.suffixes = {self.usual.suffix, *language.extensions, *self.rules.extensions} if has_sources else set()
        self.solution = (
            self.rules.solution or f"{'S' if self.usual.name[:1].isupper() else 's'}olution{self.usual.suffix}"
        )

    def sources(self, files: Files) -> dict[str, bytes]:
        """Names that start with a dot are what editors and macOS leave behind."""
        return {
            path: content
            for path, content in sorted(files.items())
            if {Path(path).suffix, Path(path).suffix.lower()} & self.suffixes and not Path(path).name.startswith(".")
        }

    def has_main(self, source: bytes) -> bool:
        if not self.rules.main:
            return False
        is_script = self.rules.main_is == "optional"
        text = source[: java.SEARCHED_BYTES].decode(errors="replace") if is_script else java.code_of(source)
        return bool(re.search(self.rules.main, text, re.MULTILINE))

    def imported(self, sources: Iterable[bytes]) -> set[str]:
        """The names that they import, whole and in their parts."""
        texts = (source[: java.SEARCHED_BYTES].decode(errors="replace") for source in sources)
        imports = (match for text in texts for match in re.finditer(self.rules.imports, text, re.MULTILINE))
        names = {name for match in imports for name in re.findall(r"[\w.+-]+", match[match.lastindex or 0])}
        return names | {part for name in names for part in name.split(".")}

    def class_of(self, path: str, source: bytes) -> str:
        if self.rules.classes == "scala":
            return java.scala_class(source)
        stem = Path(path).stem
        return java.kotlin_class(source, stem) if self.rules.classes == "kotlin" else java.names_of(source, stem)[1]

    def starts_elsewhere(self, source: bytes) -> bool:
        """Whether the language's own command would look for another class than this source's."""
        started = self.rules.classes and self.rules.started
        return bool(started) and self.class_of(self.usual.name, source) != started

    def named(self, entry: str, files: Files) -> str | None:
        """By its path, or else by its name with any extension or none, or by its class."""
        wanted, sources = Path(entry.strip().replace("\\", "/")), self.sources(files)
        if str(wanted) in sources or (str(wanted) in files and not self.suffixes):
            return str(wanted)
        if wanted.suffix.lower() in NOT_PROGRAMS:
            return None
        if self.rules.classes:
            for path, source in sources.items():
                if self.class_of(path, source) == str(wanted) and self.has_main(source):
                    return path
        alike = [path for path in sources if Path(path).stem.casefold() == wanted.stem.casefold()]
        return _only([path for path in alike if Path(path).parent == wanted.parent] or alike) if alike else None

    def _by_convention(self, paths: Collection[str], *first: str) -> str | None:
        for name in (*first, *self.rules.entries, "main", self.usual.stem):
            found = [path for path in paths if name.casefold() in (Path(path).stem.casefold(), Path(path).name)]
            if found:
                depth = min(path.count("/") for path in found)
                return _only([path for path in found if path.count("/") == depth])
        return None

    def authors_start(self, files: Files, modules: Collection[str]) -> str | None:
        """None if they are only a library. `modules` are the names that the submission may be imported by."""
        sources = self.sources(files)
        mains = [path for path, source in sources.items() if self.has_main(source)]
        if self.rules.main_is != "optional":
            return self._by_convention(mains, "grader") or (_only(mains) if mains else None)
        drivers = mains or [path for path, source in sources.items() if self.imported([source]) & {*modules}]
        return self._by_convention(sources, "grader") or (_only(self._roots(drivers, sources)) if drivers else None)

    def _roots(self, paths: Collection[str], sources: Files) -> Collection[str]:
        imported = self.imported(sources.values())
        parts = {path: Path(path.removesuffix("/__init__.py").removesuffix(".d.ts")).stem for path in paths}
        return [path for path in paths if parts[path] not in imported] or paths

    def own_start(self, sources: Files) -> str:
        mains = [path for path, source in sources.items() if self.has_main(source)]
        if self.rules.main_is == "optional":
            return self._by_convention(sources) or _only(self._roots(mains or sources, sources))
        if not mains:  # the compiler will say so, or knows better
            return self._by_convention(sources) or min(sources, key=lambda path: path.count("/"))
        return self._by_convention(mains) or _only(mains)


def _only(paths: Collection[str]) -> str:
    if len(paths) > 1:
        raise InputError(f"The program could start from any of {listed(paths)}. Name one of them in `entry`")
    return next(iter(paths))
