"""A request's parameters as Rails gathers them: a body in any of three forms, under the query."""

from typing import Any
from urllib.parse import parse_qsl

import msgspec
from aiohttp import web

from contracts.errors import InputError
from proxy.api import bodies
from proxy.api.judge0 import settings_of
from proxy.api.replies import RefusedError
from proxy.judging import fields
from proxy.store.submissions import Parts

Params = dict[str, Any]
DECODER = msgspec.json.Decoder(Params)
MAX_FORM_FIELDS = 1000


async def read(request: web.Request) -> Params:
    if not request.body_exists:
        return dict(request.query)
    allowance = bodies.Allowance(settings_of(request).max_body_bytes, "MAX_BODY_BYTES")
    params: Params
    if request.content_type == "multipart/form-data":
        params = {part.name or "": content async for part, content in bodies.parts(request, allowance)}
    else:
        params = _decode(await bodies.read(request, allowance), request.content_type)
    return params | dict(request.query)


def _decode(body: bytes, content_type: str) -> Params:
    # curl labels whatever it is given as a form.
    if content_type == "application/x-www-form-urlencoded" and not body[:64].lstrip().startswith(b"{"):
        if body.count(b"&") > MAX_FORM_FIELDS:
            raise InputError(f"The form has more than {MAX_FORM_FIELDS} fields")
        # Latin-1 carries each byte through unchanged, and a field may hold any bytes.
        pairs = parse_qsl(body.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
        return {name: value.encode("latin-1") for name, value in pairs}
    return bodies.decode(body, DECODER) if body.strip() else {}


def text_of(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value if isinstance(value, str) else ""


def flag(params: Params, name: str) -> bool:
    """As in Judge0, only the string `true` counts."""
    return text_of(params.get(name)) == "true"


def requested_fields(params: Params) -> list[str]:
    names = [name for word in text_of(params.get("fields")).split(",") if (name := word.strip())]
    known = (*fields.ALL, *fields.BY_NAME_ONLY)
    if invalid := [name for name in names[:100] if name not in (*known, "*")]:
        raise RefusedError(400, "bad_request", f"invalid fields: [{', '.join(invalid)}]")
    wanted = {*names, *(fields.ALL if "*" in names else ())} or set(fields.DEFAULT)
    return [name for name in known if name in wanted]


def parts_for(names: list[str]) -> Parts:
    return Parts(submission=not fields.OF_SUBMISSION.isdisjoint(names), filesystem=fields.FILESYSTEM in names)
