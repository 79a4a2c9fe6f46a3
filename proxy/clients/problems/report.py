"""An upload and a verification, as a terminal shows them."""

from collections.abc import Sequence

import click
from rich.table import Column, Table
from rich.text import Text

from contracts.grading import CaseLimits, GroupReply
from contracts.jobs import Verdict
from contracts.plan import MIB
from contracts.problems_wire import ProblemReply, SolutionReply, UploadReply
from proxy.clients.text import print_rows, printable, printable_lines, say, warn

SHORT = {
    Verdict.ACCEPTED: "AC",
    Verdict.WRONG_ANSWER: "WA",
    Verdict.TIME_LIMIT: "TLE",
    Verdict.MEMORY_LIMIT: "MLE",
    Verdict.OUTPUT_LIMIT: "OLE",
    Verdict.RESTRICTED_FUNCTION: "RF",
    Verdict.RUNTIME_ERROR: "RTE",
    Verdict.COMPILE_ERROR: "CE",
    Verdict.JUDGE_ERROR: "JE",
    Verdict.SKIPPED: "-",
}
RESULTS = {True: Text("ok", "green"), False: Text("SURPRISE", "bold red"), None: Text("not run", "yellow")}


def _limits(limits: CaseLimits) -> str:
    times = (("CPU", limits.cpu_ms), ("wall", limits.wall_ms))
    sizes = (("memory", limits.memory_bytes), ("stack", limits.stack_bytes), ("output", limits.output_bytes))
    parts = [f"{name} {ms / 1000:g} s" for name, ms in times if ms]
    return ", ".join(parts + [f"{name} {size / MIB:g} MiB" for name, size in sizes if size]) or "the server's defaults"


def print_upload(title: str, stored: UploadReply) -> None:
    cases = "" if stored.cases is None else f", {stored.cases} case{'s' * (stored.cases != 1)}"
    click.echo(printable(title + cases))
    click.echo(f"Limits: {_limits(stored.limits)}")
    for language, limits in stored.limits.by_language.items():
        click.echo(printable(f"Limits in {language}: {_limits(limits)}"))
    for warning in stored.warnings:
        warn(f"Warning: {'' if warning.case is None else f'cases[{warning.case}]: '}{warning.message}")


def _points(points: float | None) -> str:
    return "" if points is None else f"{round(points, 2):g}"


def _group(group: GroupReply | None) -> Text:
    if not group:
        return Text()
    is_partial = group.points and group.points < group.max_points
    text = f"{SHORT[group.verdict]} {_points(group.points)}" if is_partial else SHORT[group.verdict]
    return Text(text, {Verdict.ACCEPTED: "green", Verdict.SKIPPED: "dim"}.get(group.verdict, "red"))


def _time(solution: SolutionReply) -> str:
    if solution.max_cpu_ms is None or solution.verdict is Verdict.COMPILE_ERROR:
        return ""
    return (
        f"{solution.max_cpu_ms} / {solution.cpu_limit_ms} ms" if solution.cpu_limit_ms else f"{solution.max_cpu_ms} ms"
    )


def _table(problem: ProblemReply, solutions: Sequence[SolutionReply]) -> Table:
    """A name that starts with the folder that it is filed under says that already."""
    are_filed = all(each.name.startswith(f"{each.filed_under}/") for each in solutions)
    texts = {
        "Solution": [each.name for each in solutions],
        "Filed under": [] if are_filed else [each.filed_under for each in solutions],
        "Verdict": [SHORT[each.verdict] if each.verdict else "" for each in solutions],
    }
    columns = [
        (Column(title, overflow="fold"), [Text(printable(text)) for text in cells])
        for title, cells in texts.items()
        if cells
    ]
    groups = [{group.name: group for group in each.groups} for each in solutions]
    for name in (group.name for group in problem.groups):
        title = Text(printable(name.removeprefix("secret/")))
        columns.append((Column(title, overflow="fold"), [_group(each.get(name)) for each in groups]))
    if problem.groups:
        columns.append((Column("Points", justify="right"), [Text(_points(each.points)) for each in solutions]))
    columns += [
        (Column("Slowest", justify="right", no_wrap=True), [Text(_time(each)) for each in solutions]),
        (Column("Case", overflow="fold"), [Text(printable(each.slowest_case or "")) for each in solutions]),
        (Column("", no_wrap=True), [RESULTS[each.ok] for each in solutions]),
    ]
    table = Table(*(column for column, _ in columns), box=None, pad_edge=False)
    for row in zip(*(cells for _, cells in columns), strict=True):
        table.add_row(*row)
    return table


def print_verification(problem: ProblemReply, solutions: Sequence[SolutionReply]) -> bool:
    """Whether any solution ran, and none was a surprise."""
    if not solutions:
        say("The problem has no solutions of its own, so nothing was verified", good=False)
        return False
    print_rows(_table(problem, solutions))
    for each in solutions:
        if each.message:
            click.echo(f"{printable(each.name)}: {printable_lines(each.message.rstrip())}".replace("\n", "\n    "))
    results = [each.ok for each in solutions]
    ran, is_good = len(results) - results.count(None), True in results and False not in results
    summary = f"{results.count(True)} of {ran} as expected" if ran else "No solution could be run"
    say(summary + (f", and {results.count(None)} not run" if ran and None in results else ""), is_good)
    return is_good
