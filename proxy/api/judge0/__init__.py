"""Judge0's dialect: its keys and its shapes of error. It is served at the root, and again at /extra."""

from aiohttp import web

from contracts.judge0_wire import Judge0Error
from proxy.api import access
from proxy.api.context import CALLER, SERVICE
from proxy.api.replies import RefusedError, json_reply
from proxy.settings.judge0 import Judge0Settings
from proxy.settings.server import AccessSettings


def is_extra(request: web.Request) -> bool:
    return "extra" in request.match_info.get("catalogue", "")


def settings_of(request: web.Request) -> Judge0Settings:
    return request.app[SERVICE].settings.of_judge0(is_extra(request))


def path(pattern: str) -> str:
    """A route as Rails would match it: with doubled or trailing slashes, or .json on the end."""
    return "/{catalogue:/*(?:extra/+)?}" + pattern + r"{suffix:(?:\.json)?/*}"


def authenticate(request: web.Request, settings: AccessSettings) -> None:
    key: str | None = ""
    if settings.judge0_keys and access.needs_key(request):
        name = settings.authn_header
        offered = (request.headers.get(name), request.query.get(name), request.headers.get("X-RapidAPI-Key"))
        if not (key := access.matching_key([*offered, access.bearer(request)], settings.judge0_keys)):
            raise RefusedError(401, "unauthorized", f"Send a valid key, in the {name} header")
    request[CALLER] = access.caller_of(request, key or "", settings)


def authorize(request: web.Request) -> None:
    settings = request.app[SERVICE].settings.access
    name = settings.authz_header
    if not access.matching_key([request.headers.get(name), request.query.get(name)], settings.authz_token):
        raise RefusedError(403, "forbidden", f"Send one of AUTHZ_TOKEN, in the {name} header")


def refuse(refusal: RefusedError) -> web.Response:
    """Where Judge0 sends an empty body, or one by the Accept header, this always says why."""
    if refusal.status in (404, 405):
        return json_reply(Judge0Error(status=404, error="Not Found"), 404)
    message = str(refusal).encode(errors="replace").decode()  # it may quote bytes that are not UTF-8
    if refusal.code.startswith("malformed"):
        return json_reply(Judge0Error(status=400, error=message), 400)
    return json_reply(Judge0Error(error=message), refusal.status)
