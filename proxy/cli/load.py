"""`judgeport load`."""

import asyncio
import gc
import random
from functools import partial
from pathlib import Path

import aiohttp
import click
import msgspec
from yarl import URL

from proxy.cli import options, terminal
from proxy.clients.load import dialects
from proxy.clients.load.driver import MAX_UNDER_WAY, Driver
from proxy.clients.load.report import Report, counts_of, page_of, report_of
from proxy.clients.load.scenarios import SCENARIOS


class Load(msgspec.Struct, frozen=True):
    url: str
    scenario: str
    api: str | None
    key: str | None
    concurrency: int | None
    rate: float | None
    seconds: float
    timeout: float


@click.command()
@click.argument("url")
@click.option("--scenario", type=click.Choice(list(SCENARIOS)), default="hello", show_default=True)
@click.option("--api", type=click.Choice(["judge0", "faber"]), help="[default: faber if URL ends in /api/v1]")
@click.option("--key", envvar="JUDGEPORT_KEY", help="The server's key, or set JUDGEPORT_KEY.")
@click.option("--concurrency", type=click.IntRange(1, MAX_UNDER_WAY), help="Clients that each wait.  [default: 4]")
@click.option("--rate", type=click.FloatRange(0.01, 100_000), help="Jobs a second, however slow the answers.")
@click.option("--seconds", type=click.FloatRange(0.1, 86_400), default=20, show_default=True, help="To send for.")
@click.option("--timeout", type=click.FloatRange(0.1, 3600), default=120, show_default=True, help="For one job.")
@click.option("--json", "json_path", type=options.FILE, default="load.json", show_default=True)
@click.option("--html", "html_path", type=options.FILE, default="load.html", show_default=True)
def load(json_path: Path, html_path: Path, **asked: object) -> None:
    """Load-test a Judge0 or Faber server that is yours to test, and check every answer.

    The exit status is 1 if any answer is wrong or missing, or if none is right.
    """
    plan = msgspec.convert(asked, Load)
    if plan.concurrency and plan.rate:
        raise click.UsageError("Give --concurrency or --rate, not both.")
    if not plan.url.startswith(("http://", "https://")):
        raise click.UsageError("URL must start with http:// or https://.")
    for path in (json_path, html_path):
        if not path.parent.is_dir():
            raise click.UsageError(f"There is no folder {path.parent}.")
    gc.freeze()  # or this client's pauses to walk its modules would count as the server's latency
    report = terminal.run(_drive(plan))
    json_path.write_bytes(msgspec.json.format(msgspec.json.encode(report)))
    html_path.write_text(page_of(report), encoding="utf-8")
    _print(report)
    click.echo(f"Wrote {json_path} and {html_path}")
    if report.counts["wrong"] or report.counts["failed"] or not report.counts["right"]:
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


async def _drive(plan: Load) -> Report:
    url = plan.url.rstrip("/")
    api = plan.api or ("faber" if url.endswith("/api/v1") else "judge0")
    if api == "faber":
        url, send, header = url.removesuffix("/api/v1") + "/api/v1", dialects.through_faber, "Authorization"
    else:
        send, header = dialects.through_judge0, "X-Auth-Token"
    headers = {header: f"Bearer {plan.key}" if api == "faber" else plan.key} if plan.key else {}
    pace = f"{plan.rate:g} a second" if plan.rate else f"{plan.concurrency or 4} at once"

    connector, no_timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout()
    async with aiohttp.ClientSession(connector=connector, headers=headers, timeout=no_timeout) as http:
        driver = Driver(partial(SCENARIOS[plan.scenario], random.Random()), partial(send, http, url), plan.timeout)
        sending = asyncio.create_task(
            driver.at_rate(plan.rate, plan.seconds)
            if plan.rate
            else driver.at_concurrency(plan.concurrency or 4, plan.seconds)
        )
        with terminal.progress("Loading") as show:
            while (await asyncio.wait([sending], timeout=1))[1]:
                show(_joined(counts_of(driver.samples)))
        await sending
    title = f"{plan.scenario} through {api} at {URL(url).with_user(None)}, {pace}"
    return report_of(title, driver.samples, max(driver.elapsed_s(), plan.seconds))
