"""Submissions to stored problems in the queue: across crashes, revisions, rejudges and machines."""

import asyncio
import os
import signal
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from tests.problems.client import doubling, stored, zip_of
from tests.support.faber import metrics
from tests.support.judge0 import PATIENT, PROCESSING, code, listening, run, submit, until
from tests.support.server import JUDGEPORT, eventually
from tests.support.store import blob_bytes, sql, until_health_is

pytestmark = pytest.mark.all


def echoing(answer, **fields):
    return {"kind": "stdio", "cases": [{"stdin": "x" * 9000 + answer, "expected": answer}]} | fields


def graded_in(*servers):
    jobs = (job for server in servers for job in server.events("job") if job["kind"] == "problem")
    return [job["submission"] for job in jobs if job["verdict"] not in ("rejudged", "cancelled")]


async def test_thirty_queued_submissions_outlive_kill_9_and_are_each_graded_once(serve_on_each):
    server = await serve_on_each(COUNT=1, ALLOW_CALLBACK_HOSTS="127.0.0.1", SHUTDOWN_TIMEOUT_MS=0, **PATIENT)
    await until(server, await submit(server, code("sleep 800")), "status_id", PROCESSING)
    made = await stored(server, echoing("1"))
    async with listening() as listener:
        fields = {"language": "bash", "callback_url": listener.url}
        sent = [await made.submit(f"echo {at % 2}", user=at % 7, **fields) for at in range(30)]
        await made.put(echoing("0"), 200)
        await made.as_author("DELETE", expect=204)
        assert {(await made.read(each))["state"] for each in sent} == {"queued"}
        await server.stop(signal.SIGKILL)
        server.environment["COUNT"] = "3"
        await server.start()
        done = [await made.until(each) for each in sent]
        await listener.until_called(30)
    assert [(each["revision"], each["score"]) for each in done] == [(1, at % 2) for at in range(30)]
    once = Counter(each["id"] for each in sent)
    assert Counter(graded_in(server)) == Counter(body["id"] for body in listener.bodies()) == once


async def test_a_rejudge_is_on_the_current_revision_and_waits_behind_new_work(serve_on_each):
    server = await serve_on_each(COUNT=1, MAX_QUEUE_SIZE=4)
    made, slow = await stored(server, echoing("1")), {"source": "sleep 0.1; echo 2", "language": "bash"}
    old = [await made.grade(user=at, **slow) for at in range(10)]
    kept_bytes = blob_bytes(server)
    await made.put(echoing("2"), 200)
    assert blob_bytes(server) == kept_bytes
    assert (await made.read(old[0]))["verdict"] == "wrong_answer"

    for _ in range(2):
        assert await made.as_author("POST", "/rejudge", 202) == {"revision": 2, "submissions": 10}
    waiting = await made.read(old[-1])
    assert (waiting["state"], waiting["revision"], waiting["verdict"], waiting["cases"]) == ("queued", 2, None, [])
    assert "Not graded yet" in await made.as_author("GET", "/submissions", format="csv")
    new = await asyncio.gather(*(made.submit(**slow) for _ in range(4)))
    assert {(await made.until(each))["verdict"] for each in (*old, *new)} == {"accepted"}
    await eventually(lambda: asyncio.sleep(0, graded_in(server)[-1] == old[-1]["id"]))
    order = [each in {one["id"] for one in new} for each in graded_in(server)]
    assert order[order.index(True) :][:5] == [True] * 4 + [False]
    assert sql(server, "SELECT COUNT(*) FROM judgeport_jobs") == [(14,)]
    assert server.events("submission_failed") == []


async def test_a_grading_that_is_cut_off_or_overtaken_ends_on_the_right_revision(serve_on_each):
    server = await serve_on_each(SHUTDOWN_TIMEOUT_MS=0)
    made = await stored(server, echoing("1"))
    waiting = asyncio.create_task(made.grade("sleep 2; echo 2", 202, language="bash"))
    await eventually(lambda: asyncio.sleep(0, sql(server, "SELECT 1 FROM judgeport_gradings WHERE LENGTH(report) > 0")))
    server.process.terminate()
    submission = await waiting
    await server.stop()
    await server.start()
    await made.until(submission, lambda reply: reply["state"] == "running")
    await made.put(echoing("2"), 200)
    await made.as_author("POST", "/rejudge", 202)
    end = [data async for _, _, data in made.events(submission)][-1]
    assert (end["revision"], end["verdict"]) == (2, "accepted")


