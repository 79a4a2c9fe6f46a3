"""A language's data file. docs/languages.md describes each field."""

import re
import shlex
from typing import Annotated, Literal

from msgspec import Meta, Struct

from contracts.plan import CORE_IMAGE


class SelfTest(Struct, frozen=True, forbid_unknown_fields=True):
    source: str
    stdout: str
    stdin: str = ""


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
    run: str | None = None
    env: dict[str, str] = {}
    commands: tuple[str, ...] = ()
    better_for: tuple[str, ...] = ()
    compile_noise: str | None = None
    out_of_memory: str | None = None
    memory_limit_kb: int | None = None
    max_stack_kb: int | None = None
    self_test: SelfTest

    def __post_init__(self) -> None:
        if self.kind != "project" and not (self.source_file and self.run):
            raise ValueError("Expected `source_file` and `run`")
        for field in ("compile", "contest_options", "run", "compile_noise", "out_of_memory"):
            try:
                (re.compile if field in ("compile_noise", "out_of_memory") else shlex.split)(getattr(self, field) or "")
            except (ValueError, re.error) as error:
                raise ValueError(f"`{field}` is malformed: {error}") from None
