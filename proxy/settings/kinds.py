"""Kinds of setting. A function in an annotation turns the text into what msgspec then checks."""

import os
import re
from typing import Annotated

from msgspec import Meta

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
LARGEST = 2**40


def size_bytes(text: str) -> int:
    if not (match := re.fullmatch(r"(\d{1,15}(?:\.\d+(?= ?[KMG]))?) ?(?:([KMG])i?)?B?", text, re.IGNORECASE)):
        raise ValueError("expected a number of bytes, or a size such as 256M")
    return int(float(match[1]) * 2 ** (10 * " KMG".index((match[2] or " ").upper())))


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def word_list(text: str) -> list[str]:
    return text.replace(",", " ").split()


Count = Annotated[int, Meta(ge=1, le=LARGEST)]
Size = Annotated[int, Meta(ge=1, le=LARGEST), size_bytes]
SizeOrZero = Annotated[int, Meta(ge=0, le=LARGEST), size_bytes]
Words = Annotated[tuple[str, ...], word_list]
