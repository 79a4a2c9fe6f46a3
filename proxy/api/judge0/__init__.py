"""Judge0's dialect. It is served at the root, and again at /extra."""

from aiohttp import web

from proxy.api.admission import access
from proxy.api.context import SERVICE
from proxy.api.replies import RefusedError
from proxy.settings.judge0 import Judge0Settings


def is_extra(request: web.Request) -> bool:
    return "extra" in request.match_info.get("catalogue", "")


def settings_of(request: web.Request) -> Judge0Settings:
    return request.app[SERVICE].settings.of_judge0(is_extra(request))


def path(pattern: str) -> str:
    """A route as Rails would match it: with doubled or trailing slashes, or .json on the end."""
    return "/{catalogue:/*(?:extra/+)?}" + pattern + r"{suffix:(?:\.json)?/*}"


def authorize(request: web.Request) -> None:
    settings = request.app[SERVICE].settings.access
    name = settings.authz_header
    if not access.matching_key([request.headers.get(name), request.query.get(name)], settings.authz_token):
        raise RefusedError(403, "forbidden", f"Send one of AUTHZ_TOKEN, in the {name} header")