async def test_a_worker_grades_what_a_server_took_and_another_can_follow_it(serve, postgresql):
    shared = {"DATABASE_URL": postgresql.new_database()}
    server, worker = await asyncio.gather(serve(COUNT=0, **shared), serve(command=(JUDGEPORT, "worker"), **shared))
    made = await stored(server, {"kind": "stdio", "cases": [{"stdin": str(n), "expected": ""} for n in (0, 3)]})
    submission = await made.submit("read s; sleep $s", language="bash")
    states = [(name, (await made.read(submission))["state"]) async for _, name, _ in made.events(submission)]
    assert states == [("compile", "running"), ("case", "running"), ("case", "done"), ("end", "done")]
    assert (graded_in(server), graded_in(worker)) == ([], [submission["id"]])


async def test_one_users_long_gradings_hold_up_nobody_else(serve_on_each):
    server = await serve_on_each(COUNT=1, SHUTDOWN_TIMEOUT_MS=0)
    long = await stored(server, {"kind": "stdio", "cases": [{"expected": ""}] * 1000})
    first, *_ = [await long.submit("sleep 0.2", language="bash", user="a") for _ in range(12)]
    await long.until(first, lambda reply: reply["cases"])
    assert (await (await stored(server)).grade(user="b"))["verdict"] == "accepted"
    assert (await run(server, code("echo hi")))["stdout"] == "hi\n"
    assert (await long.read(first))["state"] == "running"


async def test_a_database_that_is_down_for_a_while_costs_no_mark(serve, postgresql):
    server = await serve(DATABASE_URL=postgresql.new_database())
    cases = [{"stdin": f"{n}\n" * 5000, "expected": f"{n} \n" * 5000} for n in range(8)]
    made = await stored(server, {"kind": "stdio", "cases": cases})
    submission = await made.submit("sleep 0.5; cat", language="bash")
    await made.until(submission, lambda reply: reply["cases"])
    await asyncio.to_thread(postgresql.crash)
    await asyncio.sleep(2)
    await asyncio.to_thread(postgresql.start)
    await until_health_is(server, 200)
    assert (await made.until(submission))["score"] == 1


async def test_old_submissions_expire_and_a_lowered_ceiling_is_not_the_students_fault(serve_on_each):
    server = await serve_on_each()
    made = await stored(server, doubling(limits={"cpu_ms": 9000}))
    old = await made.grade()
    sql(server, "UPDATE judgeport_gradings SET finished_at = 1")
    await server.stop()
    server.environment |= {"RETENTION_DAYS": "1", "CPU_TIME_LIMIT_SECS": "2"}
    await server.start()
    reply = await made.grade()
    assert (reply["verdict"], reply["score"]) == ("judge_error", None)
    assert "CPU_TIME_LIMIT_SECS" in await made.as_author("GET", "/submissions", format="csv")
    await eventually(lambda: asyncio.sleep(0, sql(server, "SELECT token FROM judgeport_jobs") == [(reply["id"],)]))
    await made.as_author("GET", f"/submissions/{old['id']}", 404)


def peak_mb(pid):
    """With its child processes."""
    children = (
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    )
    own_kb = int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])
    return own_kb * 1024 / 1e6 + sum(map(peak_mb, children))


async def test_fifty_cases_of_10_mb_take_little_memory_and_are_sent_to_the_container_once(serve):
    server, line = await serve(), os.urandom(8).hex().encode() + b" 1 2\n"
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number in range(50):
                data = b"%d\n" % number + line * (10**7 // len(line))
                archive.writestr(f"{number}.in", data)
                archive.writestr(f"{number}.ans", data if number < 2 else str(number))
        file.seek(0)
        made = await stored(server, file)
    source = "read n; echo $n; if [ $n -lt 2 ]; then cat; echo; else wc -c >&2; fi"
    assert (await made.grade(source, language="bash"))["score"] == 1
    sent = (await metrics(server))["judgeport_data_sent_bytes_total",]
    assert 50 * 10**7 - 1000 < sent < 51 * 10**7
    assert (await made.grade(source.replace("cat;", "sed \\$d;"), language="bash"))["points"] == 48
    assert (await metrics(server))["judgeport_data_sent_bytes_total",] == sent
    assert peak_mb(server.process.pid) < 300
    await made.put(zip_of({"1.in": "", "1.ans": ""}), 200)
    assert blob_bytes(server) < 1000
