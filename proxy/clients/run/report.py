"""Results as a terminal shows them. What a program wrote is never read as markup."""

import os
import sys
from collections.abc import Sequence

import click
from rich.table import Column, Table
from rich.text import Text

from contracts.judge0 import Result, Status
from contracts.plan import KIB
from proxy.answers import differences
from proxy.clients.run.files import Case
from proxy.clients.text import print_rows, printable, say

MOST_NAMED = 20


def _time(result: Result) -> str:
    return "" if result.time is None else f"{result.time * 1000:.0f} ms"


def _memory(result: Result) -> str:
    return "" if result.memory is None else f"{result.memory / KIB:.1f} MiB"


def _verdict(result: Result) -> str:
    """Judge0 has no status for this one."""
    return "Memory Limit Exceeded" if result.message == "Memory limit exceeded" else result.status.description


def _cause(result: Result) -> str:
    """The message, unless it only repeats the verdict."""
    return "" if (result.message or "").lower() == _verdict(result).lower() else result.message or ""


def print_skipped(paths: Sequence[str]) -> None:
    if paths:
        named = ", ".join(map(repr, paths[:MOST_NAMED])) + (
            f" and {len(paths) - MOST_NAMED} more" * (len(paths) > MOST_NAMED)
        )
        click.secho(f"Skipped, as not named NAME.in, NAME.ans or NAME.out: {named}", fg="yellow", err=True)


def print_run(result: Result) -> None:
    written = b""
    for stream, content in (
        (sys.stderr, result.compile_output),
        (sys.stdout, result.stdout),
        (sys.stderr, result.stderr),
    ):
        if content:
            stream.buffer.write(content)
            stream.buffer.flush()
            written = content if os.path.sameopenfile(stream.fileno(), sys.stderr.fileno()) else written
    start = "\n" if written and not written.endswith(b"\n") else ""
    parts = (_verdict(result), _cause(result), _time(result), _memory(result))
    say(start + ", ".join(filter(None, parts)), result.status is Status.ACCEPTED)


def _note(case: Case, result: Result) -> str:
    if result.status is Status.WRONG_ANSWER:
        return differences.of_lines(result.stdout or b"", case.answer or b"")
    last_words = (result.stderr or b"").rstrip().rpartition(b"\n")[2][:200].decode(errors="replace")
    return "" if result.status is Status.ACCEPTED else ": ".join(filter(None, (_cause(result), last_words)))


def print_table(cases: Sequence[Case], results: Sequence[Result]) -> None:
    figures = (Column(title, justify="right", no_wrap=True) for title in ("Time", "Memory"))
    table = Table("Case", Column("Verdict", no_wrap=True), *figures, "", box=None, pad_edge=False)
    for case, result in zip(cases, results, strict=True):
        verdict = Text(_verdict(result), "green" if result.status is Status.ACCEPTED else "red")
        table.add_row(
            Text(printable(case.name)), verdict, _time(result), _memory(result), Text(printable(_note(case, result)))
        )
    print_rows(table)
    passed = sum(result.status is Status.ACCEPTED for result in results)
    say(f"{passed} of {len(results)} accepted", passed == len(results))
