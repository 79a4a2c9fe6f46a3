"""Storing a problem, and being graded on it."""

import csv
import io
import json
import os

import pytest

from tests.grading.client import case, signature, verdicts
from tests.problems.client import PROBLEMS, RIGHT, Problem, doubling, stored, zip_of
from tests.support.store import sql

WRONG = "print(abs(2 * int(input())))"
FUNCTION = {
    "kind": "function",
    "function": signature("double", "int", n="int"),
    "cases": [case(8, n=4), case(-2, public=False, n=-1)],
}
RESOLVER = {"kind": "resolver", "func_name": "double", "files": {"_expected_outputs.json": "[[[4], 8], [[-1], -2]]"}}
ASSERTIONS = {
    "kind": "assertions",
    "language": "python",
    "tests": [{"code": "assertEquals(double(4), 8)"}, {"code": "assertEquals(double(-1), -2)"}],
}


async def test_a_stored_problem_gives_the_report_that_the_same_request_would(server):
    fields = {"groups": [{"name": "all", "points": 10, "score": "sum"}], "limits": {"cpu_ms": 2000}}
    problem = doubling(**fields)
    problem["cases"] = [each | {"stdin": f"\ufeff{each['stdin']}\r\n", "group": "all"} for each in problem["cases"]]
    reply = await (await stored(server, problem)).grade(WRONG, user=7)
    request = {"language": "python", "source": WRONG, "cases": problem["cases"]} | fields
    inline = await server.call("POST", "/api/v1/grade/stdio", json=request)
    for name in ("verdict", "score", "points", "max_points", "groups", "compile_output", "warnings"):
        assert reply[name] == inline[name]
    assert reply["cases"][1:] == inline["cases"][1:]
    assert (reply["state"], reply["user"], reply["revision"], reply["points"]) == ("done", "7", 1, 6.666666667)
    assert (reply["cases"][0]["stdin"], reply["message"]) == ("4\n", "Case 3: wrong_answer")


@pytest.mark.parametrize(
    ("problem", "score"),
    [(FUNCTION, 0), (RESOLVER, 0.5), (ASSERTIONS, 0.5)],
    ids=["function", "resolver", "assertions"],
)
async def test_every_kind_is_stored_graded_and_verified(server, problem, score):
    right, wrong = "def double(n): return 2 * n", "def double(n): return abs(2 * n)"
    solutions = [{"language": "python", "source": source} for source in (right, wrong)]
    made = await stored(server, problem | {"solutions": solutions})
    assert (await made.grade(right))["score"] == 1
    reply = await made.grade(wrong)
    assert (reply["verdict"], reply["score"], verdicts(reply)) == ("wrong_answer", score, ["accepted", "wrong_answer"])
    message = (await made.as_author("GET", f"/submissions/{reply['id']}", preview="true"))["message"]
    assert message.replace('"', "").endswith("Expected -2, got 2")
    assert [each["ok"] for each in (await made.as_author("POST", "/verify"))["solutions"]] == [True, False]
    assert "takes a `source`" in (await made.grade(None, 422, files={"a.py": right}))["error"]


async def test_an_assertions_problem_takes_a_learners_blocks(server):
    blocks = [{"text": "def double(n):"}, {"text": "return 2 * n", "indent": 1}]
    reply = await (await stored(server, ASSERTIONS)).grade(
        None, learner={"type": "parsons", "blocks": blocks, "code": "x"}
    )
    assert (reply["verdict"], [each["code"] for each in reply["warnings"]]) == ("accepted", ["unused_field"])


async def test_a_resolvers_scripts_cannot_be_passed_by_in_another_language(server):
    files = RESOLVER["files"] | {"_resolve.py": "open('_output.json', 'w').write('{\"correct\": 7}')"}
    made = Problem(server)
    assert (await made.put(RESOLVER | {"files": files}))["warnings"] == []
    assert (await made.as_author("GET"))["languages"] == ["python"]
    reply = await made.grade("")
    assert (reply["verdict"], reply["score"]) == ("judge_error", None)
    assert "<= 1" in (await made.as_author("GET", f"/submissions/{reply['id']}", preview="true"))["message"]


