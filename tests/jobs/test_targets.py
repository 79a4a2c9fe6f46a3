"""The callback guard. Its rule is tested as a pure function; every name here leads to the test's own listener."""

import socket
from types import SimpleNamespace

import pytest
from aiohttp.abc import AbstractResolver

from contracts.errors import InputError
from proxy.jobs.callbacks import Callbacks
from proxy.jobs.targets import Targets, url_as_sent
from proxy.settings import load
from proxy.settings.judge0 import Judge0Settings
from proxy.store.jobs import Owed
from tests.support.judge0 import listening


@pytest.mark.parametrize(
    ("address", "allowed", "permitted"),
    [
        *((address, [], True) for address in ("11.1.1.1", "2a00::1", "::ffff:11.1.1.1", "64:ff9b::11.1.1.1")),
        *((address, [], False) for address in ("127.0.0.2", "0.0.0.0", "10.1.1.1", "172.16.1.1", "192.168.1.1")),
        *((address, [], False) for address in ("169.254.1.1", "100.64.1.1", "224.0.0.1", "255.255.255.255")),
        *((address, [], False) for address in ("::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1")),
        *((address, [], False) for address in ("::ffff:127.0.0.1", "64:ff9b::10.1.1.1", "2002:a01:101::")),
        ("10.1.1.1", ["10.1.0.0/16"], True),
        ("::ffff:10.1.1.1", ["10.1.1.1"], True),
        ("10.2.1.1", ["10.1.0.0/16", "::1", "app"], False),
        ("::1", ["::1"], True),
        ("10.1.1.1", ["::ffff:10.1.0.0/112"], True),
    ],
)
def test_only_public_and_listed_addresses_are_permitted(address, allowed, permitted):
    assert Targets(allowed).permits(address) is permitted


@pytest.mark.parametrize(
    "url",
    [
        *(
            "http://127.0.0.1",
            "http://app.test@127.0.0.1/",
            "http://127.0.0.1#@app.test/",
            "http://127.0.0.1?@app.test",
        ),
        *("http://127.0.\n0.1/", "http://[::ffff:127.0.0.1]/", "http:///127.0.0.1/", "http:/\n/127.0.0.1/"),
        *("//app.test/", "app.test/a:b", "ftp://app.test/", "http://", "http://app.test:x/", "/", ":"),
    ],
)
def test_a_url_that_names_no_permitted_host_is_refused(url):
    with pytest.raises(InputError):
        Targets(["app.test"]).check_url(url)


@pytest.mark.parametrize(
    ("host", "trusted"),
    [("MY_APP", True), ("a-1.test", True), ("xn--bcher-kva.test", True), ("bücher.test", True), ("b.a-1.test", False)],
)
def test_a_listed_name_is_trusted_however_it_is_written(host, trusted):
    allowed = load({"ALLOW_CALLBACK_HOSTS": "my_app, A-1.test Bücher.test ::1"}).judge0.allow_callback_hosts
    assert Targets(allowed).trusts(url_as_sent(f"http://{host}/")) is trusted


class LoopbackResolver(AbstractResolver):
    def __init__(self, **_):
        pass

    async def resolve(self, host, port=0, family=0):
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


@pytest.mark.parametrize(
    ("allowed", "delivered"),
    [((), False), (("other.test",), False), (("App.test",), True), (("127.0.0.0/8",), True)],
)
async def test_a_name_is_checked_on_the_address_that_it_leads_to(monkeypatch, allowed, delivered):
    monkeypatch.setattr("aiohttp.connector.DefaultResolver", LoopbackResolver)
    settings = Judge0Settings(allow_callback_hosts=allowed, callbacks_max_tries=1)
    notes = []

    async def note_callback(token, status, *_):
        notes.append(status)

    async def notice(token):
        return b"{}"

    store, kinds = SimpleNamespace(note_callback=note_callback), {"any": SimpleNamespace(notice=notice)}
    async with listening() as listener, Callbacks(store, kinds, settings) as callbacks:
        callbacks.targets.check_url(url := f"http://app.test:{listener.port}/")
        await callbacks.try_once(Owed("token", "any", url), 1)

    (status,) = notes
    assert len(listener.calls) == delivered
    assert status == "delivered" if delivered else "is not in ALLOW_CALLBACK_HOSTS" in status
