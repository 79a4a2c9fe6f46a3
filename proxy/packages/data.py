"""Cases' files, on their way from the zip to the store."""

import codecs
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import MAX_CASES
from contracts.plan import MIB
from contracts.problems import Case, Content
from proxy.packages.tree import Entry

MAX_REPEATED_BYTES = 32 * MIB
"""Small data is held once for each link to it."""

Keep = Callable[[Iterable[bytes]], Content]
Cleaning = Callable[[Iterable[bytes]], Iterable[bytes]]


def as_text(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """With no byte-order mark, and LF for CRLF."""
    held = b""
    for index, piece in enumerate(pieces):
        text = (held + (piece if index else piece.removeprefix(codecs.BOM_UTF8))).replace(b"\r\n", b"\n")
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held)
    yield held


def as_input(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """With its last line ended, too."""
    last = b"\n"
    for piece in as_text(pieces):
        last = piece[-1:] or last
        yield piece
    yield b"" if last == b"\n" else b"\n"


def check_count(cases: Sized) -> None:
    if len(cases) > MAX_CASES:
        raise InputError(f"The package has more than {MAX_CASES} cases")


class Data:
    def __init__(self, keep: Keep) -> None:
        self._keep = keep
        self._kept: dict[tuple[zipfile.ZipInfo, Cleaning], Content] = {}
        self._repeated_bytes = 0

    def kept(self, file: Entry, cleaning: Cleaning = iter) -> Content:
        key = file.member, cleaning
        if key not in self._kept:
            self._kept[key] = self._keep(filter(None, cleaning(file.pieces())))
        elif isinstance(content := self._kept[key], bytes):
            self._repeated_bytes += len(content)
            if self._repeated_bytes > MAX_REPEATED_BYTES:
                raise InputError(
                    f"With {file.path!r}, links repeat over {MAX_REPEATED_BYTES // MIB} MiB of small files"
                )
        return self._kept[key]

    def case(self, case: Case[Entry], of_input: Cleaning = iter, of_answer: Cleaning = iter) -> Case[Any]:
        expected = self.kept(case.expected, of_answer) if case.expected else None
        return replace(case, stdin=self.kept(case.stdin, of_input), expected=expected)
