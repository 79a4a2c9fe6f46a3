"""Lists of addresses, networks and host names."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from yarl import URL

from proxy.settings.kinds import word_list

Address = IPv4Address | IPv6Address
HOST_NAME = re.compile(r"(?:[\w-]+\.)*(?!\d+\.?$)[\w-]+\.?")
"""One that ends in a number is a mistyped address."""


def address_of(text: str) -> Address:
    """An IPv4 address is the same one when it is written as IPv6, as a socket of both kinds writes it."""
    address = ip_address(text.partition("%")[0])  # a zone names an interface, and may be any text
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def _network_of(text: str) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(text, strict=False)
    except ValueError:
        raise ValueError(f"{text} is not an address, or a network such as 10.0.0.0/8") from None
    if isinstance(network, IPv6Network) and (mapped := network.network_address.ipv4_mapped):
        return IPv4Network((mapped, network.prefixlen - 96))
    return network


class Networks:
    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._networks = tuple(map(_network_of, entries))

    def __bool__(self) -> bool:
        return bool(self._networks)

    def __contains__(self, address: Address) -> bool:
        return any(address in network for network in self._networks)


def network_list(text: str) -> Networks:
    return Networks(word_list(text))


def network_list_or_none(text: str) -> Networks:
    """For a setting whose default is not empty, since a blank value counts as not set."""
    return Networks() if text.lower() == "none" else network_list(text)


def names_and_networks(entries: Iterable[str]) -> tuple[set[str], Networks]:
    """Names are as they go on the wire: in lower case and in ASCII."""
    names, networks = set(), []
    for entry in entries:
        if HOST_NAME.fullmatch(entry):
            names.add(str(URL.build(host=entry).raw_host))
        else:
            networks.append(entry)
    return names, Networks(networks)


def host_list(text: str) -> list[str]:
    try:
        names_and_networks(entries := word_list(text))
    except ValueError as error:
        raise ValueError(f"{error}. A host's name is given whole, with no scheme, port or *") from None
    return entries
