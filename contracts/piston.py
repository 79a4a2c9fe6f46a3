"""Piston's API on the wire. docs/piston.md and docs/live.md describe it."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

Stage = Literal["compile", "run"]
Limit = Literal["cpu_time", "wall_time", "idle_time", "memory", "processes", "output"]
Cells = Annotated[int, Meta(ge=1, le=10_000)]


class PistonError(Struct, frozen=True):
    message: str


class Size(Struct, frozen=True):
    cols: Cells
    rows: Cells


class Additions(Struct, frozen=True):
    """Ours, in `init`."""

    tty: bool | None = None
    cols: Cells | None = None
    rows: Cells | None = None


class Ending(Struct, frozen=True, kw_only=True):
    code: int | None
    signal: str | None
    status: Literal["RE", "SG", "TO", "OL", "EL"] | None
    message: str | None
    cpu_time: int
    wall_time: int
    memory: int
    limit: Limit | None


class StageReply(Ending, frozen=True, kw_only=True):
    stdout: str
    stderr: str
    output: str


class ExecutionReply(Struct, frozen=True):
    language: str
    version: str
    run: StageReply
    compile: StageReply | UnsetType = UNSET


class SourceFile(Struct, frozen=True):
    content: str
    name: str | None = None
    encoding: Literal["utf8", "base64", "hex"] | None = None


class ExecutionRequest(Struct, frozen=True, kw_only=True):
    """For the reference. The server takes looser bodies too."""

    language: str
    version: str | None = None
    files: list[SourceFile]
    stdin: str | None = None
    args: list[str] | None = None
    compile_timeout: float | None = None
    compile_cpu_time: float | None = None
    compile_memory_limit: float | None = None
    run_timeout: float | None = None
    run_cpu_time: float | None = None
    run_memory_limit: float | None = None


class Runtime(Struct, frozen=True):
    language: str
    version: str
    aliases: list[str]


class Package(Struct, frozen=True):
    language: str
    language_version: str
    installed: bool
