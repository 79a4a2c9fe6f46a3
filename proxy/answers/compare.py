"""Comparing a program's output with what was expected."""

import codecs
import math
import re
import sys
from io import BytesIO
from itertools import zip_longest

NUMBER = re.compile(rb"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
BLANK = b" \t\r\n\v\f\0"


def same_lines(output: bytes, expected: bytes) -> bool:
    """Judge0's rule: blanks at the end of a line and blank lines at the end do not count."""
    output, expected = (text.removeprefix(codecs.BOM_UTF8).rstrip(BLANK) for text in (output, expected))
    if output == expected:
        return True
    # Line by line, as one regular expression over megabytes would hold up every other thread.
    pairs = zip_longest(BytesIO(output), BytesIO(expected))
    return all(line and other and line.rstrip(BLANK) == other.rstrip(BLANK) for line, other in pairs)


def close(got: float, wanted: float, tolerance: float | None) -> bool:
    """The tolerance is absolute up to 1, and relative above. NaN is close to nothing."""
    if not tolerance or abs(got) > sys.float_info.max:
        return got == wanted
    return abs(got - wanted) <= tolerance * max(1, abs(wanted))


def same_token(got: bytes, wanted: bytes, tolerance: float) -> bool:
    if got == wanted or not (tolerance and NUMBER.fullmatch(got) and NUMBER.fullmatch(wanted)):
        return got == wanted
    finite = math.isfinite(float(got)) and math.isfinite(float(wanted))
    return finite and close(float(got), float(wanted), tolerance)


def same_tokens(output: bytes, expected: bytes, tolerance: float | None) -> bool:
    got, wanted = output.split(), expected.split()
    if not tolerance or len(got) != len(wanted):
        return got == wanted
    return all(same_token(*pair, tolerance) for pair in zip(got, wanted, strict=True))
