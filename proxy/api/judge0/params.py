"""A request's parameters as Rails gathers them: a body in any of three forms, under the query."""

import codecs
import re
from typing import Any
from urllib.parse import unquote_to_bytes

import msgspec
from aiohttp import web

from contracts.errors import InputError
from proxy.api import bodies
from proxy.api.judge0 import settings_of
from proxy.concurrency.threads import compute

Params = dict[str, Any]
DECODER: msgspec.json.Decoder[Params | list[Any]] = msgspec.json.Decoder(Params | list[Any])
MAX_FORM_FIELDS = 1000
FORM_PIECE = re.compile(rb".{1,65536}[^%]*", re.DOTALL)


async def read(request: web.Request) -> Params:
    if not request.body_exists:
        return dict(request.query)
    allowance = bodies.Allowance(settings_of(request).max_body_bytes, "MAX_BODY_BYTES")
    params: Params
    if request.content_type == "multipart/form-data":
        params = {part.name or "": content for part, content in await bodies.parts(request, allowance)}
    else:
        body, kind = await bodies.read(request, allowance), request.content_type
        params = await compute(lambda: _decode(body, kind), slow=bodies.is_large(request))
    return params | dict(request.query)


def _unquote(text: bytes) -> bytes:
    """In pieces that never cut an escape, as urllib makes an object of every escape in what it is given."""
    return b"".join(unquote_to_bytes(piece[0]) for piece in FORM_PIECE.finditer(text.replace(b"+", b" ")))


def _decode(body: bytes, content_type: str) -> Params:
    is_json = body[:64].removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))  # curl labels it a form
    if content_type == "application/x-www-form-urlencoded" and not is_json:
        if body.count(b"&") > MAX_FORM_FIELDS:
            raise InputError(f"The form has more than {MAX_FORM_FIELDS} fields")
        pairs = (pair.partition(b"=") for pair in body.split(b"&"))
        return {_unquote(name).decode(errors="replace"): _unquote(value) for name, _, value in pairs}
    sent = bodies.decode(body, DECODER) if body and not body.isspace() else {}
    return sent if isinstance(sent, dict) else {}  # Rails finds no parameter in a bare array


def text_of(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value if isinstance(value, str) else ""


def flag(params: Params, name: str) -> bool:
    """As in Judge0, only the string `true` counts."""
    return text_of(params.get(name)) == "true"
