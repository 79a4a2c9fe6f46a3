"""A fault of ours is tried again, and is never the student's verdict."""

from proxy.jobs.execution import FOR_A_VERDICT
from tests.sandbox.inspector import Inspector, Waiter
from tests.support import judge0 as j
from tests.support.judge0 import code, finished, run, submit
from tests.support.server import eventually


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
