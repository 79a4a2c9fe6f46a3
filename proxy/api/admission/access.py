"""Who may call: by address and by origin."""

import hmac
import ipaddress
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from aiohttp import hdrs, web

from proxy.api.admission.forwarding import Client, proxy_mark
from proxy.api.replies import RefusedError
from proxy.settings import Settings
from proxy.settings.server import AccessSettings

METHODS = "GET, HEAD, POST, PUT, DELETE, OPTIONS"


@lru_cache(256)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost" or host.lower().endswith(".localhost")


@lru_cache(256)
def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _listed(origin: str, entries: Iterable[str]) -> bool:
    """An entry is a whole origin, or one without its scheme, as Judge0 takes them."""
    forms = {"*", origin.lower(), origin.lower().partition("://")[2]}
    return any(entry.lower().rstrip("/") in forms for entry in entries)


def origin_allowed(origin: str, access: AccessSettings) -> bool:
    if _listed(origin, access.disallow_origin):
        return False
    if access.allow_origin:
        return _listed(origin, access.allow_origin)
    return bool(access.faber_keys) or is_loopback(_host_of(origin))


def is_preflight(request: web.Request) -> bool:
    return request.method == hdrs.METH_OPTIONS and hdrs.ACCESS_CONTROL_REQUEST_METHOD in request.headers


def _cors_headers(request: web.Request, access: AccessSettings) -> dict[str, str]:
    origin = request.headers.get(hdrs.ORIGIN)
    if not origin or not origin.isascii() or not origin_allowed(origin, access):
        return {}
    anyone = not access.disallow_origin and origin_allowed("*", access)
    headers = {
        "Access-Control-Allow-Origin": "*" if anyone else origin,
        "Access-Control-Expose-Headers": "Retry-After, X-Request-Id",
        "Vary": "Origin",
    }
    if is_preflight(request):
        headers |= {"Access-Control-Allow-Methods": METHODS, "Access-Control-Max-Age": "7200"}
        if (asked := request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_HEADERS, "")) and asked.isascii():
            headers["Access-Control-Allow-Headers"] = asked
    return headers


def stamp(request: web.Request, reply: web.StreamResponse, request_id: str, access: AccessSettings) -> None:
    """Adds the headers that every reply has. A route that streams calls this itself."""
    reply.headers["X-Request-Id"] = request_id
    reply.headers["X-Content-Type-Options"] = "nosniff"
    reply.headers.update(_cors_headers(request, access))


def _check_address(client: Client | None, access: AccessSettings) -> None:
    if not client:
        message = "ALLOW_IP and DISALLOW_IP need the client's address. Have the proxy add it to X-Forwarded-For."
        raise RefusedError(403, "forbidden", message)
    if client.address in access.disallow_ip or (access.allow_ip and client.address not in access.allow_ip):
        raise RefusedError(403, "forbidden", f"{client.text} is shut out by ALLOW_IP or DISALLOW_IP")


def check_origin(request: web.Request, access: AccessSettings) -> None:
    origin, host = request.headers.get(hdrs.ORIGIN), request.headers.get(hdrs.HOST, "")
    if origin and origin.partition("://")[2] != host and not origin_allowed(origin, access):
        advice = "Add it" if access.faber_keys else "Set a key, or add it"
        raise RefusedError(403, "forbidden", f"This origin is not allowed. {advice} to ALLOW_ORIGIN.")


def check_caller(request: web.Request, client: Client | None, settings: Settings) -> None:
    access = settings.access
    if access.allow_ip or access.disallow_ip:
        _check_address(client, access)
    if access.faber_keys:
        return
    # With no key, any page that the operator visits could post a form here: that needs no
    # preflight. Or it could have its own name resolve to this machine.
    check_origin(request, access)
    if settings.server.allow_no_key:
        return
    if not is_loopback(_host_of(f"//{request.headers.get(hdrs.HOST, '')}")):
        message = "With no key the server answers only to localhost. Set a key, or pass --allow-no-key."
        raise RefusedError(403, "forbidden", message)
    if mark := proxy_mark(request):
        message = f"With no key the server answers no proxy, and this has {mark}. Set a key, or pass --allow-no-key."
        raise RefusedError(403, "forbidden", message)


def bearer(request: web.Request) -> str:
    """The Authorization header's key, which may be bare."""
    value = request.headers.get(hdrs.AUTHORIZATION, "").strip()
    return value[7:].lstrip() if value[:7].lower() == "bearer " else value


def matching_key(offered: Iterable[str | None], keys: Iterable[str]) -> str | None:
    candidates = [value.encode(errors="replace") for value in offered if value]
    return next((key for key in keys for value in candidates if hmac.compare_digest(key.encode(), value)), None)