async def test_a_problem_shows_its_statement_limits_and_public_cases(server):
    limits = {"cpu_ms": 1500, "by_language": {"python": {"cpu_ms": 3000}}}
    made = Problem(server)
    reply = await made.put(doubling(title="Double", statement="Print <2n>.", limits=limits, language=["Python", 54]))
    limits |= {"wall_ms": 4000, "memory_bytes": 256 * 2**20, "stack_bytes": 64 * 2**20}
    assert reply == {"id": made.id, "revision": 1, "cases": 3, "limits": limits, "warnings": []}
    summary = {"id": made.id, "revision": 1, "kind": "stdio", "title": "Double"}
    assert await made.as_author("GET", preview="true") == summary | {
        "statement": "Print <2n>.",
        "languages": ["python", "cpp"],
        "limits": limits,
        "groups": [],
        "cases": [{"stdin": "4\n", "expected": "8", "name": "four"}],
        "solutions": [],
        "outline": [
            {"public": public, "name": name, "group": None}
            for public, name in [(True, "four"), (False, "hidden-name"), (False, None)]
        ],
    }
    assert not {"solutions", "outline"} & (await made.as_author("GET")).keys()
    assert summary in (await server.call("GET", PROBLEMS))["problems"]
    assert "only python, cpp" in (await made.submit("", 422, language="c"))["error"]
    assert (await (await stored(server, FUNCTION)).as_author("GET"))["function"] == FUNCTION["function"]


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ({"cases": []}, "`kind`"),
        (doubling(kind="quiz"), "'quiz'"),
        (doubling(source="x"), "`source` is not a field"),
        (doubling(titel="x"), "Did you mean `title`?"),
        (doubling(limits={"cpu_ms": 60_000}), "CPU_TIME_LIMIT_SECS"),
        (doubling(limits={"output_bytes": 1}), "no program can pass"),
        (doubling(groups=[{"name": "a", "points": 1}]), "no case is in 'a'"),
        (doubling(language="pithon"), "'pithon' is not"),
        (doubling(checker={"language": "c", "source": "int main() { oops }"}), "does not compile"),
        (doubling(solutions=[{"language": "python"}]), "`solutions[0]`: Give `source`"),
        (FUNCTION | {"cases": [case(1, m=1)]}, "lacks the key 'n'"),
        (RESOLVER | {"files": {}}, "has no tests"),
        (ASSERTIONS | {"language": None}, "`language` must name"),
        (zip_of({"1.in": os.urandom(9000), "1.ans": "", "2.in": ""}), "2.in"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_upload_is_refused_and_the_earlier_revision_stays(server, problem, words):
    made = await stored(server)
    assert words in (await made.put(problem, 422))["error"]
    assert (await made.as_author("GET"))["revision"] == 1
    assert sql(server, f"SELECT state FROM judgeport_revisions WHERE problem = '{made.id}'") == [("current",)]


@pytest.mark.parametrize("name", ["verify", "starter", "a b", "é", "%00", "a" * 101])
async def test_a_bad_id_is_refused(server, name):
    assert "An id is" in (await server.call("PUT", f"{PROBLEMS}/{name}", 422, json=doubling()))["error"]
    assert (await server.call("GET", f"{PROBLEMS}/{name}", 404))["code"] == "problem_not_found"


async def test_a_bad_submission_or_query_is_refused_by_name(server):
    made = await stored(server)
    for fields, words in [
        ({"source": None}, "Give `source` or `files`"),
        ({"preview": True}, "`preview` is not a field"),
        ({"language": "klingon"}, "`language`"),
        ({"files": {"../x": ""}}, "'..'"),
        ({"callback_url": "ftp://x"}, "`callback_url`"),
    ]:
        assert words in (await made.submit(expect=422, **fields))["error"]
    for query, words in [({"usr": "a"}, "`user`?"), ({"page": "0"}, "`page`"), ({"format": "xls"}, "json, csv")]:
        assert words in (await made.as_author("GET", "/submissions", 422, **query))["error"]
    for path in ("/rejudge", "/verify"):
        assert "no body" in (await server.call("POST", made.path + path, 422, json={"user": "a"}))["error"]
    await server.call("POST", f"{made.path}/rejudge", 202, json={})
    assert (await made.as_author("GET", "/submissions"))["total"] == 0
    await Problem(server).submit(expect=404)
    await Problem(server).as_author("GET", "/submissions", 404)
    await (await stored(server)).as_author("GET", f"/submissions/{(await made.submit())['id']}", 404)


async def test_a_zip_may_hold_cases_or_the_json(server):
    large = "".join(f"{n}\n" for n in range(5000))
    files = {"p/sample/1.in": large, "p/sample/1.ans": large, "p/2.in": "x\r\n" * 3000, "p/2.out": "x\r\n" * 3000}
    made = await stored(server, zip_of(files))
    assert [each["stdin"] for each in (await made.as_author("GET"))["cases"]] == [large]
    assert verdicts(await made.grade("cat", language="bash")) == ["accepted"] * 2
    assert verdicts(await made.grade("cat; echo", language="bash")) == ["accepted"] * 2
    assert (await made.grade("sed s/^4999/0/", language="bash"))["message"].endswith("expected '4999', got '0'")
    assert (await made.put(zip_of({"problem.json": json.dumps(doubling())}), 200))["cases"] == 3
    reply = await server.call("PUT", made.path, 400, data=zip_of(files), headers={"Content-Type": "text/plain"})
    assert "application/zip" in reply["error"]
    for body, cases in ((zip_of(files), 2), (json.dumps(doubling()).encode(), 3)):
        assert (await server.call("PUT", made.path, data=body, skip_auto_headers=["Content-Type"]))["cases"] == cases


async def test_a_rejudge_gives_no_mark_in_a_language_that_the_problem_no_longer_takes(server):
    made = await stored(server)
    done = await made.grade()
    await made.put(doubling(language="c"), 200)
    await made.as_author("POST", "/rejudge", 202)
    reply = await made.until(done)
    assert (reply["revision"], reply["verdict"], reply["score"]) == (2, "judge_error", None)
    assert "takes only c" in await made.as_author("GET", "/submissions", format="csv")


async def test_a_deleted_problem_keeps_its_submissions_and_its_numbers(server):
    made = await stored(server)
    done = await made.grade()
    await made.as_author("DELETE", expect=204)
    for method in ("GET", "DELETE"):
        await made.as_author(method, expect=404)
    await made.submit(expect=404)
    assert await made.read(done) == done
    assert (await made.as_author("GET", "/submissions"))["total"] == 1
    assert (await made.put(doubling()))["revision"] == 2


async def test_the_list_is_paged_and_the_sheet_has_each_users_best_as_text(server):
    made = await stored(server)
    users = ["=1+1", "=1+1", "=1+1", "@x", "＋1", 'Zoë, "Z"', None]  # noqa: RUF001
    sources = [WRONG, RIGHT, RIGHT, "print('a;=1+1;')", RIGHT, WRONG, RIGHT]
    ids = [(await made.grade(source, user=user))["id"] for user, source in zip(users, sources, strict=True)]
    page = await made.as_author("GET", "/submissions", user="=1+1", per_page=2, page=2)
    assert ([each["id"] for each in page["submissions"]], page["total"]) == (ids[:1], 3)
    assert (page["submissions"][0]["verdict"], page["submissions"][0]["score"]) == ("wrong_answer", 0.5)
    sheet = await made.as_author("GET", "/submissions", format="CSV")
    assert sheet.startswith("\ufeffuser,verdict,score,points,max_points,message,")
    rows = list(csv.DictReader(io.StringIO(sheet[1:])))
    assert [(row["user"], row["verdict"], row["score"], row["submission"], row["submissions"]) for row in rows] == [
        ("", "accepted", "1.0", ids[6], "1"),
        ("'=1+1", "accepted", "1.0", ids[1], "3"),
        ("'@x", "wrong_answer", "0.0", ids[3], "1"),
        ('Zoë, "Z"', "wrong_answer", "0.5", ids[5], "1"),
        (f"'{users[4]}", "accepted", "1.0", ids[4], "1"),
    ]
    assert rows[2]["message"].endswith("got 'a;'=1+1;'")
    assert rows[3]["message"] == "Case 3: Line 1: expected '-2', got '2'"


async def test_verify_names_each_surprise(server):
    groups = [{"name": "all", "points": 1}]
    late = "n = int(input())\nwhile n < 0: pass\nprint(0)"
    filed = [("right", RIGHT, "accepted"), ("wrong", WRONG, "wrong_answer"), ("passes", RIGHT, "time_limit")]
    filed += [("crashes", "exit(3)", "accepted"), ("late", late, "time_limit")]
    solutions = [
        {"name": name, "language": "python", "source": source, "verdict": under} for name, source, under in filed
    ]
    problem = doubling(groups=groups, solutions=solutions, limits={"cpu_ms": 300})
    made = await stored(server, problem | {"cases": [each | {"group": "all"} for each in problem["cases"]]})
    reply = await made.as_author("POST", "/verify")
    assert (reply["ok"], [each["ok"] for each in reply["solutions"]]) == (False, [True, True, False, False, False])
    assert [each["message"] for each in reply["solutions"]][2:] == [
        "No case gets time_limit",
        "Case four gets runtime_error: The program exited with code 3, and not with 0.",
        "Case four gets wrong_answer: Line 1: expected '8', got '0'",
    ]
    assert (reply["solutions"][4]["slowest_case"], reply["solutions"][4]["cpu_limit_ms"]) == ("3", 300)
    assert (await made.as_author("POST", "/verify", solution="wrong"))["ok"]
    await made.as_author("POST", "/verify", 422, solution="none")


async def test_a_report_is_kept_small_whatever_was_printed(server):
    made = await stored(server, {"kind": "stdio", "cases": [{"expected": "", "public": at < 2} for at in range(4)]})
    reply = await made.grade("import sys\nfor out in sys.stdout, sys.stderr: print('x' * 900_000, file=out)")
    assert (len(reply["cases"][0]["stdout"]), reply["cases"][0]["truncated"]) == (64 * 1024, True)
    kept = f"SELECT LENGTH(report) + LENGTH(preview) FROM judgeport_gradings WHERE token = '{reply['id']}'"
    assert sql(server, kept)[0][0] < 2**20


async def test_events_come_as_cases_settle_and_a_late_or_returning_reader_gets_them_all(server):
    cases = [{"stdin": str(seconds), "expected": "", "public": not at} for at, seconds in enumerate((0, 0, 2))]
    made = await stored(server, {"kind": "stdio", "cases": cases})
    submission, live, states = await made.submit("read s; sleep $s", language="bash"), [], []
    async for event in made.events(submission):
        live.append(event)
        states.append((await made.read(submission))["state"])
    assert [name for _, name, _ in live] == ["compile", "case", "case", "case", "end"]
    assert states[:3] == ["running"] * 3
    final = await made.read(submission)
    assert [data for _, _, data in live[1:]] == [
        *({"index": at} | each for at, each in enumerate(final["cases"])),
        final,
    ]
    assert [event async for event in made.events(submission)] == live
    assert [event async for event in made.events(submission, **{"Last-Event-ID": live[1][0]})] == live[2:]
    await server.call(
        "GET", f"{made.path}/submissions/{final['id']}/events", 204, headers={"Last-Event-ID": live[-1][0]}
    )


async def test_a_compile_error_is_told_in_its_event(server):
    made = await stored(server)
    (_, _, compiled), *_, (_, _, end) = [each async for each in made.events(await made.submit("oops", language="c"))]
    assert (compiled["ok"], end["verdict"], end["score"]) == (False, "compile_error", 0)
    assert "oops" in compiled["compile_output"]
