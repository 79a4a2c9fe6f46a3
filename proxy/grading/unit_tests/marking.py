"""From the tests' verdicts to groups, points and the reply."""

import fnmatch
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import MAX_CASES, Finding, GradeReply
from contracts.jobs import Verdict
from contracts.unit_tests import PatternGroup
from proxy.grading.reports import Given, Graded, Marked, labels_of
from proxy.grading.scoring import Scoring
from proxy.grading.unit_tests.running import Case
from proxy.programs.entries import listed

SEPARATOR = re.compile(r"::|[./]| > ")
MOST_PARTS, MATCHED_LENGTH = 8, 1000
NOT_COUNTED = "It passes, but earns nothing: it shares its points with tests that failed before they could be counted."


def _names(case: Case) -> set[str]:
    """Its own, and that without its parameters, each also from any of its last parts on."""
    plain = case.test.name if re.match(r"[\[/]", case.name.removeprefix(case.test.name)) else case.name
    starts = [0, *[match.end() for match in SEPARATOR.finditer(plain)][-MOST_PARTS:]]
    return {name[start:][:MATCHED_LENGTH] for name in (case.name, plain) for start in starts}


class Grouping:
    """A test is in the first group that has a pattern for it."""

    def __init__(self, groups: Sequence[PatternGroup]) -> None:
        if sum(len(group.tests) for group in groups) > MAX_CASES:
            raise InputError(f"`groups` have more than {MAX_CASES} patterns")
        self.groups = groups
        self._patterns = [
            (group.name, pattern, re.compile(fnmatch.translate(pattern.replace("[", "[[]"))))
            for group in groups
            for pattern in group.tests
        ]

    def of(self, cases: Sequence[Case]) -> list[str | None]:
        return [
            next((group for group, _, pattern in self._patterns if any(map(pattern.match, names))), None)
            for names in map(_names, cases)
        ]

    def checked(self, cases: Sequence[Case], preview: bool) -> list[Finding]:
        """Of the cases as they are known before a run. Raises InputError for groups that cannot be scored."""
        if len(cases) > MAX_CASES:
            raise InputError(f"There are more than {MAX_CASES} tests")
        names = {name for case in cases for name in _names(case)}
        for group, text, pattern in self._patterns:
            if not any(map(pattern.match, names)):
                known = listed([case.name if preview else case.shown for case in cases])
                raise InputError(f"`groups`: the pattern {text!r} of {group!r} matches none of the tests: {known}")
        Scoring(self.groups, of_cases := self.of(cases), stop_on_failure=False)
        left_out = [case.shown for case, group in zip(cases, of_cases, strict=True) if self.groups and not group]
        message = f"These tests are in no group, and earn nothing: {listed(left_out)}"
        return [Finding("test_in_no_group", None, message)] if left_out else []


class Marks(NamedTuple):
    whole: Marked
    shown: list[str]
    """Each case's name for a student."""


def marked(
    grouping: Grouping, cases: Sequence[Case], compile_output: str | None, warnings: Sequence[Finding], skips: bool
) -> Marks:
    of_cases = grouping.of(cases)
    pools = of_cases if grouping.groups else [str(case.public) for case in cases]
    # With fewer tests to share the points, each of the others would be worth more.
    unsure = {pool for pool, case in zip(pools, cases, strict=True) if pool and not case.is_counted}
    replies = [
        replace(case.reply, score=0.0, message=NOT_COUNTED)
        if pool in unsure and case.reply.verdict is Verdict.ACCEPTED
        else case.reply
        for pool, case in zip(pools, cases, strict=True)
    ]
    scoring = Scoring(grouping.groups, of_cases, stop_on_failure=False, skips=skips)
    if not {reply.verdict for reply in replies} <= {Verdict.COMPILE_ERROR, Verdict.JUDGE_ERROR}:
        replies = scoring.settled(dict(enumerate(replies)))
    given = [Given(case.public, labels_of(case.name, group)) for case, group in zip(cases, of_cases, strict=True)]
    return Marks(Marked(Graded(compile_output, replies), scoring, given, warnings), [case.shown for case in cases])


def report_of(marks: Marks, preview: bool) -> GradeReply:
    """A hidden test keeps its name, which comes from the author's files alone."""
    report = marks.whole.report(preview)
    cases = [
        case if preview else replace(case, **given.fields | {"name": name})
        for case, given, name in zip(report.cases, marks.whole.given, marks.shown, strict=True)
    ]
    return replace(report, cases=cases)
