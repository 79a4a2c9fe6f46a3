"""`judgeport run`."""

from pathlib import Path
from typing import Any

import click

from contracts.judge0 import Status
from contracts.plan import KIB
from proxy.cli import options, terminal
from proxy.settings.kinds import size_bytes


def _seconds(text: str) -> float:
    if not 0.001 <= (seconds := float(text)) <= 86_400:  # click's own range lets NaN through
        raise ValueError("expected from 0.001 to 86400")
    return seconds


def _kilobytes(text: str) -> int:
    if not 2 * KIB <= (size_kb := size_bytes(text) // KIB) <= 2**31:
        raise ValueError("expected from 2M to 2048G, with its unit, as in 256M")
    return size_kb


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--language", metavar="NAME", help="Such as python2 or cpp-clang.  [default: by FILE's extension]")
@click.option(
    "--cases",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Grade against each .in file here, with its .ans or .out.",
)
@click.option("--time-limit", metavar="SECONDS", type=_seconds, help="CPU time for each run.")
@click.option("--memory-limit", metavar="SIZE", type=_kilobytes, help="Memory for each run, as in 256M.")
@click.option("--url", help="The server to use.  [default: none, run it here]")
@click.option("--key", envvar="JUDGEPORT_KEY", help="The server's key, or set JUDGEPORT_KEY.")
@options.settings_files
def run(**asked: Any) -> None:
    """Run a program in a sandbox, on this command's stdin or on a folder of cases.

    A program is a source file, several files, or a folder.

    At a terminal it is live: you see its output as it comes, and can type to it.

    The exit status is 0 if it is accepted, 1 for any other verdict, and 2 if there is no verdict.
    """
    from proxy.cli.run_file import run_file  # here, so that no other command loads it

    with terminal.ending_plainly():
        statuses = {result.status for result in run_file(**asked)}
    if statuses != {Status.ACCEPTED}:
        raise SystemExit(terminal.NO_VERDICT if Status.INTERNAL_ERROR in statuses else terminal.NOT_ACCEPTED)
