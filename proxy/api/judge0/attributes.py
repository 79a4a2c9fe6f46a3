"""One attribute of a submission, from the many forms that clients send it in. Each raises InputError."""

import base64
import binascii
import math
import shlex

import msgspec

from contracts.errors import InputError
from proxy.api.judge0.params import text_of

MAX_WORDS_LENGTH = 512
BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "off", "0"), False
)
BASE64_PIECE = 2**20
"""A thread gives way to the event loop only between calls."""
FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | bytes) and not value.strip())


def content(value: object, encoded: bool) -> bytes | None:
    if value is None:
        return None
    if isinstance(value, list | dict):
        raise InputError("must be a string")
    if not isinstance(value, bytes):
        value = value.encode(errors="replace") if isinstance(value, str) else msgspec.json.encode(value)
    if not encoded:
        return value
    digits = value.translate(FROM_URL_SAFE, delete=b" \t\r\n").rstrip(b"=")
    try:
        if b"=" in digits:
            raise binascii.Error
        pieces = (digits[at : at + BASE64_PIECE] for at in range(0, len(digits), BASE64_PIECE))
        return b"".join(base64.b64decode(piece + b"=" * (-len(piece) % 4), validate=True) for piece in pieces)
    except binascii.Error:
        raise InputError("is not valid base64") from None


def text(value: object) -> str | None:
    raw = content(value, encoded=False)
    return None if raw is None else raw.decode(errors="replace")


def words(value: object) -> str | None:
    """Options or arguments, to be split as a shell would and never expanded."""
    if not (line := text(value)):
        return line
    if len(line) > MAX_WORDS_LENGTH:
        raise InputError(f"is too long (maximum is {MAX_WORDS_LENGTH} characters)")
    if "\0" in line:
        raise InputError("must not contain a NUL character")
    try:
        shlex.split(line)
    except ValueError:
        raise InputError("has a quote that is not closed, or ends in a backslash") from None
    return line


def number(value: object) -> float:
    try:
        parsed = float(value if isinstance(value, int | float) and not isinstance(value, bool) else text_of(value))
    except (ValueError, OverflowError):
        parsed = math.nan
    if not math.isfinite(parsed):
        raise InputError("is not a number")
    return parsed


def boolean(value: object) -> bool:
    word = (text(value) or "").strip().lower()
    if word not in BOOLEANS:
        raise InputError("must be true or false")
    return BOOLEANS[word]
