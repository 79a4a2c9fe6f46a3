"""What admission needs to know of an API."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from aiohttp import web

from proxy.api.replies import RefusedError
from proxy.settings.server import AccessSettings


class Dialect(NamedTuple):
    routes: Iterable[web.AbstractRouteDef]
    base: str
    """A path that is no route's gets the error of the dialect with the longest base that it starts with."""
    keys: Callable[[AccessSettings], tuple[str, ...]]
    offered: Callable[[web.Request, AccessSettings], Iterable[str | None]]
    """What the request has in each place where a key may be carried."""
    how_to_send: Callable[[AccessSettings], str]
    refuse: Callable[[RefusedError], web.Response]
    on_reply: Callable[[web.Request, int], None] = lambda request, status: None
