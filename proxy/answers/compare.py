"""Comparing a program's output with what was expected.

Texts are split a piece at a time, as a list of all their words would take many times their size.
"""

import codecs
import math
import operator
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from itertools import compress, count
from typing import NamedTuple

from contracts.grading import TextComparison

NUMBER = re.compile(rb"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
SPACED_WORD = re.compile(rb"\s*+\S++|\s++")
BLANK = b" \t\r\n\v\f\0"
PIECE_BYTES = 32 * 1024


class Difference(NamedTuple):
    """A line or a word of each text, or None where a text has ended."""

    number: int
    got: bytes | None
    wanted: bytes | None


def _exact_lines(text: bytes) -> Iterator[list[bytes]]:
    return iter(partial(BytesIO(text).readlines, PIECE_BYTES), [])


def _lines(text: bytes) -> Iterator[list[bytes]]:
    for lines in _exact_lines(text.removeprefix(codecs.BOM_UTF8).rstrip(BLANK)):
        yield [line.rstrip(BLANK) for line in lines]


def _words(split: Callable[[bytes], list[bytes]], text: bytes) -> Iterator[list[bytes]]:
    start = 0
    while start < len(text):
        word = SPACED_WORD.match(text, start + PIECE_BYTES)
        end = word.end() if word else len(text)
        if words := split(text[start:end]):
            yield words
        start = end


SPLITS: dict[str, Callable[[bytes], Iterator[list[bytes]]]] = {
    "lines": _lines,
    "exact": _exact_lines,
    "tokens": partial(_words, bytes.split),
    "spaced_tokens": partial(_words, SPACED_WORD.findall),
}


def close(got: float, wanted: float, tolerance: float | None) -> bool:
    """The tolerance is absolute up to 1, and relative above. NaN is close to nothing."""
    if not tolerance or abs(got) > sys.float_info.max:
        return got == wanted
    return abs(got - wanted) <= tolerance * max(1, abs(wanted))


def _close_words(got: bytes, wanted: bytes, absolute: float, relative: float) -> bool:
    """Each comes with the space before it, where that counts."""
    word, right_word = got.lstrip(), wanted.lstrip()
    if not (NUMBER.fullmatch(word) and NUMBER.fullmatch(right_word)):
        return False
    if got.removesuffix(word) != wanted.removesuffix(right_word):
        return False
    number, right = float(word), float(right_word)
    finite = math.isfinite(number) and math.isfinite(right)
    return finite and abs(number - right) <= max(absolute, relative * abs(right))


def _first_unlike(got: list[bytes], wanted: list[bytes], how: TextComparison) -> int | None:
    """Within the shorter list."""
    if how.ignore_case and any(map(operator.ne, got, wanted)):
        got, wanted = list(map(bytes.lower, got)), list(map(bytes.lower, wanted))
    unequal = compress(count(), map(operator.ne, got, wanted))
    if not (bounds := how.tolerances):
        return next(unequal, None)
    return next((at for at in unequal if not _close_words(got[at], wanted[at], *bounds)), None)


def first_difference(output: bytes, expected: bytes, how: TextComparison) -> Difference | None:
    if output == expected:
        return None
    outputs, answers = map(SPLITS[how.mode], (output, expected))
    got, wanted, number = next(outputs, []), next(answers, []), 1
    while got and wanted:
        if (at := _first_unlike(got, wanted, how)) is not None:
            return Difference(number + at, got[at], wanted[at])
        same = min(len(got), len(wanted))
        got, wanted, number = got[same:] or next(outputs, []), wanted[same:] or next(answers, []), number + same
    return Difference(number, got[0] if got else None, wanted[0] if wanted else None) if got or wanted else None


def same_lines(output: bytes, expected: bytes) -> bool:
    """Judge0's rule: blanks at the end of a line and blank lines at the end do not count."""
    return first_difference(output, expected, TextComparison()) is None
