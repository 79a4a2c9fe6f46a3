"""What the operator sees of each job."""

import asyncio
import secrets

from tests.grading.client import post, stdio
from tests.support import judge0 as j
from tests.support.faber import EXECUTE, FOREVER, metrics, under_way
from tests.support.server import eventually

STATIC = {"_expected_outputs.json": "[[[], 1]]"}


async def lines(server, count):
    async def logged():
        return len(found := server.events("job")) >= count and found

    return await eventually(logged)


async def test_a_submissions_line_says_whose_it_was_and_where_its_time_went(serve_on_each):
    server = await serve_on_each(COUNT=1, API_KEY="first-secret,second-secret")
    server.http.headers["Authorization"] = "Bearer second-secret"
    slow = j.project({"compile": f"sleep 0.6 # {secrets.token_hex()}", "run": "sleep 0.3; exit 1"}, user="ann")
    tokens = await j.submit_batch(server, [slow, j.code("true", user="ann")])
    first, second = await lines(server, 2)

    who = {"kind": "submission", "class": "default", "key": "API_KEY#2", "user": "ann", "client": "127.0.0.1"}
    assert first.items() >= (who | {"id": tokens[0], "verdict": "runtime_error"}).items()
    assert second.items() >= (who | {"id": tokens[1], "verdict": "accepted", "language": "bash"}).items()
    assert (first["compiling_ms"] >= 600, first["running_ms"] >= 300, second["queued_ms"] >= 900) == (True,) * 3
    assert second["compiling_ms"] == 0
    for line in (first, second):
        assert line["queued_ms"] + line["compiling_ms"] + line["running_ms"] <= line["total_ms"] + 1
    assert "-secret" not in server.log_path.read_text()

    samples = await metrics(server)
    assert samples["judgeport_jobs_total", "API_KEY#2", "submission", "accepted"] == 1
    for phase in ("queued", "compiling", "running"):
        logged_ms = first[f"{phase}_ms"] + second[f"{phase}_ms"]
        assert abs(samples["judgeport_job_phase_seconds_sum", "submission", phase] * 1000 - logged_ms) < 1


async def test_a_user_cannot_send_control_characters_to_the_log(serve):
    server = await serve()
    await server.call("POST", EXECUTE, json={"steps": [{"cmd": "true"}], "user": "Zoë\x1b[2J\0\x9b\u202e"})
    assert (await lines(server, 1))[0]["user"] == "Zoë[2J"


async def test_a_job_that_ends_with_its_request_has_the_requests_id_and_a_refusal_has_no_line(serve):
    server = await serve(MAX_CONCURRENCY=1)
    await server.call("POST", EXECUTE, json=[{"cmd": "false"}], headers={"X-Request-Id": "mine"})
    await stdio(server, "print(1)", ("", "2"), user=7)
    await post(server, "grade/resolver", language="python", source="def main(): return 1", files=STATIC)
    await post(server, "grade/stdio", 422, language="python", source="", cases=[{}])
    holder = await under_way(server, FOREVER)
    await server.call("POST", EXECUTE, 503, json=[FOREVER])
    holder.cancel()
    await asyncio.wait([holder])

    found = await lines(server, 4)
    assert [(line["kind"], line["language"], line["user"], line["verdict"]) for line in found] == [
        ("execute", "", "", "runtime_error"),
        ("stdio", "python", "7", "wrong_answer"),
        ("resolver", "python", "", "accepted"),
        ("execute", "", "", "cancelled"),
    ]
    assert found[0]["id"] == "mine"
