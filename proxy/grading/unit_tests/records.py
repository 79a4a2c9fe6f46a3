"""What an adapter writes among a run's output. resolvers/unit-tests.md describes each record."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from contracts.grading import MAX_CASES

Scope = Annotated[tuple[str | Annotated[int, Meta(ge=0, lt=MAX_CASES)], ...], Meta(max_length=3)]
"""A unit, a test of it and a case of that, or the start of these."""
MOST_RECORDS = 10 * MAX_CASES


class _Record(Struct, frozen=True, array_like=True, tag=str.lower):
    pass


class Test(_Record, frozen=True):
    """One that the author's files declare."""

    unit: str
    key: str
    name: str
    cases: tuple[str | None, ...] | None
    """Their names, with None for one that is switched off. None if only a run can count them."""
    as_one: bool = False
    """The submission decides how many there are, so they make one case."""


class Needs(_Record, frozen=True):
    path: str


class Standard(_Record, frozen=True):
    module: str


class Begin(_Record, frozen=True):
    scope: Scope
    others: tuple[Scope, ...] = ()


class End(_Record, frozen=True):
    scope: Scope
    verdict: Literal["accepted", "wrong_answer", "runtime_error", "compile_error", "memory_limit", "skipped"]
    message: str


class Count(_Record, frozen=True):
    unit: str
    key: str
    count: Annotated[int, Meta(ge=0, le=MAX_CASES)]


class Done(_Record, frozen=True):
    pass


Record = Test | Needs | Standard | Begin | End | Count | Done
DECODER = msgspec.json.Decoder(Record)


class Piece(NamedTuple):
    """A record, with the output that came after it. The first piece has no record."""

    record: Record | None
    stdout: bytes
    stderr: bytes


def pieces_of(mark: str, stdout: bytes, stderr: bytes = b"") -> Iterator[Piece]:
    outs, errs = (stream.split(mark.encode(), MOST_RECORDS) for stream in (stdout, stderr))
    yield Piece(None, outs[0], errs[0])
    for out, err in zip(outs[1:], chain(errs[1:], repeat(b"")), strict=False):
        line, _, printed = out.partition(b"\n")
        with suppress(msgspec.DecodeError):  # a limit may have cut it short
            yield Piece(DECODER.decode(line.decode(errors="replace")), printed, err)
