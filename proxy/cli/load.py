"""`judgeport load`."""

import gc
import math
import os
import signal
from pathlib import Path
from typing import Any

import click
import msgspec
from click.core import ParameterSource
from yarl import URL

from contracts.errors import InputError
from proxy.cli import options, terminal
from proxy.clients.load.driver import MAX_UNDER_WAY
from proxy.clients.load.report import Report, page_of
from proxy.clients.load.run import APIS, COURSE, Load, Run
from proxy.clients.load.scenarios import SCENARIOS


class _Number(click.FloatRange):
    """NaN is neither below nor above a range, so click lets it through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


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
@click.option("--rate", type=_Number(0.01, 100_000), help="Jobs a second, however slow the answers.")
@click.option("--seconds", type=_Number(0.1, 86_400), default=20, show_default=True, help="To send for.")
@click.option(
    "--submissions", type=click.IntRange(1, MAX_UNDER_WAY), default=300, show_default=True, help="For course."
)
@click.option("--timeout", type=_Number(0.1, 3600), help="For one job.  [default: 120; for course, 900]")
@click.option("--json", "json_path", type=options.FILE, default="load.json", show_default=True)
@click.option("--html", "html_path", type=options.FILE, default="load.html", show_default=True)
def load(json_path: Path, html_path: Path, key: str | None, **asked: object) -> None:
    """Load-test a server that is yours to test, and check every answer.

    The exit status is 1 if any answer is wrong or missing, or if none is right. It is 2 after a mistake in the
    command, or if the server cannot be reached. Ctrl+C reports on the jobs so far, with the status 130.
    """
    plan = msgspec.convert(asked | {"key": key and key.strip()}, Load)
    _check_options(plan)
    _check_url(plan.url)
    _check_outputs(json_path, html_path)
    gc.freeze()  # or this client's pauses to walk its modules would count as the server's latency
    run, report = Run(plan, lambda counts: show(_joined(counts))), None
    with terminal.ending_plainly():
        try:
            with terminal.progress("Loading") as show:
                terminal.run(run.perform())
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # or a second Ctrl+C would cost the report
            if run.report:
                _publish(report := run.report(), json_path, html_path)
    due = plan.submissions if plan.scenario == COURSE else 1
    if not report or report.counts["wrong"] or report.counts["failed"] or report.counts["right"] < due:
        raise SystemExit(terminal.NOT_ACCEPTED)


def _check_options(plan: Load) -> None:
    if plan.concurrency and plan.rate:
        raise click.UsageError("Give --concurrency or --rate, not both.")
    for name in ("concurrency", "rate", "seconds") if plan.scenario == COURSE else ("submissions",):
        if click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} is not for the {plan.scenario} scenario.")
    if plan.scenario == COURSE and plan.api not in (None, "judge0"):
        raise click.UsageError("The course scenario goes to a stored problem, or with --api judge0 as batches.")
    if plan.key and not plan.key.isprintable():
        raise click.UsageError("The key has a line break, or another character that a header cannot have.")


def _check_url(text: str) -> None:
    try:
        url = URL(text)
    except ValueError as error:
        raise click.UsageError(f"URL cannot be read: {error}.") from None
    if not text.startswith(("http://", "https://")) or not url.raw_host or url.port == 0 or {"?", "#"} & {*text}:
        raise click.UsageError("URL must be like http://HOST:PORT/PATH, or the same with https, and have no ? or #.")


def _check_outputs(json_path: Path, html_path: Path) -> None:
    """Before the load, and leaving what is there as it is."""
    for path in (json_path, html_path):
        try:
            if not path.parent.is_dir():
                raise click.UsageError(f"There is no folder {path.parent}.")
            if not os.access(path if path.exists() else path.parent, os.W_OK):
                raise click.UsageError(f"Cannot write {path}.")
        except OSError as error:
            raise click.UsageError(f"Cannot write {path}: {error.strerror}.") from None
    if json_path.exists() and html_path.exists():
        is_one_file = json_path.samefile(html_path) and json_path.is_file()  # both may go to /dev/null
    else:
        is_one_file = os.path.realpath(json_path) == os.path.realpath(html_path)
    if is_one_file:
        raise click.UsageError(f"--json and --html both name {json_path}. Give each a file of its own.")


def _joined(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {ending}" for ending, count in counts.items())


def _publish(report: Report, json_path: Path, html_path: Path) -> None:
    """The files come first, as Ctrl+C may have closed a pipe on stdout. One that fails costs nothing else."""
    faults = []
    as_json = msgspec.json.format(msgspec.json.encode(report))
    for path, content in ((json_path, as_json), (html_path, page_of(report).encode())):
        try:
            path.write_bytes(content)
        except OSError as error:
            faults.append(f"Cannot write {path}: {error.strerror}")
    _print(report)
    if faults:
        raise InputError("\n".join(faults))
    click.echo(f"Wrote {json_path} and {html_path}")


def _print(report: Report) -> None:
    click.echo(f"{report.title}\n{report.right_per_second:g} right a second over {report.seconds:g} s")
    click.echo(_joined(report.counts))
    if report.interrupted:
        click.echo(f"Interrupted. The figures leave out {report.unanswered:,} that had no answer yet")
    for label, figures in (("Latency", report.latency_ms), ("Refusals", report.refusal_ms)):
        if figures:
            click.echo(f"{label}, ms: " + ", ".join(f"{name} {value:g}" for name, value in figures.items()))
    for detail, count in report.problems.items():
        click.echo(f"{count:>6,}  {detail!r}")
