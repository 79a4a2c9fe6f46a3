"""Keys in a URL, for clients that cannot set a header. The log has a route's pattern, and never the URL."""

from contextlib import suppress

from aiohttp import BasicAuth, hdrs, web

from proxy.api.admission.access import bearer

HOW_TO_SEND = "as `Authorization: KEY`, or with `/key/KEY` before the path"


def keyed(path: str) -> str:
    """A route's pattern, with `/key/KEY` allowed before it and a slash after it."""
    return "/{keyed:(?:key/[^/]+/+)?}" + path.removeprefix("/") + "{suffix:/?}"


def offered(request: web.Request) -> list[str]:
    """Clients turn `http://x:KEY@host` into Basic authentication."""
    keys = [bearer(request), request.match_info.get("keyed", "").removeprefix("key/").rstrip("/")]
    with suppress(ValueError):
        basic = BasicAuth.decode(request.headers.get(hdrs.AUTHORIZATION, ""))
        keys.append(basic.password or basic.login)
    return keys
