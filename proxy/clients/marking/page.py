"""A class's marks as one page, which needs no other file and runs no script."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import jinja2
import msgspec
from msgspec import UNSET

from contracts.jobs import Verdict
from proxy.clients.marking import report
from proxy.clients.marking.marks import Mark

SHOWN_LENGTH = 2000
FIELDS = {
    "code": "Test",
    "stdin": "Input",
    "input": "Input",
    "expected": "Expected",
    "output": "Returned",
    "actual": "Got",
    "stdout": "Printed",
    "stderr": "Errors",
    "transcript": "Exchange",
}
PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
"""A browser hides a control character, and it may be all that is wrong with an answer."""
TONES = {Verdict.ACCEPTED: "good", Verdict.SKIPPED: "none", Verdict.JUDGE_ERROR: "odd", None: "odd"}


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    return text[:SHOWN_LENGTH].translate(PICTURES) + "…" * (len(text) > SHOWN_LENGTH)


def _evidence(mark: Mark) -> Iterator[tuple[str, str]]:
    if mark.verdict is Verdict.COMPILE_ERROR and mark.compile_output:
        yield "Compiler", _shown(mark.compile_output)
    elif mark.failure:
        for field, title in FIELDS.items():
            value = getattr(mark.failure, field)
            if value is not UNSET and (value != "" or (field == "stdout" and mark.failure.stdin is not UNSET)):
                yield title, _shown(value)


def _by_case(marks: Sequence[Mark]) -> dict[str, Counter[Verdict]]:
    """A program that does not compile says nothing of any case."""
    cases: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for mark in marks:
        for name, verdict in () if mark.verdict is Verdict.COMPILE_ERROR else mark.cases:
            cases[name][verdict] += 1
    return cases


def _runs(mark: Mark) -> list[tuple[Verdict, int]]:
    return [(verdict, len(list(same))) for verdict, same in groupby(verdict for _, verdict in mark.cases)]


def page_of(title: str, marks: Sequence[Mark]) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"words": report.words_of, "points": report.points_of, "shown": _shown}
    environment.filters |= {"evidence": _evidence, "runs": _runs, "tone": lambda verdict: TONES.get(verdict, "bad")}
    page = environment.get_template("page.html.j2").render(
        title=title, summary=report.summary_of(marks), marks=marks, cases=_by_case(marks), accepted=Verdict.ACCEPTED
    )
    return page.encode(errors="replace")
