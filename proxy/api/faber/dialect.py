"""Faber's key and its shape of error, which all routes under /api/v1 share."""

from aiohttp import hdrs, web

from contracts.faber import ErrorReply
from proxy.api.admission.access import bearer
from proxy.api.admission.dialect import Dialect
from proxy.api.context import SERVICE
from proxy.api.faber import BASE, execute, files
from proxy.api.replies import RefusedError, json_reply


def _refuse(refusal: RefusedError) -> web.Response:
    reply = json_reply(ErrorReply(refusal.code, str(refusal)), refusal.status)
    if refusal.status == 401:
        reply.headers[hdrs.WWW_AUTHENTICATE] = "Bearer"
    return reply


def _count(request: web.Request, status: int) -> None:
    if request.match_info.handler is execute.execute:
        request.match_info.apps[-1][SERVICE].metrics.execute_responses.labels(status).inc()


FABER = Dialect(
    routes=(*execute.routes, *files.routes),
    base=BASE,
    keys=lambda access: access.faber_keys,
    offered=lambda request, _: [bearer(request)],
    how_to_send=lambda _: "as `Authorization: Bearer KEY`",
    refuse=_refuse,
    on_reply=_count,
)
