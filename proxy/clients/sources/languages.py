"""Which language a student's files are in."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import CORE_IMAGE
from proxy.languages.catalogue import Names
from proxy.languages.loader import load_toolchains
from proxy.programs.entries import listed

BESIDE_A_PROGRAM = ("bash", "sql")
Choices = tuple[str, ...]
"""The keys of one language's toolchains, of which the first that is installed will do."""


def _title(language: Language) -> str:
    return language.title or language.name.partition(" (")[0]


class Languages:
    def __init__(self, languages_dir: str) -> None:
        self.names = Names(load_toolchains(languages_dir).languages)
        # As they are built in, since adding a library to Python gives it an image of its own.
        self._usual = {key for key, each in load_toolchains().languages.items() if each.image == CORE_IMAGE}
        self._by_suffix: dict[str, list[Language]] = {}

    def _of(self, path: str) -> list[Language]:
        if (suffix := PurePosixPath(path).suffix.lower()) not in self._by_suffix:
            found = self.names.with_extension(suffix)
            self._by_suffix[suffix] = [each for each in found if each.kind in ("source", "java")]
        return self._by_suffix[suffix]

    def is_source(self, path: str) -> bool:
        return bool(self._of(path))

    def _choices(self, path: str, taken: Sequence[str]) -> Choices:
        keys = sorted(each.key for each in self._of(path) if each.key in taken or not taken)
        return tuple([key for key in keys if key in self._usual] or keys)

    def _titles(self, keys: Collection[str], joint: str) -> str:
        return joint.join(sorted({_title(self.names.by_key[key]) for key in keys}))

    def chosen(self, sources: Collection[str], taken: Sequence[str]) -> tuple[Choices, list[str]]:
        """With the sources that are in it. `taken` is empty if all are. Raises InputError rather than guess."""
        found = defaultdict(list)
        for path in sources:
            found[self._choices(path, taken)].append(path)
        found.pop((), None)
        if not found:
            raise InputError(f"There is no source in {self._titles(taken, ' or ')}, only {listed(sources)}")
        has_cpp = any(choices[0].startswith("cpp") for choices in found)
        lesser = (*BESIDE_A_PROGRAM, *(("c", "c-clang") if has_cpp else ()))
        first, *others = [choices for choices in found if choices[0] not in lesser] or found
        if others:
            titles = self._titles([choices[0] for choices in (first, *others)], " and ")
            raise InputError(f"There are sources in {titles}: {listed(sources)}. Keep one language, or pass --language")
        if len({self.names.by_key[key].source_file for key in first}) > 1:
            raise InputError(f"{found[first][0]} may be {' or '.join(first)}. Pass --language with one of them")
        return first, found[first]
