"""`judgeport load`, aimed at servers that the tests start on loopback."""

import asyncio
import json
import random
import signal
import socket
from collections import Counter

import pytest
from aiohttp import web
from click.testing import CliRunner

from proxy.cli.load import load as command
from proxy.clients.load import course
from proxy.clients.load.driver import Driver, Sample
from proxy.clients.load.report import page_of, report_of
from proxy.clients.load.scenarios import classroom, hello
from tests.support.chromium import launched, page_in
from tests.support.server import JUDGEPORT


async def started(folder, url, *arguments):
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    return await asyncio.create_subprocess_exec(JUDGEPORT, "load", str(url), *map(str, arguments), cwd=folder, **pipes)


async def ended(folder, process):
    printed = (await process.communicate())[0].decode()
    assert "Traceback" not in printed
    return process.returncode, printed, json.loads((folder / "load.json").read_text())


async def load(folder, url, *arguments):
    return await ended(folder, await started(folder, url, *arguments))


@pytest.mark.parametrize("scenario", ["hello", "contest", pytest.param("classroom", marks=pytest.mark.all)])
@pytest.mark.parametrize("path", ["", "/api/v1"], ids=["judge0", "faber"])
@pytest.mark.all
async def test_every_answer_of_ours_is_right(server, tmp_path, scenario, path):
    arguments = ("--scenario", scenario, "--concurrency", 1, "--seconds", 1)
    status, printed, report = await load(tmp_path, server.url + path, *arguments)
    assert (status, report["counts"] | {"right": 0}) == (0, {"right": 0, "wrong": 0, "refused": 0, "failed": 0}), (
        printed
    )
    assert f"{report['counts']['right']} right, 0 wrong" in printed


@pytest.mark.parametrize(("path", "api"), [("/api/v2/piston", "piston"), ("/run_code", "sandboxfusion")])
async def test_a_url_says_which_api_it_is(server, tmp_path, path, api):
    status, printed, _ = await load(tmp_path, server.url + path, "--concurrency", 1, "--seconds", 0.2)
    assert (status, f"through {api}" in printed) == (0, True), printed


async def test_a_server_that_lies_refuses_or_breaks_is_found_out(aiohttp_raw_server, tmp_path):
    replies = iter(
        [
            web.json_response({"status": {"id": 3, "description": "Accepted"}, "stdout": "NDIK"}),
            web.json_response({"status": {"id": 13, "description": "<script>"}, "stdout": None}),
            web.Response(status=503),
            web.Response(status=500, text="broken"),
        ]
    )

    async def answer(request):
        assert request.headers["X-Auth-Token"] == "secret"
        return next(replies)

    liar = await aiohttp_raw_server(answer)
    status, _, report = await load(tmp_path, liar.make_url(""), "--rate", 8, "--seconds", 0.5, "--key", "secret")
    assert (status, report["counts"]) == (1, {"right": 0, "wrong": 2, "refused": 1, "failed": 1})
    assert "python: accepted with the wrong output, not accepted" in report["problems"]
    page = (tmp_path / "load.html").read_text()
    assert ("&lt;script&gt;" in page, "<script" in page, page.count("<polyline"), "secret" in page) == (
        True,
        False,
        7,
        False,
    )


@pytest.mark.all
@pytest.mark.parametrize(
    ("number", "arguments", "last_method"),
    [
        (signal.SIGINT, ("--concurrency", 2, "--seconds", 600), "POST"),
        (signal.SIGTERM, ("--scenario", "course", "--submissions", 5), "DELETE"),
    ],
    ids=["ctrl-c", "course"],
)
async def test_an_interrupted_load_reports_what_it_has(aiohttp_raw_server, tmp_path, number, arguments, last_method):
    methods, two_hang, released = [], asyncio.Event(), asyncio.Event()

    async def answer(request):
        methods.append(request.method)
        if request.method == "POST" and methods.count("POST") > 3:
            if methods.count("POST") == 5:
                two_hang.set()
            await released.wait()
        return web.Response(status=504 if request.method == "POST" else 200)

    process = await started(tmp_path, (await aiohttp_raw_server(answer)).make_url("/key/secret"), *arguments)
    try:
        async with asyncio.timeout(60):
            await two_hang.wait()
            await process.stdout.readuntil(b"3 refused")
    finally:
        process.send_signal(number)
    status, printed, report = await ended(tmp_path, process)
    released.set()
    assert (status, report["interrupted"], report["unanswered"], methods[-1]) == (130, True, 2, last_method)
    assert (report["counts"], report["seconds"] < 600) == ({"right": 0, "wrong": 0, "refused": 3, "failed": 0}, True)
    for text in (printed, (tmp_path / "load.html").read_text()):
        assert ("leave out 2 that had no answer" in text, "secret" in text) == (True, False)


