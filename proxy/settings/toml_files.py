"""Reading a TOML file that an operator wrote."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from contracts.errors import SetupError


def _look_alike(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Text from a web page has spaces and quotes that only look right. The line may hold a key, so it is not shown."""
    place = re.search(r"line (\d+), column (\d+)\)$", str(error))
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if found.isascii() else f". The character there is {unicodedata.name(found, ascii(found))}: retype it."


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except (OSError, ValueError) as error:
        cause = _look_alike(text, error) if isinstance(error, tomllib.TOMLDecodeError) else ""
        raise SetupError(f"Cannot read {path} as TOML in UTF-8: {error}{cause}") from None
