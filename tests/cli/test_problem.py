"""`judgeport problem`, as a process."""

import asyncio
import io
import json
import os
import re
import sys
import zipfile

import click
import msgspec
import pytest
from aiohttp import web

from contracts.errors import InputError
from contracts.problems_wire import ProblemReply, SolutionReply
from proxy.clients.problems.report import print_verification
from proxy.clients.problems.uploads import id_of
from tests.support.server import JUDGEPORT, environment

SUM = "print(sum(map(int, input().split())))"
NARROW = "print(sum(map(int, input().split())) % 100)"
PROBLEM = {
    "kind": "stdio",
    "title": "[/b]Sum\x1b[2J",
    "limits": {"cpu_ms": 1000},
    "groups": [{"name": "[red]small", "points": 30}, {"name": "large", "points": 70, "score": "sum"}],
    "cases": [
        {"stdin": "1 2", "expected": "3", "group": "[red]small"},
        {"stdin": "40 2", "expected": "42", "group": "large"},
        {"stdin": "100 2", "expected": "102", "group": "large"},
    ],
}
STORED = {"id": "x", "revision": 1, "cases": 1, "limits": {}, "warnings": []}


async def command(*arguments, **values):
    process = await asyncio.create_subprocess_exec(
        *(JUDGEPORT, *map(str, arguments)),
        env=environment(**values),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    printed = (await process.communicate())[0].decode()
    assert "Traceback" not in printed, printed
    assert "\x1b" not in printed
    return process.returncode, printed


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


async def test_verify_shows_solutions_against_groups_and_fails_on_a_surprise(tmp_path):
    solutions = [
        {"name": "right", "language": "python", "source": SUM},
        {"name": "[/x] a&b\x1b[1A", "language": "python", "source": NARROW},
    ]
    path = written(tmp_path, {"sum.json": json.dumps(PROBLEM | {"solutions": solutions})}) / "sum.json"
    status, printed = await command("problem", "verify", path, AUTHOR_KEY="unused-key", DATA_DIR=tmp_path / "data")
    assert status == 1, printed
    assert "[/b]Sum\\x1b[2J, 3 cases\nLimits: CPU 1 s" in printed
    assert re.search(r"^Solution +Filed under +Verdict +\[red\]small +large +Points +Slowest +Case$", printed, re.M)
    assert re.search(r"^right +accepted +AC +AC +AC +100 +\d+ / 1000 ms .* ok$", printed, re.M)
    assert re.search(r"^\[/x\] a&b\\x1b\[1A +accepted +WA +AC +WA 35 +65 .* SURPRISE$", printed, re.M)
    assert printed.endswith("1 of 2 as expected\n")
    assert not (tmp_path / "data").exists()


@pytest.mark.all
async def test_verify_passes_a_package_and_tells_an_error_from_having_nothing_to_run(tmp_path):
    folder = written(tmp_path / "sum", {"data/secret/1.in": "100 2\n"})
    status, printed = await command("problem", "verify", folder)
    assert (status, "data/secret/1" in printed) == (2, True), printed
    written(folder, {"data/secret/1.ans": "102\n", "problem.yaml": "name: Sum\nlimits: {time_limit: 1}"})
    status, printed = await command("problem", "verify", folder)
    assert (status, "nothing was verified" in printed) == (1, True), printed
    written(folder, {"submissions/accepted/a b.py": SUM, "submissions/wrong_answer/n.py": NARROW})
    status, printed = await command("problem", "verify", folder)
    assert (status, printed.splitlines()[-1]) == (0, "2 of 2 as expected"), printed


@pytest.mark.all
async def test_push_follows_a_folders_links_and_makes_revisions(server, tmp_path):
    written(tmp_path, {"shared/1.in": "40 2\n", "shared/1.ans": "42\n", "Två tal/.git/2.in": ""})
    folder = tmp_path / "Två tal"
    (folder / "sample").symlink_to("../shared")
    (folder / "up").symlink_to("..")
    status, printed = await command("problem", "push", folder, "--url", f"{server.url}/api/v1/")
    assert (status, "Stored Tva-tal as revision 1, 1 case\n" in printed, "up is left out" in printed) == (
        0,
        True,
        True,
    ), printed
    shown = await server.call("GET", "/api/v1/problems/Tva-tal")
    assert [(case["stdin"], case["expected"]) for case in shown["cases"]] == [("40 2\n", "42\n")]

    (tmp_path / "shared/2.in").write_text("1 2\n")
    (tmp_path / "shared/2.ans").symlink_to("gone")
    status, printed = await command("problem", "push", folder, "--url", server.url)
    assert (status, bool(re.search("Error: .*sample/2.ans", printed))) == (2, True), printed

    (tmp_path / "new.json").write_text("\ufeff" + json.dumps(PROBLEM))
    status, printed = await command("problem", "push", tmp_path / "new.json", "--url", server.url, "--id", "Tva-tal")
    assert (status, "Stored Tva-tal as revision 2, 3 cases\nLimits: CPU 1 s" in printed) == (0, True), printed
    async with server.http.delete("/api/v1/problems/Tva-tal") as reply:
        assert reply.ok


async def test_push_sends_what_is_linked_once_and_tries_a_busy_server_again(aiohttp_raw_server, tmp_path):
    folder, bodies = written(tmp_path / "p", {"z/own": "own", "y/other": "other"}), []
    (tmp_path / "big").write_bytes(big := os.urandom(1_500_000))
    links = {"a": "z", "b": folder / "z/own", "c": "../big", "d": "../big", "y/to": "../z", "z/to": "../y", "e": "e"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe")

    async def answer(request):
        assert (request.path, request.headers["Authorization"]) == ("/api/v1/problems/p", "Bearer secret")
        bodies.append(await request.content.read())
        return web.json_response(STORED, status=201 if bodies[1:] else 429, headers={"Retry-After": "1"})

    url = (await aiohttp_raw_server(answer)).make_url("")
    status, printed = await command("problem", "push", folder, "--url", url, JUDGEPORT_KEY="secret")
    assert (status, len(bodies), len(set(bodies))) == (0, 2, 1), printed
    with zipfile.ZipFile(io.BytesIO(bodies[0])) as archive:
        held = {name.removeprefix("package/"): archive.read(name) for name in archive.namelist()}
    assert (held.pop("c"), held.pop("d")) == (big, b"c")
    assert held == {"z/own": b"own", "y/other": b"other", "a": b"z", "b": b"z/own", "e": b"/nowhere", "y/to": b"../z"}


@pytest.mark.all
@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [
        (401, {}, "Pass --key, or set JUDGEPORT_KEY"),
        (403, {}, "The server answered 403: Set \\x1b[0mAUTHOR_KEY"),
        (503, {"Retry-After": "3600"}, "The server answered 503"),
    ],
)
async def test_push_shows_a_refusal_that_comes_before_the_body(aiohttp_raw_server, tmp_path, status, headers, said):
    async def refuse(request):
        return web.json_response({"error": "Set \x1b[0mAUTHOR_KEY"}, status=status, headers=headers)

    (tmp_path / "p.kpp").write_bytes(bytes(20_000_000))
    url = (await aiohttp_raw_server(refuse)).make_url("")
    exit_status, printed = await command("problem", "push", tmp_path / "p.kpp", "--url", url)
    assert (exit_status, said in printed) == (2, True), printed


async def test_run_tries_a_busy_server_again(aiohttp_raw_server, tmp_path):
    result = dict.fromkeys(("stdout", "stderr", "compile_output", "message", "time", "memory")) | {"status_id": 3}
    statuses = [201, 503]

    async def answer(request):
        assert (await request.json())["language_id"] == 71
        return web.json_response(result, status=statuses.pop(), headers={"Retry-After": "1"})

    url = (await aiohttp_raw_server(answer)).make_url("")
    assert await command("run", written(tmp_path, {"a.py": SUM}) / "a.py", "--url", url) == (0, "Accepted\n")


def test_a_narrow_terminal_shows_every_group_and_breaks_no_name(monkeypatch, capsys):
    names, solution = [f"subtask{number}" for number in range(12)], "partially_accepted/brute.py"
    groups = [{"name": name, "points": 5} for name in names]
    problem = STORED | {"kind": "stdio", "title": "", "statement": "", "languages": None, "cases": [], "groups": groups}
    run = {"name": solution, "filed_under": "partially_accepted", "ok": True, "message": None, "verdict": "accepted"}
    run["groups"] = [group | {"verdict": "time_limit", "max_points": 5} for group in groups]
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_verification(msgspec.convert(problem, ProblemReply), [msgspec.convert(run, SolutionReply)])
    printed = click.unstyle(capsys.readouterr().out)
    assert max(map(len, printed.splitlines())) <= 80
    assert (re.findall(r"subtask\d+", printed), printed.count("TLE")) == (names, 12)
    assert printed.count(solution) == printed.count("Solution") == 4


def test_ids(tmp_path):
    made = {"a-7$linux.zip": "a-7-linux", "week 1/problem.json": "week-1", "verify.kpp": "verify-problem"}
    assert {name: id_of(tmp_path / name, None) for name in made} == made
    for name, given in (("問題1.zip", None), ("a.zip", "a/b"), ("a.zip", ".."), ("a.zip", "")):
        with pytest.raises(InputError, match="--id"):
            id_of(tmp_path / name, given)
