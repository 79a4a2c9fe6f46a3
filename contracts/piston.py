"""Piston's API on the wire. docs/live.md describes the messages."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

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
