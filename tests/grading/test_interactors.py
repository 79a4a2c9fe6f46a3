"""Interactive and multi-pass problems. tests/sandbox/test_joined.py has the order of verdicts."""

import asyncio

import pytest

from tests.grading.client import PRIVATE_FIELDS, post, stdio, verdicts

GUESSING = """
import sys
secret = int(open(sys.argv[1]).read())
while (guess := int(input())) != secret:
    print("higher" if guess < secret else "lower", flush=True)
print("right", flush=True)
open(sys.argv[2], "w").write(str(secret))
"""
SEARCH = """
low, high = 1, 100
while (reply := input(f"{(guess := (low + high) // 2)}\\n")) != "right":
    low, high = (guess + 1, high) if reply == "higher" else (low, guess - 1)
"""
UNFLUSHED = '#include <stdio.h>\nint main(void) { char reply[9]; puts("50"); return scanf("%8s", reply) != 1; }'
TESTLIB = {"language": "python", "source": GUESSING}
TWICE = """
import os, sys
task, feedback = open(sys.argv[1]).read().split(), sys.argv[3]
if INTERACTIVE:
    print(*task, flush=True)
said = input()
if task[0] == "encode":
    assert not os.path.exists(feedback + "notes/length")
    os.mkdir(feedback + "notes")
    open(feedback + "notes/length", "w").write(str(len(said)))
    open(feedback + "nextpass.in", "w").write(f"decode {said}\\n")
    sys.exit(42)
open(feedback + "teammessage.txt", "w").write(open(feedback + "notes/length").read() + " letters")
sys.exit(42 if said == open(sys.argv[2]).read().strip() else 43)
"""
REVERSES = "print(input().split()[1][::-1])"
REMEMBERS = """
import os
action, word = input().split()
print(open("/tmp/kept").read() if os.path.exists("/tmp/kept") else "?")
open("/tmp/kept", "w").write(word)
"""


async def test_a_dialogue_is_judged_and_a_private_one_is_not_shown(server):
    reply = await stdio(server, SEARCH, {"stdin": "75"}, {"stdin": "13", "public": False}, interactor=TESTLIB)
    assert verdicts(reply) == ["accepted"] * 2
    assert [turn["text"] for turn in reply["cases"][0]["transcript"]] == ["50\n", "higher\n", "75\n", "right\n"]
    assert reply["cases"][1].keys() == PRIVATE_FIELDS


async def test_a_checker_judges_the_file_that_the_interactor_wrote(server):
    checker = {"language": "bash", "source": '[ "$(cat "$2")" = "$(cat "$3")" ]'}
    reply = await stdio(server, SEARCH, ("7", "7"), ("7", "8"), interactor=TESTLIB, checker=checker)
    assert verdicts(reply) == ["accepted", "wrong_answer"]


async def test_a_file_that_is_too_large_for_the_checker_is_no_students_fault(server):
    writes = {"language": "bash", "source": 'truncate -s 17M "$2"'}
    checker = {"language": "bash", "source": '[ -s "$2" ]'}
    (case,) = (await stdio(server, "pass", {"stdin": ""}, interactor=writes, checker=checker))["cases"]
    assert case["verdict"] == "judge_error"
    assert "REQUEST_OUTPUT_LIMIT_BYTES" in case["message"]


async def test_no_points_are_a_rejection_and_some_points_do_not_excuse_a_crash(server):
    scores = {"language": "bash", "source": 'echo "points $(cat "$1")" >&2; exit 7'}
    reply = await stdio(server, "input()", {"stdin": "0"}, {"stdin": "0.5"}, interactor=scores)
    assert (verdicts(reply), reply["score"]) == (["wrong_answer", "runtime_error"], 0)


async def test_a_forgotten_flush_is_a_time_limit_that_says_so(server):
    reply = await stdio(server, UNFLUSHED, {"stdin": "50"}, language="c", interactor=TESTLIB, limits={"wall_ms": 400})
    (case,) = reply["cases"]
    assert (case["verdict"], case["transcript"]) == ("time_limit", [])
    assert "Flush" in case["message"]


