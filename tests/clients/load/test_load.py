"""`judgeport load`, aimed at servers that the tests start on loopback."""

import asyncio
import json
import random
from collections import Counter

import pytest
from aiohttp import web

from proxy.clients.load import course
from proxy.clients.load.driver import Driver, Sample
from proxy.clients.load.report import report_of
from proxy.clients.load.scenarios import classroom, hello
from tests.support.server import JUDGEPORT


async def load(folder, url, *arguments):
    process = await asyncio.create_subprocess_exec(
        JUDGEPORT, "load", str(url), *map(str, arguments), cwd=folder, stdout=asyncio.subprocess.PIPE
    )
    printed = (await process.communicate())[0].decode()
    return process.returncode, printed, json.loads((folder / "load.json").read_text())


@pytest.mark.parametrize("scenario", ["hello", "contest", pytest.param("classroom", marks=pytest.mark.all)])
@pytest.mark.parametrize("path", ["", "/api/v1"], ids=["judge0", "faber"])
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
