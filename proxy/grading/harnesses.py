"""What runs beside a submission: the folders of resolvers/, each with a TOML file for a kind of problem."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import msgspec

import resolvers
from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import File
from proxy.programs import program
from proxy.programs.program import Program, words_of

ROOT = Path(resolvers.__file__).parent
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ROOT),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
TEMPLATES.filters["sub"] = lambda text, pattern, replacement: re.sub(pattern, replacement, text, flags=re.MULTILINE)


class Harness(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What it leaves out of these is as in the language's own file."""

    compile: str | None = None
    run: str | None = None
    env: dict[str, str] = {}
    source_file: str = ""
    main_class: str = "Main"
    not_code: str = "(?!)"
    """A pattern for comments and string literals."""

    def program(self, language: Language, files: Sequence[File]) -> Program:
        names = {"source_file": self.source_file or language.source_file or "", "main_class": self.main_class}
        return Program(
            msgspec.structs.replace(language, env=language.env | self.env),
            tuple(files),
            words_of(language.compile if self.compile is None else self.compile),
            words_of(self.run or language.run),
            names=names,
        )

    def code_of(self, source: str) -> str:
        """The source with its comments and strings blanked, and so with everything else where it was."""
        return re.sub(self.not_code, lambda match: re.sub(r"[^\n]", " ", match[0]), source)


H = TypeVar("H", bound=msgspec.Struct)


@cache
def languages_with(kind: str, having: str = "") -> list[str]:
    keys = sorted(path.parent.name for path in ROOT.glob(f"*/{kind}.toml"))
    return [key for key in keys if not having or having in _table(key, kind)]


@cache
def _text(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


@cache
def _table(key: str, kind: str) -> dict[str, Any]:
    """With what it leaves out taken from the language that it is `like`."""
    table = tomllib.loads(_text(f"{key}/{kind}.toml"))
    return _table(table.pop("like"), kind) | table if "like" in table else table


def load(language: Language, kind: str, shape: type[H], optional: bool = False) -> H:
    if language.key in (served := languages_with(kind)):
        return msgspec.convert(_table(language.key, kind), shape)
    if not optional:
        raise InputError(f"`language`: this route serves {', '.join(served)}")
    return shape()


def render(language: Language, name: str, context: dict[str, Any]) -> str:
    """A file of the language's folder, or of another's if its name has one. It is a template if it ends in .j2."""
    path = name if "/" in name else f"{language.key}/{name}"
    return TEMPLATES.get_template(path).render(context) if name.endswith(".j2") else _text(path)


def clean(text: str) -> str:
    return program.clean(text.encode()).decode()