async def test_a_dialogue_without_end_is_a_time_limit_and_its_transcript_is_bounded(server):
    reply = await stdio(server, "while True: input('1\\n')", {"stdin": "2"}, interactor=TESTLIB, limits={"cpu_ms": 400})
    (case,) = reply["cases"]
    assert (case["verdict"], case["truncated"]) == ("time_limit", True)
    assert 100 < len(case["transcript"]) <= 2048
    assert {(turn["from"], turn["text"]) for turn in case["transcript"][:-1]} == {
        ("submission", "1\n"),
        ("interactor", "higher\n"),
    }


async def test_an_interactors_work_is_not_the_submissions_time(server):
    slow = TESTLIB | {"source": f"import time\nwhile time.process_time() < 1: pass\n{GUESSING}"}
    reply = await stdio(server, SEARCH, {"stdin": "1"}, interactor=slow, limits={"wall_ms": 500})
    assert verdicts(reply) == ["accepted"]


@pytest.mark.parametrize("source", ["1 / 0", "print(", "import time; time.sleep(100)"])
async def test_an_interactor_that_crashes_or_hangs_is_no_students_fault(serve, server, source):
    if "sleep" in source:
        server = await serve(WALL_TIMEOUT_MS=300)
    reply = await stdio(server, SEARCH, {"stdin": "1"}, interactor=TESTLIB | {"source": source})
    assert (reply["verdict"], reply["score"]) == ("judge_error", None)
    assert reply["cases"][0]["message"].startswith("The interactor ")


async def test_pairs_take_their_slots_together_even_where_there_is_one(serve):
    server = await serve(MAX_CONCURRENCY=1)
    gradings = (stdio(server, SEARCH, {"stdin": "3"}, {"stdin": "4"}, interactor=TESTLIB) for _ in range(3))
    assert [reply["verdict"] for reply in await asyncio.gather(*gradings)] == ["accepted"] * 3


@pytest.mark.parametrize("role", ["checker", "interactor"])
async def test_each_pass_has_a_fresh_sandbox_and_the_feedback_stays(server, role):
    source = f"INTERACTIVE = {role == 'interactor'}{TWICE}"
    twice, case = {"language": "python", "source": source, "convention": "kattis", "passes": 2}, ("encode abc", "abc")
    (right,) = (await stdio(server, REVERSES, case, **{role: twice}))["cases"]
    assert (right["verdict"], right["message"]) == ("accepted", "3 letters")
    assert verdicts(await stdio(server, REMEMBERS, case, **{role: twice})) == ["wrong_answer"]
    (once,) = (await stdio(server, REVERSES, case, **{role: twice | {"passes": 1}}))["cases"]
    assert (once["verdict"], once["message"]) == (
        "judge_error",
        "The problem asked for another pass, and its `passes` is 1",
    )


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"interactor": TESTLIB, "compare": {}}, "`compare` or `interactor`"),
        ({"interactor": TESTLIB | {"passes": 2}}, "`interactor.passes`"),
        ({"interactor": TESTLIB | {"convention": "kattis"}, "checker": TESTLIB}, "`checker` beside"),
        ({"interactor": TESTLIB | {"language": "rust"}}, "`interactor.language`"),
    ],
)
async def test_what_could_have_no_effect_is_refused(server, fields, named):
    reply = await post(server, "grade/stdio", 422, language="python", source=SEARCH, cases=[{"stdin": "1"}], **fields)
    assert named in reply["error"]


async def test_a_stored_problem_is_interactive_too(server):
    problem = {"kind": "stdio", "cases": [{"stdin": "50"}, {"stdin": "9", "public": False}], "interactor": TESTLIB}
    path = "/api/v1/problems/guessing"
    broken = await server.call("PUT", path, 422, json=problem | {"interactor": {"language": "c", "source": "oops"}})
    assert "The interactor does not compile" in broken["error"]
    await server.call("PUT", path, 201, json=problem)
    reply = await server.call("POST", f"{path}/submissions?wait=true", json={"language": "python", "source": SEARCH})
    await server.call("DELETE", path, 204)
    assert verdicts(reply) == ["accepted"] * 2
    assert reply["cases"][0]["transcript"][0] == {"from": "submission", "text": "50\n"}
