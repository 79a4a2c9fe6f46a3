"""Where two texts first differ, in words that show a difference which the eye would miss."""

import codecs
import json
import operator
import unicodedata
from collections.abc import Callable
from io import BytesIO
from itertools import takewhile, zip_longest

from contracts.grading import TextComparison
from proxy.answers import compare
from proxy.programs.program import clean

QUOTED = 30
SELECTORS = "\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}"


def _quoted(text: str | None, start: int, quote: Callable[[str], str]) -> str:
    if text is None:
        return "nothing"
    part = text[start : start + QUOTED]
    return f"{'...' if start else ''}{quote(part)}{'...' if text[start + QUOTED :] else ''}"


def _looks(text: str) -> str:
    visible = (each for each in text if unicodedata.category(each) not in ("Cf", "Cc") and each not in SELECTORS)
    return unicodedata.normalize("NFKC", "".join(visible))


def of_texts(got: str | None, wanted: str | None) -> str:
    same = sum(takewhile(bool, map(operator.eq, got or "", wanted or "")))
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


def _first(unit: str, got: list[bytes], wanted: list[bytes], tolerance: float = 0) -> str:
    for number, pair in enumerate(zip_longest(got, wanted), 1):
        if None in pair or not compare.same_token(pair[0], pair[1], tolerance):
            texts = (None if side is None else side.decode(errors="replace") for side in pair)
            return f"{unit} {number}: {of_texts(*texts)}"
    return ""


def of_lines(output: bytes, answer: bytes, exactly: bool = False) -> str:
    blank, mark = (b"", b"") if exactly else (compare.BLANK, codecs.BOM_UTF8)
    texts = (text.removeprefix(mark).rstrip(blank) for text in (output, answer))
    got, wanted = ([line.rstrip(blank) for line in BytesIO(text)] for text in texts)
    return _first("Line", got, wanted)


def of_output(output: bytes, expected: bytes, how: TextComparison) -> str | None:
    """None if the output is right."""
    if output == expected:
        return None
    wanted = clean(expected)
    if how.mode == "tokens":
        same = compare.same_tokens(output, wanted, how.tolerance)
        return None if same else _first("Word", output.split(), wanted.split(), how.tolerance or 0)
    same = output == wanted if how.mode == "exact" else compare.same_lines(output, wanted)
    return None if same else of_lines(output, wanted, exactly=how.mode == "exact")
