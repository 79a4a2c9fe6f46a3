"""How a route is described."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Struct


class Media(NamedTuple):
    """A body that is not JSON."""

    content_type: str
    schema: Mapping[str, Any] = {"type": "string"}


class Reply(NamedTuple):
    meaning: str
    shapes: tuple[Any, ...] = ()
    """Types from `contracts` and Media, of which the body is any one; or none for no body."""


class Parameter(NamedTuple):
    name: str
    shape: Any
    meaning: str
    required: bool = False
    example: object = None


class Operation(Struct, frozen=True):
    route: str
    """A method and a path."""
    name: str
    summary: str
    replies: Mapping[int, Reply]
    """Those that the dialect's own do not cover."""
    description: str = ""
    parameters: tuple[Parameter, ...] = ()
    body: tuple[Any, ...] = ()
    example: object = None
    example_reply: object = None
    """For the parameters' examples. It may leave out fields."""
    privileged: bool = False


class Dialect(Struct, frozen=True, kw_only=True):
    title: str
    description: str
    operations: tuple[Operation, ...]
    schemes: tuple[str, ...]
    """The ways to send its key."""
    errors: Mapping[int, Reply]
    """What any route that takes a key may answer."""
    body_errors: Mapping[int, Reply] = {}
    """What any route that takes a body may answer too."""
    mounts: tuple[str, ...] = ()
    """Where else it is served."""


def reply(meaning: str, *shapes: Any) -> Reply:
    return Reply(meaning, shapes)


NO_ROOM = "The reply is large, and `INFLIGHT_MAX_BYTES` has no room for it. Retry after `Retry-After`"
TEXT = Media("text/plain")
