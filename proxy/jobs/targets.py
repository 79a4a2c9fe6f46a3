"""Where a callback may go. Anyone who can submit chooses the URL, so by default only the public internet."""

import ipaddress
import re
import socket
import string
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote

from aiohttp import AddrInfoType
from yarl import URL

from contracts.errors import InputError
from proxy.settings.networks import names_and_networks

MAX_URL_LENGTH = 4096
CARRY_IPV4 = tuple(map(ipaddress.IPv6Network, ("::/96", "::ffff:0:0/96", "64:ff9b::/96")))
"""IPv6 addresses that end in an IPv4 address, and lead to it."""
REFUSAL = "{} is a private, loopback or link-local address, and is not in ALLOW_CALLBACK_HOSTS"
ORIGIN_AND_TARGET = re.compile(r"([^:]*:?/*[^/?#]*)([^#]*)")


def url_as_sent(text: str) -> URL:
    """The path and query stay as they are, since they may be signed, but for what a request's line cannot hold.
    Both go in as the path, which alone keeps the ? of an empty query."""
    match = ORIGIN_AND_TARGET.match(text.strip())
    assert match
    origin, target = match.groups()
    return URL(origin).with_path(quote(target, safe=string.punctuation), encoded=True)


def receiver_of(text: str) -> str:
    """The host and port, as they are written."""
    return ORIGIN_AND_TARGET.sub(r"\1", text.strip().partition("#")[0], 1).rpartition("/")[2].rpartition("@")[2].lower()


class Targets:
    def __init__(self, allowed: Iterable[str]) -> None:
        self._names, self._networks = names_and_networks(allowed)

    def trusts(self, url: URL) -> bool:
        """A listed name is trusted wherever it leads."""
        return url.raw_host in self._names

    def permits(self, host: str) -> bool:
        address = ipaddress.ip_address(host)
        if isinstance(address, ipaddress.IPv6Address) and not address.is_loopback:
            if any(address in network for network in CARRY_IPV4):
                address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
            else:
                address = address.sixtofour or address
        special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
        return (address.is_global and not special) or address in self._networks

    def check_url(self, text: str) -> None:
        """Refuses at once what can be seen to be wrong. A name is checked when it is connected to."""
        try:
            url = url_as_sent(text[:MAX_URL_LENGTH])
            host = url.host if url.scheme in ("http", "https") and url.port else None
        except ValueError:
            host = None
        if not host or len(text) > MAX_URL_LENGTH or "\0" in text:
            raise InputError(f"is not an http or https URL of at most {MAX_URL_LENGTH} characters")
        with suppress(ValueError):
            if not self.permits(host):
                raise InputError(REFUSAL.format(host))

    def open_socket(self, address: AddrInfoType) -> socket.socket:
        """The check is on the very address that is connected to, so a name cannot change its mind."""
        family, kind, protocol, _, (host, *_) = address
        if not self.permits(str(host)):
            raise PermissionError(0, REFUSAL.format(host))
        return socket.socket(family, kind, protocol)
