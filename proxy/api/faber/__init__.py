"""Faber's dialect: its key and its shape of error, which all routes under /api/v1 share."""

from aiohttp import hdrs, web

from contracts.faber import ErrorReply
from proxy.api import access
from proxy.api.context import CALLER
from proxy.api.replies import RefusedError, json_reply
from proxy.settings.server import AccessSettings

BASE = "/api/v1"


def authenticate(request: web.Request, settings: AccessSettings) -> None:
    key: str | None = ""
    if settings.faber_keys and access.needs_key(request):
        key = access.matching_key([access.bearer(request)], settings.faber_keys)
        if not key:
            raise RefusedError(401, "unauthorized", "Send a valid key, as `Authorization: Bearer KEY`")
    request[CALLER] = access.caller_of(request, key or "", settings)


def refuse(refusal: RefusedError) -> web.Response:
    reply = json_reply(ErrorReply(refusal.code, str(refusal)), refusal.status)
    reply.headers.update(refusal.headers)
    if refusal.status == 401:
        reply.headers[hdrs.WWW_AUTHENTICATE] = "Bearer"
    return reply
