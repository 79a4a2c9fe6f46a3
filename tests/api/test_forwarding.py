"""Lists of addresses, and requests that come through a proxy."""

import asyncio
from functools import partial
from itertools import product
from urllib.parse import urlsplit

import pytest

from proxy.settings import load
from proxy.settings.networks import address_of
from tests.support.faber import EXECUTE, TRUE
from tests.support.judge0 import code
from tests.support.nginx import nginx
from tests.support.server import configured

CONFIG = """
ALLOW_NO_KEY = true
[classes.denying]
DISALLOW_IP = "127.0.0.2/31, 192.0.2.0/24 2001:db8:bad::/48"
[classes.allowing]
ALLOW_IP = ["198.51.100.0/24", "2001:DB8::/32"]
DISALLOW_IP = "198.51.100.13"
TRUSTED_PROXIES = "127.0.0.1 10.0.0.0/8"
[classes.direct]
ALLOW_IP = "127.0.0.0/31 198.51.100.0/24"
TRUSTED_PROXIES = "None"
[classes.empty]
ALLOW_IP = "198.51.100.0/24"
TRUSTED_PROXIES = []
"""


@pytest.fixture(scope="module")
async def listing(tmp_path_factory):
    async with configured(tmp_path_factory.mktemp("listing"), CONFIG) as server:
        yield server


async def status_of(url, *lines, version="1.1", peer="127.0.0.1", tls=None):
    """Of a request with these header lines and no others."""
    parts = urlsplit(url)
    reader, writer = await asyncio.open_connection(parts.hostname, parts.port, local_addr=(peer, 0), ssl=tls)
    writer.write("\r\n".join([f"GET {parts.path}/version HTTP/{version}", *lines, "", ""]).encode("latin-1"))
    status = int((await reader.readline()).split()[1])
    writer.close()
    await writer.wait_closed()
    return status


@pytest.mark.parametrize(
    ("entry", "address", "listed"),
    [
        ("127.0.0.0/8", "127.9.9.9", True),
        ("127.0.0.0/8", "::ffff:127.0.0.1", True),
        ("::ffff:10.0.0.0/104", "10.1.1.1", True),
        ("::FFFF:10.0.0.1", "10.0.0.1", True),
        ("10.1.2.3/24", "10.1.2.200", True),
        ("0:0:0:0:0:0:0:1", "::1", True),
        ("fe80::/10", "fe80::1%eth0", True),
        ("10.0.0.1", "10.0.0.10", False),
        ("::/0", "10.0.0.1", False),
        ("0.0.0.0/0", "::1", False),
    ],
)
def test_an_entry_matches_an_address_however_either_is_written(entry, address, listed):
    assert (address_of(address) in load({"ALLOW_IP": entry}).access.allow_ip) is listed


