"""Who calls, and how often."""

import pytest

from contracts.jobs import Caller
from proxy.api.admission import rates
from proxy.api.replies import RefusedError
from tests.support import judge0 as j
from tests.support.faber import EXECUTE, METRICS, TRUE
from tests.support.server import configured, eventually

CONFIG = """
API_KEY = ["a", "b", "c", "d"]
RATE_LIMIT_PER_MINUTE = 3
[classes.other]
AUTHN_TOKEN = "a"
RATE_LIMIT_PER_MINUTE = 1
"""
TEXT = j.code("x", j.TEXT)


@pytest.fixture(scope="module")
async def limited(tmp_path_factory):
    async with configured(tmp_path_factory.mktemp("server"), CONFIG) as server:
        yield server


def key(name):
    return {"Authorization": f"Bearer {name}"}


async def refused(server, path, headers):
    async with server.http.post(path, json=TEXT, headers=headers) as reply:
        assert reply.status == 429
        return await reply.json(), int(reply.headers["Retry-After"])


async def test_the_log_names_the_key_by_its_label_and_the_client(limited):
    async def lines():
        return [line for line in limited.events("request") if line["request_id"] == "mine"][1:]

    headers = {"X-Request-Id": "mine", "X-Forwarded-For": "192.0.2.7"}
    await limited.call("GET", "/statuses", 401, headers=headers | key("wrong"))
    await limited.call("GET", "/statuses?X-Auth-Token=b", headers=headers)
    (line,) = await eventually(lines)
    assert (line["key"], line["client"], line["route"]) == ("API_KEY#2", "192.0.2.7", "/statuses")


async def test_a_key_has_one_rate_on_every_api_and_each_refuses_in_its_own_shape(limited):
    token = (await limited.call("POST", "/submissions", 201, json=TEXT, headers=key("a")))["token"]
    for _ in range(2):
        await limited.call("POST", EXECUTE, json=[TRUE], headers=key("a"))
    message = "Too many requests: RATE_LIMIT_PER_MINUTE is 3"
    for path, shape in {"/submissions": {}, EXECUTE: {"code": "rate_limited"}}.items():
        body, seconds = await refused(limited, path, key("a"))
        assert body == shape | {"error": message}
        assert 0 < seconds <= 60
    for _ in range(5):
        await limited.call("GET", f"/submissions/{token}", headers=key("a"))
    await limited.call("POST", "/submissions", 201, json=TEXT, headers=key("b"))
    await limited.call("POST", "/classes/other/submissions", 201, json=TEXT, headers=key("a"))
    await refused(limited, "/classes/other/submissions", key("a"))
    text = await limited.call("GET", METRICS, headers=key("a"))
    assert 'judgeport_refusals_total{cause="rate_limited",class="other"} 1.0' in text


async def test_each_submission_of_a_batch_counts(limited):
    await limited.call("POST", "/submissions/batch", 201, json={"submissions": [TEXT] * 9}, headers=key("c"))
    assert 120 < (await refused(limited, "/submissions", key("c")))[1] <= 180


async def test_with_no_key_each_address_has_a_rate(serve):
    server = await serve("--allow-no-key", RATE_LIMIT_PER_MINUTE=1)
    for client, status in [
        *(("192.0.2.1", 201), ("192.0.2.2", 201), ("::ffff:192.0.2.1", 429)),
        *(("2001:db8::1", 201), ("2001:db8::2", 429), ("2001:db8:1::1", 201)),
    ]:
        await server.call("POST", "/submissions", status, json=TEXT, headers={"X-Forwarded-For": client})


def test_retry_after_is_the_first_second_that_works_however_often_the_caller_tries():
    counted, caller = rates.Rates(2), Caller(label="API_KEY#1")
    for now in (0.5, 20):
        counted.admit(caller, now)
    for now in range(21, 61):
        with pytest.raises(RefusedError) as refusal:
            counted.admit(caller, now)
        assert now + int(refusal.value.headers["Retry-After"]) == 61
    counted.admit(caller, 61)
    with pytest.raises(RefusedError):
        counted.admit(caller, 79)


def test_only_so_many_addresses_are_remembered(monkeypatch):
    monkeypatch.setattr(rates, "MAX_SENDERS", 3)
    counted = rates.Rates(1)
    for last in (1, 2, 3, 4, 1):
        counted.admit(Caller(client=f"192.0.2.{last}"), 0)
    with pytest.raises(RefusedError):
        counted.admit(Caller(client="192.0.2.4"), 0)
