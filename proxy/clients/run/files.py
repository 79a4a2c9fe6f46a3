"""The files that a user names: a source with its language, and a folder of cases. Each raises InputError."""

import re
from collections import defaultdict
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import CORE_IMAGE, MIB
from proxy.languages.catalogue import Names
from proxy.languages.loader import load_toolchains
from proxy.programs.program import clean

MAX_BYTES = 15 * MIB
"""A source, an input and an answer of this size fit the default MAX_BODY_BYTES, once in base64."""
CASE_FILE = re.compile(r"(.+)\.(in|ans|out)(?:\.txt)?", re.IGNORECASE | re.DOTALL)
"""Notepad adds the .txt, and Windows hides it."""


class Case(Struct, frozen=True):
    name: str
    stdin: bytes
    answer: bytes | None = None


def language_of(path: Path, name: str | None, languages_dir: str) -> Language:
    languages = {key: each for key, each in load_toolchains(languages_dir).languages.items() if each.source_file}
    names, choices = Names(languages), ", ".join(sorted(languages))
    if name:
        if not (language := names.named(name)):
            raise InputError(f"No language is named {name}. There are: {choices}")
        return language
    if not (keys := [each.key for each in names.with_extension(path.suffix)]):
        raise InputError(f"The extension of {path.name} is no language's. Pass --language with one of: {choices}")
    # As they are built in, since adding a library to Python gives it an image of its own.
    in_core = [key for key, each in load_toolchains().languages.items() if key in keys and each.image == CORE_IMAGE]
    if len(in_core or keys) > 1:
        raise InputError(f"{path.name} may be {' or '.join(sorted(keys))}. Pass --language with one of them.")
    return languages[(in_core or keys)[0]]


def read_stream(stream: BinaryIO, name: object) -> bytes:
    if len(content := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // MIB} MiB")
    return content


def _read(path: Path, is_text: bool = True) -> bytes:
    try:
        with path.open("rb") as file:
            content = read_stream(file, path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from None
    if is_text and b"\0" in content:
        raise InputError(f"{path} has NUL bytes, as UTF-16 text does. Save it as UTF-8.")
    return content


def read_source(path: Path, language: Language) -> bytes:
    if not (source := _read(path, is_text=language.kind != "executable")).strip():
        raise InputError(f"{path} is empty")
    return source


def _lines(path: Path) -> bytes:
    """With every line ended by LF, the last one too."""
    return b"".join(line + b"\n" for line in clean(_read(path)).splitlines())


def _natural(name: str) -> list[str | int]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]+)", name))]


def read_cases(folder: Path) -> tuple[list[Case], list[str]]:
    """The cases at any depth, and the files that are part of none."""
    inputs: dict[str, list[Path]] = defaultdict(list)
    answers: dict[str, list[Path]] = defaultdict(list)
    names, skipped = {}, []
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        # macOS leaves a ._1.in beside each 1.in.
        if any(part.startswith(".") for part in relative.parts) or (path.is_dir() and not path.is_symlink()):
            continue
        if match := CASE_FILE.fullmatch(relative.as_posix()):
            (inputs if match[2].lower() == "in" else answers)[match[1].lower()].append(path)
            names[path] = match[1]
        else:
            skipped.append(relative.as_posix())
    if not inputs:
        raise InputError(f"{folder} has no .in files")
    if stray := next((paths[0] for name, paths in answers.items() if name not in inputs), None):
        raise InputError(f"{stray} has no input. Add {Path(names[stray]).name}.in beside it, or remove it.")
    cases = []
    for name in sorted(inputs, key=_natural):
        first = inputs[name][0]
        if not answers[name]:
            stem = Path(names[first]).name
            raise InputError(f"{first} has no answer. Add {stem}.ans or {stem}.out beside it.")
        for kind, paths in (("input", inputs[name]), ("answer", answers[name])):
            if len(paths) > 1:
                raise InputError(f"{paths[0]} and {paths[1]} are both the {kind} of one case. Remove one.")
        cases.append(Case(names[first], _lines(first), _lines(answers[name][0])))
    return cases, skipped
