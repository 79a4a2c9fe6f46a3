"""A package's settings. Every value is read as text, so that `1e-6`, `010` and `no` stay as they were typed."""

import difflib
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import yaml

from contracts.errors import InputError
from contracts.plan import KIB
from proxy.packages.tree import Entry
from proxy.packages.upload import Upload

MAX_BYTES = 128 * KIB
MAX_DEPTH = 20
MAX_EXPANDED = 4 * MAX_BYTES
"""Values and their characters, with each alias counted as what it stands for."""
MAX_WORDS_BYTES = 4 * KIB
COST = 16
"""YAML is slow to parse, so each byte counts as this many toward all that is read whole."""


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def _check_size(text: str) -> None:
    total, sizes, starts = 0, dict[str | None, int](), list[tuple[str | None, int]]()
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, MAX_EXPANDED)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value.encode())
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            starts.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = starts.pop()
            sizes[anchor] = total - start
        if total > MAX_EXPANDED or len(starts) > MAX_DEPTH:
            raise ValueError("it nests too deeply, or its aliases stand for too much")


def text_of(content: bytes) -> str:
    """Notepad and PowerShell may write UTF-16, and older packages are in Latin-1."""
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeError:
        text = content.decode("latin-1")
    return text.replace("\r\n", "\n").replace("\0", "")


def number_of(text: str | None, where: str, least: float = 0, most: float = 1e9) -> float:
    try:
        number = float(text or "")
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise InputError(f"{where} is {(text or '')[:40]!r}, and should be a number from {least:.10g} to {most:.0f}")
    return number


@dataclass(frozen=True)
class Settings:
    path: str
    values: dict[str, Any]
    prefix: str = ""

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def where(self, key: str) -> str:
        return f"`{self.prefix}{key[:100]}` in {self.path!r}"

    def text(self, key: str, default: str = "") -> str:
        if not isinstance(value := self.values[key] if key in self else default, str):
            raise InputError(f"{self.where(key)} should be a single value")
        return value.strip()

    def choice(self, key: str, *choices: str) -> str:
        """The first is the default."""
        if (value := self.text(key, choices[0]).lower()) not in choices:
            raise InputError(f"{self.where(key)} is {value[:40]!r}, and should be one of: {', '.join(choices)}")
        return value

    def number(self, key: str, default: float = 0, least: float = 0) -> float:
        return number_of(self.text(key), self.where(key), least) if key in self else default

    def words(self, key: str) -> tuple[str, ...]:
        """From a list, or from text with spaces between them."""
        value = self.values[key] if key in self else []
        words = value.split() if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) and "\0" not in word for word in words):
            raise InputError(f"{self.where(key)} should be words, or a list of them")
        if len(" ".join(words)) > MAX_WORDS_BYTES:
            raise InputError(f"{self.where(key)} is longer than {MAX_WORDS_BYTES} characters")
        return tuple(words)

    def section(self, key: str) -> "Settings":
        return _settings(self.path, self.values.get(key), f"{self.prefix}{key[:100]}.", self.where(key))

    def warn_of_others(self, known: Collection[str], upload: Upload) -> None:
        for key in [key for key in self.values if key not in known][:10]:
            nearest = "".join(f". Is it `{each}`?" for each in difflib.get_close_matches(key[:100], known, 1, 0.8))
            upload.warn(f"{self.where(key)} is not used{nearest}")


def _settings(path: str, values: Any, prefix: str, where: str) -> Settings:
    if not isinstance(values, dict | None):
        raise InputError(f"{where} should hold keys and their values")
    return Settings(path, {str(key): value for key, value in (values or {}).items()}, prefix)


def yaml_of(file: Entry | None, content: bytes | None = None) -> Settings:
    """With no file, there are no settings. `content` takes the place of the file's own."""
    if not file:
        return Settings("", {})
    text = text_of(file.read(MAX_BYTES, COST) if content is None else content)
    try:
        _check_size(text)
        values = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:  # the last four from tags
        raise InputError(f"{file.path!r} is not valid YAML: {' '.join(str(error).split())[:300]}") from None
    return _settings(file.path, values, "", repr(file.path))
