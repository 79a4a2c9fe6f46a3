"""A class's marks, as a terminal shows them."""

from collections.abc import Sequence
from statistics import fmean

from rich.table import Column, Table
from rich.text import Text

from contracts.jobs import Verdict
from proxy.clients.marking.marks import Mark
from proxy.clients.text import print_rows, printable

STYLES = {Verdict.ACCEPTED: "green", Verdict.JUDGE_ERROR: "yellow", None: "yellow"}


def words_of(verdict: Verdict | None) -> str:
    return verdict.replace("_", " ") if verdict else "not graded"


def points_of(mark: Mark) -> str:
    return "" if mark.points is None else f"{round(mark.points, 2):g} / {round(mark.max_points or 0, 2):g}"


def summary_of(marks: Sequence[Mark]) -> str:
    scores = [mark.score for mark in marks if mark.score is not None]
    accepted = sum(mark.verdict is Verdict.ACCEPTED for mark in marks)
    counts = {"accepted": accepted, "not accepted": len(scores) - accepted, "with no mark": len(marks) - len(scores)}
    parts = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    mean = f" The mean mark is {fmean(scores):.0%}." if scores[1:] else ""
    return f"{len(marks)} student{'s' * (len(marks) != 1)}: {parts}.{mean}"


def print_marks(marks: Sequence[Mark]) -> None:
    names, notes = Column("Student", overflow="fold"), Column("", overflow="fold")
    figures = Column("Verdict", no_wrap=True), Column("Points", justify="right", no_wrap=True)
    table = Table(names, *figures, notes, box=None, pad_edge=False)
    for mark in marks:
        verdict = Text(words_of(mark.verdict), STYLES.get(mark.verdict, "red"))
        table.add_row(Text(printable(mark.student.name)), verdict, points_of(mark), Text(printable(mark.message)))
    print_rows(table)
