"""A fault of ours is tried again, and is never the student's verdict."""

import pytest

from proxy.jobs.execution import FOR_A_VERDICT
from tests.sandbox.inspector import Inspector, Waiter
from tests.support import judge0 as j
from tests.support.judge0 import code, finished, run, submit
from tests.support.server import eventually
from tests.support.store import sql


async def test_a_submission_whose_container_is_lost_runs_again(serve, docker):
    server = await serve(**j.PATIENT)
    inspector, waiter = Inspector(docker, server), Waiter(after="echo survived")
    token = await submit(server, code(waiter.script))

    async def rerun():
        return server.events("plan_rerun")

    await inspector.await_start(waiter)
    await (await inspector.container()).kill()
    await eventually(rerun)
    await inspector.release(waiter)
    (result,) = await finished(server, [token])
    assert (result["status_id"], result["stdout"]) == (j.ACCEPTED, "survived\n")


async def test_a_fault_that_lasts_is_an_internal_error_with_its_cause(serve, tmp_path):
    (tmp_path / "c.toml").write_text('compile = "no-such-compiler main.c"')
    server = await serve(LANGUAGES_DIR=tmp_path, ALLOW_ENABLE_NETWORK="true", SANDBOX_NETWORK="no-such-network")
    faults = {
        "The sandbox container did not start": code("true", enable_network=True),
        "The language's command did not start": code("int main() {}", j.C),
    }
    for number, (cause, submission) in enumerate(faults.items(), 1):
        result = await run(server, submission)
        assert (result["status_id"], result["message"][: len(cause)]) == (j.INTERNAL_ERROR, cause)
        assert len(server.events("plan_rerun")) == number * (FOR_A_VERDICT.tries - 1)

    assert (await server.call("GET", "/workers"))[0]["failed"] == 2
    assert (await run(server, code("true")))["status_id"] == j.ACCEPTED


async def test_an_unexpected_exception_ends_a_submission_and_strands_no_other(serve_on_each, docker):
    server = await serve_on_each(COUNT=1, **j.PATIENT)
    waiter = Waiter()
    await j.until(server, await submit(server, code(waiter.script)), "status_id", j.PROCESSING)
    damaged, sound = await j.submit_batch(server, [code("true", stdin="x" * 10_000)] * 2)
    sql(server, f"UPDATE judgeport_work SET content = substr(content, 1, 50) WHERE token = '{damaged}'")
    await Inspector(docker, server).release(waiter)
    assert await finished(server, [damaged, sound], "status_id,message") == [
        {"status_id": j.INTERNAL_ERROR, "message": "Internal error. The server's log has it."},
        {"status_id": j.ACCEPTED, "message": None},
    ]
    assert [line["job"] for line in server.events("submission_failed")] == [damaged]


@pytest.mark.all
async def test_a_submission_that_loses_every_container_runs_three_times(serve, docker):
    server = await serve(**j.PATIENT)
    inspector, waiter = Inspector(docker, server), Waiter()
    token = await submit(server, code(waiter.script))
    for number in range(1, 4):

        async def started(number=number):
            return len(server.events("container_started")) == number

        await eventually(started)
        await inspector.await_start(waiter)
        await (await inspector.container()).kill()
    assert await finished(server, [token], "status_id") == [{"status_id": j.INTERNAL_ERROR}]
