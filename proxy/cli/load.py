"""`judgeport load`."""

import asyncio
import gc
import random
from collections.abc import Coroutine
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import aiohttp
import click
import msgspec
from click.core import ParameterSource
from yarl import URL

from proxy.cli import options, terminal
from proxy.clients.load import course, dialects
from proxy.clients.load.driver import MAX_UNDER_WAY, Driver
from proxy.clients.load.report import Report, counts_of, page_of, report_of
from proxy.clients.load.scenarios import SCENARIOS

COURSE = "course"
APIS = {
    "judge0": ((), dialects.through_judge0),
    "faber": (("/api/v1",), dialects.through_faber),
    "piston": (("/api/v2", "/api/v2/piston"), dialects.through_piston),
    "sandboxfusion": (("/run_code",), dialects.through_sandboxfusion),
}
"""The endings by which a URL is known for each, and the way to send it a job."""


class Load(msgspec.Struct, frozen=True):
    url: str
    scenario: str
    api: str | None
    key: str | None
    concurrency: int | None
    rate: float | None
    seconds: float
    submissions: int
    timeout: float | None


@click.command()
@click.argument("url")
@click.option("--scenario", type=click.Choice([*SCENARIOS, COURSE]), default="hello", show_default=True)
@click.option(
    "--api",
    type=click.Choice([*APIS]),
    help="[default: by the end of URL, else judge0; for course, a stored problem]",
)
@click.option("--key", envvar="JUDGEPORT_KEY", help="The server's key, or set JUDGEPORT_KEY.")
@click.option("--concurrency", type=click.IntRange(1, MAX_UNDER_WAY), help="Clients that each wait.  [default: 4]")
@click.option("--rate", type=click.FloatRange(0.01, 100_000), help="Jobs a second, however slow the answers.")
@click.option("--seconds", type=click.FloatRange(0.1, 86_400), default=20, show_default=True, help="To send for.")
@click.option(
    "--submissions", type=click.IntRange(1, MAX_UNDER_WAY), default=300, show_default=True, help="For course."
)
@click.option("--timeout", type=click.FloatRange(0.1, 3600), help="For one job.  [default: 120; for course, 900]")
@click.option("--json", "json_path", type=options.FILE, default="load.json", show_default=True)
@click.option("--html", "html_path", type=options.FILE, default="load.html", show_default=True)
def load(json_path: Path, html_path: Path, **asked: object) -> None:
    """Load-test a server that is yours to test, and check every answer.

    The exit status is 1 if any answer is wrong or missing, or if none is right.
    """
    plan = msgspec.convert(asked, Load)
    if plan.concurrency and plan.rate:
        raise click.UsageError("Give --concurrency or --rate, not both.")
    for name in ("concurrency", "rate", "seconds") if plan.scenario == COURSE else ("submissions",):
        if click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} is not for the {plan.scenario} scenario.")
    if plan.scenario == COURSE and plan.api not in (None, "judge0"):
        raise click.UsageError("The course scenario goes to a stored problem, or with --api judge0 as batches.")
    if not plan.url.startswith(("http://", "https://")):
        raise click.UsageError("URL must start with http:// or https://.")
    for path in (json_path, html_path):
        if not path.parent.is_dir():
            raise click.UsageError(f"There is no folder {path.parent}.")
    gc.freeze()  # or this client's pauses to walk its modules would count as the server's latency
    report = terminal.run(_course(plan) if plan.scenario == COURSE else _drive(plan))
    json_path.write_bytes(msgspec.json.format(msgspec.json.encode(report)))
    html_path.write_text(page_of(report), encoding="utf-8")
    _print(report)
    click.echo(f"Wrote {json_path} and {html_path}")
    due = plan.submissions if plan.scenario == COURSE else 1
    if report.counts["wrong"] or report.counts["failed"] or report.counts["right"] < due:
        raise SystemExit(1)


def _joined(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {ending}" for ending, count in counts.items())


def _print(report: Report) -> None:
    click.echo(f"{report.title}\n{report.right_per_second:g} right a second over {report.seconds:g} s")
    click.echo(_joined(report.counts))
    for label, figures in (("Latency", report.latency_ms), ("Refusals", report.refusal_ms)):
        if figures:
            click.echo(f"{label}, ms: " + ", ".join(f"{name} {value:g}" for name, value in figures.items()))
    for detail, count in report.problems.items():
        click.echo(f"{count:>6,}  {detail!r}")


def _session(key: str | None, is_judge0: bool) -> aiohttp.ClientSession:
    headers = {"X-Auth-Token": key or ""} if is_judge0 else {"Authorization": f"Bearer {key}"}
    connector, no_timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout()
    return aiohttp.ClientSession(connector=connector, headers=headers if key else {}, timeout=no_timeout)


async def _watch(driver: Driver, work: Coroutine[None, None, None]) -> None:
    async with asyncio.TaskGroup() as group:
        sending = group.create_task(work)
        with terminal.progress("Loading") as show:
            while (await asyncio.wait([sending], timeout=1))[1]:
                show(_joined(counts_of(driver.samples)))


async def _drive(plan: Load) -> Report:
    url = plan.url.rstrip("/")
    api = plan.api or next((name for name, (endings, _) in APIS.items() if url.endswith(endings)), "judge0")
    endings, send = APIS[api]
    url = (url if url.endswith(endings) else url + "".join(endings[:1])).removesuffix("/run_code")
    pace = f"{plan.rate:g} a second" if plan.rate else f"{plan.concurrency or 4} at once"
    async with _session(plan.key, api == "judge0") as http:
        driver = Driver(
            partial(SCENARIOS[plan.scenario], random.Random()), partial(send, http, url), plan.timeout or 120
        )
        if plan.rate:
            await _watch(driver, driver.at_rate(plan.rate, plan.seconds))
        else:
            await _watch(driver, driver.at_concurrency(plan.concurrency or 4, plan.seconds))
    title = f"{plan.scenario} through {api} at {URL(url).with_user(None)}, {pace}"
    return report_of(title, driver.samples, max(driver.elapsed_s(), plan.seconds))


async def _course(plan: Load) -> Report:
    base, as_batches, chance = plan.url.rstrip("/").removesuffix("/api/v1"), plan.api == "judge0", random.Random()
    cases = course.cases_of(chance)
    jobs = course.submissions_of(cases, plan.submissions, chance)
    send = dialects.through_judge0 if as_batches else dialects.to_problem
    async with (
        _session(plan.key, as_batches) as http,
        nullcontext(base) if as_batches else dialects.stored(http, f"{base}/api/v1", course.problem_of(cases)) as url,
    ):
        driver = Driver(iter(jobs).__next__, partial(send, http, url), plan.timeout or 900)
        await _watch(driver, driver.at_once(len(jobs)))
        seconds = driver.elapsed_s()
    way, users = "as Judge0 batches" if as_batches else "to a stored problem", len({job.user for job in jobs})
    title = f"course {way} at {URL(base).with_user(None)}, {len(jobs)} at once from {users} users"
    return report_of(title, driver.samples, seconds)