@pytest.fixture
def closed_port():
    """It is held, so that nothing else can listen there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("http://127.0.0.1:99999", "URL cannot be read: Port out of range"),
        ("http://127.0.0.1:port", "URL cannot be read"),
        ("http://[::1", "URL cannot be read"),
        ("http://127.0.0.1:0", "URL must be like"),
        ("http://", "URL must be like"),
        ("localhost:1", "URL must be like"),
        ("URL/?key=1", "URL must be like"),
        ("URL --rate nan", "'--rate': nan is not a number"),
        ("URL --rate inf", "'--rate': inf is not in the range"),
        ("URL --seconds NaN", "'--seconds': NaN is not a number"),
        ("URL --timeout nan", "'--timeout': nan is not a number"),
        ("URL --key a\nb", "The key has a line break"),
        ("URL --json new --html ./new", "--json and --html both name new"),
        ("URL --html link", "--json and --html both name load.json"),
        ("URL --html absent/page", "There is no folder absent"),
        (f"URL --html {'long' * 100}", "Cannot write"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_before_anything_is_sent(closed_port, tmp_path, monkeypatch, arguments, error):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "load.json").write_text("earlier")
    (tmp_path / "link").symlink_to("load.json")
    result = CliRunner().invoke(command, arguments.replace("URL", closed_port).split(" "))
    assert (result.exit_code, error in result.output) == (2, True), result.output
    assert (tmp_path / "load.json").read_text() == "earlier"


async def test_a_port_where_nothing_listens_is_an_error_and_the_last_report_stays(closed_port, tmp_path):
    (tmp_path / "load.json").write_text('"earlier"')
    status, printed, report = await load(tmp_path, closed_port)
    assert (status, "Error: Cannot connect to port" in printed, report) == (2, True, "earlier")


@pytest.mark.all
async def test_a_file_that_cannot_be_written_at_the_end_costs_nothing_else(aiohttp_raw_server, tmp_path):
    async def answer(request):
        (tmp_path / "load.html").mkdir()
        return web.Response(status=503)

    url = (await aiohttp_raw_server(answer)).make_url("")
    status, printed, report = await load(tmp_path, url, "--rate", 1, "--seconds", 0.1)
    assert (status, report["counts"]["refused"]) == (2, 1)
    assert ("1 refused" in printed, "Error: Cannot write load.html" in printed) == (True, True)


@pytest.mark.all
async def test_the_page_is_legible_and_whole_on_a_phone():
    samples = [Sample(at, at * 3, "right") for at in range(1, 41)] + [Sample(9, 0.025, "refused")]
    report = report_of("http://" + "long" * 30, [*samples, Sample(9, 1, "failed", "x" * 200)], 160)
    async with launched() as browser, page_in(browser, viewport={"width": 320, "height": 640}) as page:
        await page.set_content(page_of(report))
        assert await page.evaluate("document.documentElement.scrollWidth") == 320
        boxes = await page.locator("text").evaluate_all("(all) => all.map((each) => each.getBoundingClientRect())")
        assert len(boxes) == 16
        assert [box for box in boxes if box["height"] < 14 or box["left"] < 0 or box["right"] > 320] == []
        assert [row.split() for row in await page.locator("tr").all_inner_texts()] == [
            ["Right", "answers", "Refusals"],
            ["p50", "60,000", "25"],
            ["p90", "108,000", "25"],
            ["p99", "120,000", "25"],
            ["max", "120,000", "25"],
        ]


async def test_at_a_fixed_rate_latency_counts_from_when_a_job_was_due():
    async def send(job):
        return ["accepted"]

    driver = Driver(lambda: hello(random.Random(1)), send, timeout_s=60)
    driver.elapsed_s = lambda: 10  # the sender itself is ten seconds behind
    await driver.at_rate(2, 2)
    assert [(sample.due_s, sample.latency_s) for sample in driver.samples] == [(0, 10), (0.5, 9.5), (1, 9), (1.5, 8.5)]


def test_percentiles_are_of_right_answers_by_nearest_rank():
    samples = [Sample(0, number / 1000, "right") for number in range(100, 0, -1)] + [Sample(1, 0.5, "refused")]
    report = report_of("", samples, 2)
    assert (report.latency_ms, report.right_per_second) == ({"p50": 50, "p90": 90, "p99": 99, "max": 100}, 50)
    assert [(each.per_second["right"], each.per_second["refused"]) for each in report.timeline] == [(100, 0), (0, 1)]


def test_a_classroom_has_every_verdict_in_both_languages():
    chance = random.Random(1)
    assert len(Counter((job.language, job.verdict) for job in (classroom(chance) for _ in range(500)))) == 6


@pytest.mark.all
@pytest.mark.parametrize("way", [(), ("--api", "judge0")], ids=["stored", "judge0"])
async def test_every_verdict_of_a_course_is_right_and_its_problem_goes(server, tmp_path, way):
    status, printed, report = await load(tmp_path, server.url, "--scenario", "course", "--submissions", 6, *way)
    assert (status, report["counts"]["right"], "6 at once from 2 users" in printed) == (0, 6, True), printed
    assert not [each for each in (await server.call("GET", "/api/v1/problems"))["problems"] if "load-" in each["id"]]


async def test_a_course_finds_out_a_server_that_accepts_everything(aiohttp_raw_server, tmp_path):
    methods = []

    async def answer(request):
        methods.append(request.method)
        return web.json_response({"state": "done", "verdict": "accepted", "cases": [{"verdict": "accepted"}] * 10})

    url = (await aiohttp_raw_server(answer)).make_url("")
    status, _, report = await load(tmp_path, url, "--scenario", "course")
    assert (status, report["counts"]["right"], report["counts"]["wrong"]) == (1, 195, 105)
    assert methods == ["PUT", *["POST"] * 300, "DELETE"]


def test_a_course_has_distinct_sources_from_a_hundred_users():
    jobs = course.submissions_of(course.cases_of(random.Random()), 300, random.Random())
    assert (len({job.source for job in jobs}), len({job.user for job in jobs})) == (300, 100)
