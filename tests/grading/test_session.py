"""What surrounds a grading request: the key, the queue, its time limit and the operator's profiles."""

import asyncio

import pytest

from tests.grading.client import BASE, case, function, post, signature, stdio, verdicts
from tests.support.faber import FOREVER, under_way, until_slots_in_use
from tests.support.server import eventually

PATHS = ["grade/stdio", "grade/function", "grade/resolver", "grade/assertions", "problems/starter", "problems/verify"]
SLEEP = "import time\ntime.sleep(int(input()))"


async def test_a_request_waits_for_a_slot_and_one_past_the_queues_size_is_told_to_retry(small):
    async def send():
        body = {"language": "python", "source": "", "cases": [{"expected": ""}]}
        async with small.http.post(f"{BASE}/grade/stdio", json=body) as reply:
            return reply.status, reply.headers.get("Retry-After"), await reply.json()

    holder = await under_way(small, FOREVER)
    try:
        (refused,), (waiting,) = await asyncio.wait(
            [asyncio.create_task(send()) for _ in range(2)], return_when=asyncio.FIRST_COMPLETED
        )
    finally:
        holder.cancel()
    status, retry_after, refusal = refused.result()
    assert (status, retry_after, refusal["code"]) == (503, "1", "queue_full")
    assert (await waiting)[2]["verdict"] == "accepted"
    await until_slots_in_use(small, 0)


async def test_a_client_that_hangs_up_frees_its_slot(small):
    request = asyncio.create_task(stdio(small, SLEEP, ("600", "")))
    await until_slots_in_use(small, 1)
    request.cancel()
    await until_slots_in_use(small, 0)
    assert verdicts(await stdio(small, SLEEP, ("0", ""))) == ["accepted"]


async def test_what_the_timeout_cuts_off_is_never_the_students_verdict(serve):
    server = await serve(GRADE_TIMEOUT_MS=1500, WALL_TIMEOUT_MS=600_000)

    async def cut_off_after_one_case():
        reply = await stdio(server, SLEEP, ("0", ""), ("600", ""))
        assert reply["verdict"] == "judge_error"
        return verdicts(reply)[0] == "accepted" and reply

    reply = await eventually(cut_off_after_one_case)
    assert "GRADE_TIMEOUT_MS" in reply["cases"][1]["message"]

    source = "import time\ntime.sleep(600)"
    learner, tests = {"type": "write_code", "code": source}, [{"code": "assertEquals(1, 1)"}] * 2
    called, asserted, resolved = await asyncio.gather(
        function(server, source, signature("f", "int"), case(1)),
        post(server, "grade/assertions", language="python", learner=learner, tests=tests),
        post(server, "grade/resolver", 503, language="python", source="", files={"_resolve.py": source}),
    )
    assert verdicts(called) + verdicts(asserted) == ["judge_error"] * 3
    assert "GRADE_TIMEOUT_MS" in resolved["error"]
    await until_slots_in_use(server, 0)


async def test_fabers_key_and_profiles_apply(serve):
    server = await serve(API_KEY="key", DEFAULT_SANDBOX_PROFILE="native_v2", ALLOWED_SANDBOX_PROFILES="native_v2")
    for path in PATHS:
        assert set(await post(server, path, 401)) >= {"code", "error"}
    server.http.headers["Authorization"] = "Bearer key"
    assert verdicts(await stdio(server, "int main() { fork(); }", ("", ""), language="c")) == ["restricted_function"]
    refusal = await stdio(server, "", ("", ""), sandbox_profile="compile_v2", expect=422)
    assert refusal["code"] == "profile_not_allowed"


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b'{"language": "\\udc00"}', 400),
        (b"[]", 422),
        (b"{}", 422),
        (b'{"x": ' + b"[" * 5000 + b"]" * 5000 + b"}", 422),
        (b" " * (2**20 + 1), 413),
    ],
    ids=["empty", "surrogate", "array", "no fields", "deep", "large"],
)
async def test_a_malformed_body_is_refused(small, path, body, status):
    assert (await small.call("POST", f"{BASE}/{path}", status, data=body))["error"]
