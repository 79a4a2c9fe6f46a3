"""Whether a request came through a proxy, and from whom."""

import re
from functools import lru_cache
from typing import NamedTuple

from aiohttp import HttpVersion10, hdrs, web

from proxy.settings.networks import Address, Networks, address_of

PROXY_HEADERS = re.compile(r"forwarded|via|x-real-ip|x-forwarded-.*", re.IGNORECASE)
WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([^:]*):\d+")
MAX_HOPS = 32
MAX_HOP_LENGTH = 100


class Client(NamedTuple):
    address: Address
    text: str
    is_trusted: bool


def proxy_mark(request: web.Request) -> str | None:
    """What shows that it came through a proxy, if anything does. Some proxies leave no mark."""
    if header := next(filter(PROXY_HEADERS.fullmatch, request.headers), None):
        return f"the header {header[:40].encode('ascii', 'replace').decode()}"
    # nginx's default before 1.29.7. A client of HTTP/1.0 has no need to say so, and ApacheBench and curl do not.
    if request.version == HttpVersion10 and request.headers.get(hdrs.CONNECTION, "").lower() == "close":
        return "HTTP/1.0 with Connection: close"
    return None


@lru_cache(4096)
def _client_at(hop: str, trusted: Networks) -> Client:
    match = WITH_PORT.fullmatch(hop)
    address = address_of(match[1] or match[2] or "" if match else hop)
    return Client(address, str(address), address in trusted)


def client_address(request: web.Request, trusted: Networks) -> Client | None:
    """The nearest hop that is not a trusted proxy: what is left of that is the client's own word.
    None if a trusted proxy does not say, or says what is no address."""
    lines = request.headers.getall(hdrs.X_FORWARDED_FOR, ())
    hops = ",".join(lines).rsplit(",", MAX_HOPS) if lines else []
    try:
        client = _client_at(request.remote or "", trusted)
        if client.is_trusted and not hops and proxy_mark(request):
            return None
        while hops and client.is_trusted:
            client = _client_at(hops.pop().strip()[:MAX_HOP_LENGTH], trusted)
    except ValueError:
        return None
    return client
