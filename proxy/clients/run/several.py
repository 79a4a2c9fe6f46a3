"""A program that a user names as a folder, or as several paths."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from contracts.errors import InputError
from contracts.languages import Language
from proxy.clients.sources import trees
from proxy.clients.sources.languages import Languages
from proxy.clients.sources.programs import program_of
from proxy.programs.entries import Reader


def read_program(
    paths: Sequence[Path], name: str | None, languages_dir: str, cases: Path | None, warn: Callable[[str], None]
) -> tuple[Language, dict[str, str]]:
    """Its files have the one that it starts from first. Raises InputError."""
    languages, left_out = Languages(languages_dir), frozenset([cases.resolve()] if cases else [])
    whole = list(dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in paths))
    top = os.path.commonpath([path if path.is_dir() else path.parent for path in whole])
    nodes = [
        trees.node_of(path, left_out)._replace(name=trees.plain("/".join(path.relative_to(top).parts)))
        for path in whole
    ]
    taken = [languages.names.asked_for(name, "--language").key] if name else []
    program = program_of(nodes, (), languages, taken)
    for note in program.notes:
        warn(note)
    language = languages.names.by_key[program.languages[0]]
    try:
        start = Reader(language).own_start({path: program.files[path].encode() for path in program.sources})
    except InputError as error:
        if (start := nodes[0].name) not in program.sources:
            raise InputError(str(error).replace("in `entry`", "first, before the rest")) from None
    return language, {start: program.files[start]} | program.files
