"""A sheet of marks, as CSV."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from contracts.jobs import Verdict
from proxy.problems.reports import time_of
from proxy.store.gradings import Summary

COLUMNS = (
    *("user", "verdict", "score", "points", "max_points", "message"),
    *("language", "revision", "submission", "created_at", "submissions", "ungraded"),
)
SPLIT_OFF = re.compile(r'[;\r\n](?=[ \t"]*+[=+@-])')
"""Where a spreadsheet splits at semicolons, as in most of Europe, our quotes hold nothing together."""


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts with one of these, in its usual or its wide form."""
    if not isinstance(cell, str):
        return cell
    runs = cell.startswith(("\t", "\r")) or unicodedata.normalize("NFKC", cell.lstrip()[:1]).startswith(tuple("=+-@"))
    return "'" * runs + SPLIT_OFF.sub(r"\g<0>'", cell)


def csv_of(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    """The byte-order mark makes Excel read it as UTF-8."""
    text = io.StringIO()
    text.write(",".join(columns) + "\r\n")
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _rank(found: Summary) -> tuple[float, bool, bool]:
    marks = found.marks
    return -1 if marks.score is None else marks.score, marks.verdict == Verdict.ACCEPTED, marks.verdict is not None


def sheet_of(submissions: Iterable[Summary]) -> bytes:
    """Each user's best, and of equals the first."""
    best: dict[str, Summary] = {}
    counts, ungraded = Counter[str](), Counter[str]()
    for found in submissions:
        best[found.user] = max(best.get(found.user, found), found, key=_rank)
        counts[found.user] += 1
        ungraded[found.user] += found.marks.score is None
    rows = []
    for user, found in sorted(best.items()):
        marks = found.marks if found.marks.verdict else found.marks._replace(message="Not graded yet")
        about = (found.language, found.number, found.token, time_of(found.created_at), counts[user], ungraded[user])
        rows.append((user, *marks, *about))
    return csv_of(COLUMNS, rows)