@pytest.mark.parametrize(
    ("name", "peer", "forwarded", "status"),
    [
        ("denying", "127.0.0.1", [], 200),
        ("denying", "127.0.0.3", [], 403),
        ("denying", "127.0.0.1", ["198.51.100.1"], 200),
        ("denying", "127.0.0.1", ["192.0.2.1, 198.51.100.1"], 200),
        ("denying", "127.0.0.1", ["nonsense,198.51.100.1:4711"], 200),
        *(
            ("denying", "127.0.0.1", [text], 403)
            for text in (
                *("192.0.2.1", "192.0.2.1:80", "::ffff:192.0.2.1", "[::ffff:c000:201]:80", "2001:db8:bad::1%\xff"),
                *("198.51.100.1, 192.0.2.1", "192.0.2.1, 127.0.0.1, ::1", "127.0.0.3"),
                *("", "unknown", "198.51.100.1,", "198.51.100.1 198.51.100.2", "198.51.100.1:x", "[]", "\xff"),
                "127.0.0.1," * 100 + "127.0.0.1",
            )
        ),
        ("allowing", "127.0.0.1", [], 403),
        ("allowing", "127.0.0.1", ["198.51.100.1, 10.1.1.1"], 200),
        ("allowing", "127.0.0.1", ["[2001:db8::1]:443"], 200),
        ("allowing", "127.0.0.1", ["[2001:db8::1]"], 200),
        ("allowing", "127.0.0.1", ["192.0.2.1", "198.51.100.1", "10.1.1.1"], 200),
        ("allowing", "127.0.0.1", ["198.51.100.1", "192.0.2.1"], 403),
        ("allowing", "127.0.0.1", ["198.51.100.13"], 403),
        ("allowing", "127.0.0.2", ["198.51.100.1"], 403),
        ("direct", "127.0.0.1", ["nonsense"], 200),
        ("empty", "127.0.0.1", ["198.51.100.1"], 403),
        ("direct", "127.0.0.2", ["198.51.100.1"], 403),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_the_lists_judge_the_nearest_hop_that_is_not_a_trusted_proxy(listing, name, peer, forwarded, status):
    lines = [f"X-Forwarded-For: {text}" for text in forwarded]
    assert await status_of(f"{listing.url}/classes/{name}", "Host: localhost", *lines, peer=peer) == status


@pytest.mark.parametrize(("instead", "unlisted"), [(None, 200), ("proxy_set_header Via nginx;", 403)])
async def test_behind_nginx_the_lists_see_the_client_or_let_nobody_in(listing, tmp_path, instead, unlisted):
    async with nginx(tmp_path, listing.url, instead) as front:
        url, status = front.url, partial(status_of, tls=front.tls)
        assert await status(f"{url}/classes/denying", "Host: judge.test", peer="127.0.0.4") == unlisted
        assert await status(f"{url}/classes/denying", "Host: judge.test", peer="127.0.0.2") == 403
        assert await status(url, "Host: judge.test", peer="127.0.0.2") == 200


async def test_a_client_cannot_choose_its_address_through_nginx(listing, tmp_path):
    async with nginx(tmp_path, listing.url) as front:
        lines = ("Host: judge.test", "X-Forwarded-For: 198.51.100.1")
        assert await status_of(f"{front.url}/classes/allowing", *lines, peer="127.0.0.2", tls=front.tls) == 403


async def test_behind_our_nginx_or_a_bare_proxy_pass_a_server_needs_a_key(server, serve, tmp_path_factory):
    keyed, headers = await serve(API_KEY="key"), {"Host": "judge.test", "Authorization": "key"}
    for (upstream, statuses), instead in product([(server, [403, 403]), (keyed, [200, 201])], [None, ""]):
        async with nginx(tmp_path_factory.mktemp("nginx"), upstream.url, instead) as front:
            for (path, body), status in zip([(EXECUTE, [TRUE]), ("/submissions", code("true"))], statuses, strict=True):
                async with front.http.post(path, json=body, headers=headers) as reply:
                    assert (reply.status, "Set a key" in await reply.text()) == (status, status == 403)


@pytest.mark.parametrize(
    "mark",
    [
        *("Forwarded: for=192.0.2.1", "via: 1.1 Caddy", "X-Real-IP: 192.0.2.1", "X-Forwarded-For: 127.0.0.1"),
        *("x-forwarded-proto: https", "X-Forwarded-Host: localhost", "X-Forwarded-Server:"),
    ],
)
async def test_with_no_key_a_proxys_header_is_refused_unless_that_is_allowed(server, listing, mark):
    assert [await status_of(each.url, "Host: localhost", mark) for each in (server, listing)] == [403, 200]


@pytest.mark.parametrize(
    ("version", "lines", "status"),
    [
        pytest.param("1.1", ["Host: 127.0.0.1"], 200, id="curl"),
        pytest.param("1.1", ["Host: 127.0.0.1", "Connection: close"], 200, id="urllib"),
        pytest.param("1.1", ["Host: localhost", "Connection: keep-alive"], 200, id="a browser"),
        pytest.param("1.0", ["Host: 127.0.0.1"], 200, id="ab"),
        pytest.param("1.0", ["Connection: Keep-Alive", "Host: 127.0.0.1"], 200, id="ab -k"),
        pytest.param("1.0", ["Host: 127.0.0.1", "Connection: close"], 403, id="nginx"),
        pytest.param("1.0", [], 403, id="no host"),
        pytest.param("1.1", ["Host:"], 403, id="an empty host"),
    ],
)
async def test_with_no_key_local_clients_are_told_from_the_rest(server, version, lines, status):
    assert await status_of(server.url, *lines, version=version) == status
