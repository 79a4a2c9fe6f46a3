"""A program of several files, with no build script."""

from collections.abc import Sequence

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import File
from contracts.problems import Sources
from proxy.programs.program import Program, program_of


def program_of_sources(
    language: Language,
    sources: Sources,
    authors: Sequence[File] = (),
    entry: str | None = None,
    options: Sequence[str] = (),
) -> Program:
    """`authors` are the author's files, and `entry` the author's choice of where to start. Both win."""
    if sources.source is None and language.kind != "project":
        raise InputError("`source` is missing")
    files = {path: File(path, content) for path, content in sources.files.items()} | {
        file.path: file for file in authors
    }
    return program_of(language, sources.source or b"", files.values(), options)
