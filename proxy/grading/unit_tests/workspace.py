"""A submission beside a suite: which of its files count, and where they go."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath as Path

from msgspec.structs import replace

from contracts.errors import InputError, naming
from contracts.paths import check_distinct, workspace_path
from contracts.problems import Sources
from proxy.grading.unit_tests.frameworks import OURS, Framework
from proxy.grading.unit_tests.suites import Suite, words_in
from proxy.programs import java
from proxy.programs.entries import Reader
from proxy.programs.program import Program, clean

HEADERS = (".h", ".hh", ".hpp")


def check(sources: Sources) -> None:
    if sources.source is None and not sources.files:
        raise InputError("Give `source` or `files`")
    if sources.entry:
        raise InputError("`entry` would change nothing, as it is the tests that start")


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _class_of(path: str, source: bytes) -> tuple[str, str]:
    """A Java source's package and file name, which are what identify it in any folder."""
    return java.names_of(source)[1].rpartition(".")[0], Path(path).name


class _Authors:
    """The places that the author's files take, with those where another file would be found in their stead."""

    def __init__(self, suite: Suite) -> None:
        self._folders = {folder for path in suite.files for folder in _folders(path)}
        self._taken = {OURS, *suite.files, *(str(Path(path).with_suffix("")) for path in suite.files if ".js" in path)}
        self._taken -= self._folders
        searched = {"", "src", *self._folders}
        self._modules = {Path(path).stem for path in suite.files if path.endswith(".py")} - {"__init__"}
        self._searched = {Path(folder) for folder in searched}
        self._headers = {Path(path).name for path in suite.files if path.endswith(HEADERS)}
        self._classes = {_class_of(*file) for file in suite.files.items() if file[0].endswith(".java")}
        self._taken |= {str(Path(test.unit).with_name("__init__.py")) for test in suite.tests if ".py" in test.unit}

    def win_over(self, path: str, content: bytes) -> bool:
        if path in self._folders or not self._taken.isdisjoint((path, *_folders(path))):
            return True
        file = Path(path)
        module = file.parent if file.name == "__init__.py" else file
        is_module = file.suffix == ".py" and module.stem in self._modules and module.parent in self._searched
        is_class = file.suffix == ".java" and _class_of(path, content) in self._classes
        return is_module or is_class or file.name in self._headers


def kept(framework: Framework, suite: Suite, sources: Sources) -> dict[str, bytes]:
    """Without what would configure the framework, stand in for the author's files, or add tests."""
    authors, adapter = _Authors(suite), framework.adapter
    named = words_in(b" ".join(suite.files.values()))

    def is_of_tests(path: str, content: bytes) -> bool:
        is_own_test = Path(path).stem.encode() not in named and re.search(adapter.own_tests.encode(), content)
        return bool(is_own_test or re.search(adapter.impostors.encode(), content))

    return {
        path: content
        for path, content in sources.files.items()
        if not (re.search(adapter.ignored, path) or authors.win_over(path, content) or is_of_tests(path, content))
    }


def _place(reader: Reader, suite: Suite, source: bytes, name: str | None) -> str:
    """For a source that has no name, or no other file beside it."""
    if reader.rules.classes:
        return java.names_of(source, Path(reader.solution).stem)[0]
    usual = [path for path in sorted(suite.needs) if Path(path).stem == Path(name or reader.solution).stem]
    with naming("tests"):
        return workspace_path(next(iter(suite.needs if len(suite.needs) == 1 else usual), name or reader.solution))


def program_of(framework: Framework, suite: Suite, sources: Sources) -> Program:
    reader, own = Reader(framework.language), kept(framework, suite, sources)
    for module in sorted(suite.standard):
        for path in own.keys() & {f"{top}{module}{end}" for top in ("", "src/") for end in (".py", "/__init__.py")}:
            raise InputError(f"`files`: the tests import the standard module {module}, so {path} needs another name")
    came_as = {path: path for path in own}
    if sources.source is not None or (len(own) == 1 and reader.sources(own)):
        name, source = (None, clean(sources.source)) if sources.source is not None else own.popitem()
        authors, path = _Authors(suite), _place(reader, suite, source, name)
        path = name if name and authors.win_over(path, source) else path
        if not authors.win_over(path, source):
            own[path], came_as[path] = source, name or path
    with naming("files"):
        check_distinct(own)
    files = own | suite.files
    included = set() if reader.rules.classes else reader.imported(files.values())
    tests, others = (
        [path for path in reader.sources(each) if Path(path).name not in included] for each in (suite.files, own)
    )
    if not reader.rules.classes:  # a class may extend one of the other suite's
        tests = [path for path in tests if path not in suite.apart]
    resources = [path for path in suite.files if not path.endswith(reader.usual.suffix)]
    code = framework.program(files, framework.adapter.compile, tests=tests, sources=others, resources=resources)
    return replace(code, own={path: came_as[path] for path in own})
