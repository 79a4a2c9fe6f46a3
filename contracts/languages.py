"""A language's data file. docs/languages.md describes each field."""

import re
import shlex
from typing import Annotated, Literal

from msgspec import Meta, Struct

from contracts.plan import CORE_IMAGE


def _check(table: Struct, commands: tuple[str, ...], patterns: tuple[str, ...]) -> None:
    for field in (*commands, *patterns):
        try:
            (re.compile if field in patterns else shlex.split)(getattr(table, field) or "")
        except (ValueError, re.error) as error:
            raise ValueError(f"`{field}` is malformed: {error}") from None


class SelfTest(Struct, frozen=True, forbid_unknown_fields=True):
    source: str
    stdout: str
    stdin: str = ""


class SourceRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How several files make one program."""

    given: Literal["all", "folder", "entry", "renamed"] = "renamed"
    extensions: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()
    solution: str | None = None
    main: str | None = None
    main_is: Literal["optional", "needed", "unique"] = "optional"
    imports: str = r"\b(?:import|require|include|load|load-file|source|uses?|dofile)\b[ \t(]*+([^\n;#)]*+)"
    compile: str | None = None
    options: str = ""
    check_options: str = ""
    run: str | None = None
    started: str | None = None
    classes: Literal["java", "kotlin", "scala"] | None = None
    utf8: bool = False

    def __post_init__(self) -> None:
        _check(self, ("compile", "options", "check_options", "run"), ("main", "imports"))


class Language(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    key: str
    """The file's name without its suffix; the grading API knows the language by it."""
    name: Annotated[str, Meta(min_length=1)]
    title: str = ""
    aliases: tuple[str, ...] = ()
    ids: tuple[int, ...] = ()
    extra_ids: tuple[int, ...] = ()
    image: str = CORE_IMAGE
    kind: Literal["source", "java", "text", "executable", "project"] = "source"
    source_file: str | None = None
    extensions: tuple[str, ...] = ()
    """Beside that of `source_file`."""
    prelude: str = ""
    compile: str | None = None
    contest_options: str = ""
    contest_launcher: str = ""
    run: str | None = None
    env: dict[str, str] = {}
    commands: tuple[str, ...] = ()
    better_for: tuple[str, ...] = ()
    compile_noise: str | None = None
    out_of_memory: str | None = None
    memory_limit_kb: int | None = None
    max_stack_kb: int | None = None
    sources: SourceRules | None = None
    self_test: SelfTest

    def __post_init__(self) -> None:
        if self.kind != "project" and not (self.source_file and self.run):
            raise ValueError("Expected `source_file` and `run`")
        _check(self, ("compile", "contest_options", "contest_launcher", "run"), ("compile_noise", "out_of_memory"))
