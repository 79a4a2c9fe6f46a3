"""Keys, /health, /info, /metrics and the log."""

import json
import uuid
from importlib.metadata import version

import pytest

from tests.support.faber import EXECUTE, FILE, HEALTH, INFO, METRICS, TRUE, metrics, shell
from tests.support.judge0 import code, run
from tests.support.server import eventually

KEY = {"Authorization": "Bearer first-secret"}


@pytest.mark.parametrize("header", ["Bearer first-secret", "bearer  second-secret", "second-secret"])
async def test_any_of_the_keys_opens_the_api_with_or_without_bearer(keyed, header):
    assert (await keyed.execute(TRUE, headers={"Authorization": header}))[0]["exit_code"] == 0


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer first", "FIRST-SECRET", "first-secret, second-secret", "é"])
async def test_a_wrong_key_is_refused(keyed, header):
    refusal = await keyed.call("POST", EXECUTE, 401, json=[TRUE], headers={"Authorization": header})
    assert (set(refusal), refusal["code"]) == ({"code", "error"}, "unauthorized")


@pytest.mark.parametrize(
    ("method", "path"),
    [
        *(("GET", path) for path in (INFO, METRICS, "/metrics", FILE, f"{FILE}/00")),
        *(("POST", EXECUTE), ("POST", FILE), ("DELETE", f"{FILE}/00")),
    ],
)
async def test_every_route_but_health_needs_a_key(keyed, method, path):
    async with keyed.http.request(method, path) as reply:
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


async def test_health_needs_no_key(keyed):
    assert await keyed.call("GET", HEALTH) == {"status": "ok", "version": version("judgeport")}


async def test_info_gives_the_limits_in_force_in_bytes(tight):
    info = await tight.call("GET", INFO)
    expected = {
        "max_concurrency": 3,
        "memory_max": 256 * 2**20,
        "cpu_max": "100000 100000",
        "execute_body_limit_bytes": 2 * 2**20,
        "workspace_max_bytes": 2**20,
        "step_cache_max_bytes": 0,
    }
    assert {name: info["limits"][name] for name in expected} == expected
    assert info["profiles"] == {"default": "native_v2", "allowed": ["native_v2"]}
    assert (info["version"], info["slots"]) == (version("judgeport"), {"total": 3, "in_use": 0})


async def test_metrics_count_replies_tasks_and_hits(server):
    before = await metrics(server)
    for _ in range(2):
        await server.execute(shell(f": {__name__}", cache=True), shell("kill $$"), TRUE, stop_on_failure=True)
    await server.call("POST", EXECUTE, 400, json=[])
    after = await metrics(server)
    expected = {
        ("faber_execute_responses_total", "200"): 2,
        ("faber_execute_responses_total", "400"): 1,
        ("faber_tasks_total", "exited"): 2,
        ("faber_tasks_total", "signaled"): 2,
        ("faber_tasks_total", "not_started"): 2,
        ("faber_execute_duration_seconds_count",): 2,
        ("faber_cache_hits_total",): 1,
        ("faber_cache_entries",): 1,
    }
    assert {name: after[name] - before.get(name, 0) for name in expected} == expected
    assert after["faber_execution_slots",] == (await server.call("GET", INFO))["limits"]["max_concurrency"]


@pytest.mark.parametrize("path", [METRICS, "/metrics"])
async def test_metrics_are_in_the_format_that_every_prometheus_knows(server, path):
    async with server.http.get(path) as reply:
        assert reply.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
        text = await reply.text()
    assert 'faber_tasks_total{outcome="exited"}' in text
    assert "_created" not in text


async def test_metrics_count_and_time_submissions(server):
    before = await metrics(server)
    for source in ("sleep 0.2", "true", "false"):
        await run(server, code(source))
    rise = {name: value - before.get(name, 0) for name, value in (await metrics(server)).items()}
    assert rise["judgeport_submissions_total", "Accepted"] == 2
    assert rise["judgeport_submissions_total", "Runtime Error (NZEC)"] == 1
    assert rise["judgeport_submission_duration_seconds_count",] == 3
    assert rise["judgeport_submission_duration_seconds_sum",] >= 0.2


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [("GET", INFO, KEY, 200), ("GET", INFO, {}, 401), ("GET", "/api/v1/none", KEY, 404), ("PUT", EXECUTE, KEY, 405)],
)
async def test_every_reply_has_an_id_that_finds_it_in_the_log(keyed, method, path, headers, status):
    async with keyed.http.request(method, path, headers=headers) as reply:
        assert (reply.status, reply.content_type) == (status, "application/json")

    async def logged():  # which happens once the reply has gone
        return [record for record in keyed.events("request") if record["request_id"] == reply.headers["X-Request-Id"]]

    (record,) = await eventually(logged)
    assert (record["method"], record["status"]) == (method, status)


async def test_a_callers_request_id_is_kept_only_if_it_is_plain(server):
    async with server.http.get(HEALTH, headers={"X-Request-Id": "run-7.a_b"}) as reply:
        assert reply.headers["X-Request-Id"] == "run-7.a_b"
    async with server.http.get(HEALTH, headers={"X-Request-Id": '" status=200'}) as reply:
        assert uuid.UUID(reply.headers["X-Request-Id"]).version == 4


async def test_the_log_is_json_with_no_source_and_no_keys(keyed):
    task = shell("echo private; cat f - >&2", files={"f": "private"}, stdin="private", env={"A": "private"})
    await keyed.execute(task, {"cmd": "private", "working_dir": "private"}, headers=KEY)
    await keyed.call("POST", EXECUTE, 422, json=[TRUE | {"files": {"../private": ""}}], headers=KEY)
    await keyed.call("POST", EXECUTE, 400, data="private", headers=KEY)
    await keyed.call("GET", f"{FILE}/private?key=second-secret", 401, headers={"Authorization": "wrong-secret"})
    await keyed.call("GET", INFO, 400, headers={"Authorization": "second-secret" * 6000})  # refused by aiohttp itself
    log = keyed.log_path.read_text()
    assert "private" not in log
    assert "secret" not in log
    assert all({"event", "level", "timestamp"} <= set(json.loads(line)) for line in log.splitlines())
