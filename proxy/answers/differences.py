"""Where two texts first differ, in words that show a difference which the eye would miss."""

import json
import operator
import string
import unicodedata
from collections.abc import Callable
from itertools import takewhile

from contracts.grading import TextComparison
from proxy.answers import compare
from proxy.programs.program import clean

QUOTED = 30
NEAR_BYTES = 2048
"""On each side of a difference: more than any message looks at."""
LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
SELECTORS = "\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}"


def _quoted(text: str | None, start: int, quote: Callable[[str], str]) -> str:
    if text is None:
        return "nothing"
    part = text[start : start + QUOTED]
    return f"{'...' if start else ''}{quote(part)}{'...' if text[start + QUOTED :] else ''}"


def _looks(text: str) -> str:
    visible = (each for each in text if unicodedata.category(each) not in ("Cf", "Cc") and each not in SELECTORS)
    return unicodedata.normalize("NFKC", "".join(visible))


def of_texts(got: str | None, wanted: str | None, ignore_case: bool = False) -> str:
    one, other = ((text or "").translate(LOWER) if ignore_case else text or "" for text in (got, wanted))
    same = sum(takewhile(bool, map(operator.eq, one, other)))
    start = same - QUOTED // 3 if same >= QUOTED else 0
    words, escaped = (
        f"expected {_quoted(wanted, start, how)}, got {_quoted(got, start, how)}" for how in (repr, ascii)
    )
    if got is None or wanted is None or (got[same : same + 1] + wanted[same : same + 1]).isascii():
        return words
    near = [text[start : same + 10 * QUOTED] for text in (got, wanted)]
    if len({unicodedata.normalize("NFC", text)[:QUOTED] for text in near}) == 1:
        return f"{escaped}. They look the same, but are in different Unicode normal forms"
    if len({_looks(text)[:QUOTED] for text in near}) == 1:
        return f"{escaped}. They differ in a character that is invisible, or looks like another"
    return words if escaped == words else f"{words} (with escapes: {escaped})"  # another script's letter can look alike


def of_look_alikes(got: object, wanted: object) -> str | None:
    """For two values as JSON shows them, if they differ only in what the eye would miss."""
    one, other = (json.dumps(value, ensure_ascii=False) for value in (got, wanted))
    if one == other or (one.isascii() and other.isascii()) or _looks(one) != _looks(other):
        return None
    return f"As JSON: {of_texts(one, other)}"


def _same_bytes(got: bytes, wanted: bytes, ignore_case: bool) -> int:
    """How many they start with."""
    for start in range(0, min(len(got), len(wanted)), compare.PIECE_BYTES):
        parts = [text[start : start + compare.PIECE_BYTES] for text in (got, wanted)]
        one, other = map(bytes.lower, parts) if ignore_case else parts
        if one != other:
            return start + sum(takewhile(bool, map(operator.eq, one, other)))
    return min(len(got), len(wanted))


def _worded(output: bytes, answer: bytes, how: TextComparison) -> str | None:
    if not (difference := compare.first_difference(output, answer, how)):
        return None
    number, got, wanted = difference
    at = _same_bytes(got or b"", wanted or b"", how.ignore_case)
    near = slice(max(0, at - NEAR_BYTES), at + NEAR_BYTES)
    one, other = (None if side is None else side[near].decode(errors="replace") for side in (got, wanted))
    return f"{'Word' if how.by_words else 'Line'} {number}: {of_texts(one, other, how.ignore_case)}"


def of_lines(output: bytes, answer: bytes) -> str:
    return _worded(output, answer, TextComparison()) or ""


def of_output(output: bytes, expected: bytes, how: TextComparison) -> str | None:
    """None if the output is right."""
    return None if output == expected else _worded(output, clean(expected), how)
