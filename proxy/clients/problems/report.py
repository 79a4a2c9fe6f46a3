"""An upload and a verification, as a terminal shows them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import click
from rich.console import JustifyMethod
from rich.table import Column, Table
from rich.text import Text

from contracts.grading import CaseLimits, GroupReply
from contracts.jobs import Verdict
from contracts.plan import MIB
from contracts.problems_wire import ProblemReply, SolutionReply, UploadReply
from proxy.clients.text import print_rows, printable, printable_lines, say, screen_width, warn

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
GAP = 2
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
    print_warnings(stored)


def print_warnings(stored: UploadReply) -> None:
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


class _Column(NamedTuple):
    title: str
    cells: list[Text]
    justify: JustifyMethod = "left"

    @property
    def width(self) -> int:
        return max(cell.cell_len for cell in (Text(self.title), *self.cells))


def _column(title: str, texts: Iterable[str], justify: JustifyMethod = "left") -> _Column:
    return _Column(title, [Text(printable(text)) for text in texts], justify)


def _short(name: str) -> str:
    return name.removeprefix("secret/")


def _parts(
    problem: ProblemReply, solutions: Sequence[SolutionReply]
) -> tuple[list[_Column], list[_Column], list[_Column]]:
    """The columns before the groups, the groups, and those after them."""
    before = [_column("Verdict", (SHORT[each.verdict] if each.verdict else "" for each in solutions))]
    if not all(each.name.startswith(f"{each.filed_under}/") for each in solutions):
        before.insert(0, _column("Filed under", (each.filed_under for each in solutions)))
    by_name = [{group.name: group for group in each.groups} for each in solutions]
    groups = [
        _Column(printable(_short(group.name)), [_group(each.get(group.name)) for each in by_name])
        for group in problem.groups
    ]
    after = [
        _column("Slowest", map(_time, solutions), "right"),
        _column("Case", (_short(each.slowest_case or "") for each in solutions)),
        _Column("", [RESULTS[each.ok] for each in solutions]),
    ]
    if groups:
        after.insert(0, _column("Points", (_points(each.points) for each in solutions), "right"))
    return before, groups, after


def _fitted(before: list[_Column], groups: list[_Column], after: list[_Column], room: int) -> list[list[_Column]]:
    """Where one table would be too wide, the groups get as many of their own as they need."""

    def fits(columns: list[_Column]) -> bool:
        return sum(GAP + column.width for column in columns) <= room

    if fits(whole := before + groups + after):
        return [whole]
    tables: list[list[_Column]] = []
    for group in groups:
        if not (tables and fits([*tables[-1], group])):
            tables.append([])
        tables[-1].append(group)
    return [*tables, before + after]


def _print_tables(problem: ProblemReply, solutions: Sequence[SolutionReply]) -> None:
    names = _column("Solution", (each.name for each in solutions))
    width = min(names.width, screen_width() // 2)
    for number, columns in enumerate(_fitted(*_parts(problem, solutions), screen_width() - width)):
        table = Table(Column(names.title, width=width, overflow="fold"), box=None, pad_edge=False)
        for column in columns:
            table.add_column(Text(column.title), justify=column.justify, no_wrap=column.title != "Case")
        for row in zip(*(column.cells for column in (names, *columns)), strict=True):
            table.add_row(*row)
        click.echo(nl=number > 0)
        print_rows(table)


def print_verification(problem: ProblemReply, solutions: Sequence[SolutionReply]) -> bool:
    """Whether any solution ran, and none was a surprise."""
    if not solutions:
        say("The problem has no solutions of its own, so nothing was verified", good=False)
        return False
    _print_tables(problem, solutions)
    for each in solutions:
        if each.message:
            click.echo(f"{printable(each.name)}: {printable_lines(each.message.rstrip())}".replace("\n", "\n    "))
    results = [each.ok for each in solutions]
    ran, is_good = len(results) - results.count(None), True in results and False not in results
    summary = f"{results.count(True)} of {ran} as expected" if ran else "No solution could be run"
    say(summary + (f", and {results.count(None)} not run" if ran and None in results else ""), is_good)
    return is_good
