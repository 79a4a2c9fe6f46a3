"""Judge0's key and its shapes of error."""

from collections.abc import Iterator

from aiohttp import web

from contracts.judge0_wire import Judge0Error
from proxy.api.admission.access import bearer
from proxy.api.admission.dialect import Dialect
from proxy.api.judge0 import information, languages, submissions
from proxy.api.replies import RefusedError, json_reply
from proxy.settings.server import AccessSettings


def _offered(request: web.Request, access: AccessSettings) -> Iterator[str | None]:
    yield request.headers.get(access.authn_header)
    yield request.query.get(access.authn_header)
    yield request.headers.get("X-RapidAPI-Key")
    yield bearer(request)


def _refuse(refusal: RefusedError) -> web.Response:
    """Where Judge0 sends an empty body, or one by the Accept header, this always says why."""
    if refusal.status in (404, 405):
        return json_reply(Judge0Error(status=404, error="Not Found"), 404)
    message = str(refusal).encode(errors="replace").decode()  # it may quote bytes that are not UTF-8
    if refusal.code.startswith("malformed"):
        return json_reply(Judge0Error(status=400, error=message), 400)
    return json_reply(Judge0Error(error=message), refusal.status)


JUDGE0 = Dialect(
    routes=(*submissions.routes, *languages.routes, *information.routes),
    base="",
    keys=lambda access: access.judge0_keys,
    offered=_offered,
    how_to_send=lambda access: f"in the {access.authn_header} header",
    refuse=_refuse,
)
