"""Comparing a program's output with what was expected."""

import codecs
import re

BLANK = b" \t\r\n\v\f\0"
# The look-behind makes a run of blanks cost one pass, not one for each of its bytes.
LINE_END_BLANKS = re.compile(rb"(?<![ \t\r\v\f\0])[ \t\r\v\f\0]++(?=\n)")


def _trimmed(text: bytes) -> bytes:
    return LINE_END_BLANKS.sub(b"", text.removeprefix(codecs.BOM_UTF8).rstrip(BLANK))


def same_lines(output: bytes, expected: bytes) -> bool:
    """Judge0's rule: blanks at the end of a line and blank lines at the end do not count."""
    return output == expected or _trimmed(output) == _trimmed(expected)
