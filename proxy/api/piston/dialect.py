"""Piston's key and its shape of error."""

from urllib.parse import unquote

from aiohttp import web

from contracts.piston import PistonError
from proxy.api.admission import url_keys
from proxy.api.admission.dialect import Dialect
from proxy.api.piston import BASE, connect, routes
from proxy.api.replies import json_reply

KEY_PROTOCOL = "key."
"""A browser can set no header on a WebSocket but the list of subprotocols. Unlike a URL, that is in nobody's log."""


def _offered(request: web.Request) -> list[str]:
    named = (each.removeprefix(KEY_PROTOCOL) for each in connect.protocols_of(request) if each.startswith(KEY_PROTOCOL))
    return [*url_keys.offered(request), unquote(next(named, ""))]


PISTON = Dialect(
    routes=(*routes.routes, *connect.routes),
    base=BASE,
    keys=lambda access: access.faber_keys,
    offered=lambda request, _: _offered(request),
    how_to_send=lambda _: f"{url_keys.HOW_TO_SEND}, or as the subprotocol `{KEY_PROTOCOL}KEY` of a WebSocket",
    refuse=lambda refusal: json_reply(PistonError(str(refusal)), 400 if refusal.status == 422 else refusal.status),
)
