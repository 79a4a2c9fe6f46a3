"""The tree of a legacy scoring problem, as flat groups that give every submission the same score.

As in problemtools, a rejected group's score counts in the group above it.
"""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NoReturn

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import Group
from proxy.packages.kattis.folders import Folder, Test, nearest
from proxy.packages.pass_fail import SAMPLE
from proxy.packages.upload import Upload

SCORE_MODES = ("sum", "avg", "min", "max")
VERDICT_MODES = ("worst_error", "first_error", "no_errors", "always_accept")
IGNORE_SAMPLE, ANY_ACCEPTED = "ignore_sample", "accept_if_any_accepted"

Rejected = Literal["if any case is", "never", "otherwise"]


@dataclass(frozen=True)
class _Part:
    """A folder, or cases that follow each other in one."""

    groups: list[tuple[Group, list[Test]]]
    rejected: Rejected


class _Rules:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.flags = (stated := nearest(folder.chain, "grader_flags")).words("grader_flags")
        if unknown := set(self.flags) - {*SCORE_MODES, *VERDICT_MODES, IGNORE_SAMPLE, ANY_ACCEPTED}:
            raise InputError(
                f"{stated.where('grader_flags')} has {min(unknown)[:40]!r}, which is not a flag of the default grader"
            )
        self.mode = self._last(SCORE_MODES)
        self.breaks = nearest(folder.chain, "on_reject").choice("on_reject", "break", "continue") == "break"

    def _last(self, modes: tuple[str, ...]) -> str:
        return next((flag for flag in reversed(self.flags) if flag in modes), modes[0])

    def refuse(self, what: str) -> NoReturn:
        raise InputError(f"The scoring of {f'data/{self._folder.name}'.rstrip('/')!r} is not supported: {what}")

    def score(self, key: str, default: float) -> float:
        return nearest(self._folder.chain, key).number(key, default)

    @property
    def most(self) -> float:
        words = (stated := nearest(self._folder.chain, "range")).words("range") or ("-inf", "inf")
        try:
            least, most = map(float, words)
        except ValueError:
            least = most = math.nan
        if not least <= most:
            raise InputError(f"{stated.where('range')} should be two numbers, the lesser first")
        return most

    def rejected(self, children: list[Rejected]) -> Rejected:
        if self._last(VERDICT_MODES) == "always_accept" or set(children) == {"never"}:
            return "never"
        if ANY_ACCEPTED in self.flags and len(children) > 1:
            return "never" if "never" in children and not self.breaks else "otherwise"
        return "if any case is" if set(children) == {"if any case is"} else "otherwise"


def _of_cases(name: str, tests: list[Test], rules: _Rules, mode: str, custom_score: bool) -> Group:
    """`mode` is `sum` or `min`."""
    if rules.score("reject_score", 0):
        rules.refuse("`reject_score` is not 0")
    each = rules.most if custom_score else rules.score("accept_score", 1)
    if not 0 <= each < math.inf:
        rules.refuse("the validator gives scores, and `range` gives them no maximum")
    for test in tests:
        if custom_score:
            test.join(name, "must" if each else "ignored", each, each if mode == "sum" else None)
        else:
            test.join(name, "never")
    if mode == "min":
        return Group(name, each, "min", stop_on_failure=rules.breaks) if custom_score else Group(name, each)
    points = each if custom_score and rules.mode != "avg" else each * len(tests)
    return Group(name, points, "sum", stop_on_failure=rules.breaks)


def _ignored(folder: Folder) -> _Part:
    def rejected(item: Folder | Test) -> Rejected:
        return _Rules(item).rejected(list(map(rejected, item.items))) if isinstance(item, Folder) else "if any case is"

    tests = list(folder.tests())
    for test in tests:
        test.join(folder.name, "ignored")
    return _Part([(Group(folder.name, 0, "sum"), tests)], rejected(folder))


def _scaled(group: Group, tests: list[Test], factor: float) -> tuple[Group, list[Test]]:
    for test in tests:
        test.case = replace(test.case, points=test.case.points and test.case.points * factor)
    return replace(group, points=group.points * factor), tests


def _in_turn(parts: list[_Part], rules: _Rules) -> list[_Part]:
    """Each part runs only if none before it was rejected."""
    needs, ordered = list[str](), []
    for part in parts:
        groups = [(replace(group, needs=group.needs + needs), tests) for group, tests in part.groups]
        ordered.append(_Part(groups, part.rejected))
        if part.rejected == "if any case is":
            needs = [group.name for group, _ in groups]
        elif part.rejected == "otherwise" and part is not parts[-1]:
            rules.refuse("`on_reject` is `break`, and a group in it can be accepted with some of its cases rejected")
    return ordered


def _least(name: str, groups: list[tuple[Group, list[Test]]]) -> tuple[Group, list[Test]]:
    tests = [test for _, own in groups for test in own]
    for test in tests:
        test.case = replace(test.case, group=name)
    return Group(name, min(group.points for group, _ in groups)), tests


def _flat(folder: Folder, custom_score: bool) -> _Part:
    rules, parts, rejections = _Rules(folder), list[_Part](), list[Rejected]()
    ignores = not folder.name and IGNORE_SAMPLE in rules.flags and len(folder.items) > 1
    count = len(folder.items) - ignores
    mode = rules.mode if count > 1 else "sum"
    if mode == "max" or (mode == "avg" and rules.breaks):
        rules.refuse(
            "`grader_flags` has `max`" if mode == "max" else "`grader_flags` has `avg`, and `on_reject` is `break`"
        )
    for are_folders, run in groupby(folder.items, lambda item: isinstance(item, Folder)):
        if are_folders:
            inner = [item for item in run if isinstance(item, Folder)]
            parts += (
                _ignored(each) if ignores and each.name == SAMPLE else _flat(each, custom_score) for each in inner
            )
            rejections += (part.rejected for part in parts[-len(inner) :])
        else:
            tests = [item for item in run if isinstance(item, Test)]
            name = folder.name if len(tests) == len(folder.items) else tests[0].case.name or ""
            group = _of_cases(
                name, tests, rules, "min" if mode == "min" or len(folder.items) == 1 else "sum", custom_score
            )
            parts.append(_Part([(group, tests)], "if any case is"))
            rejections += ["if any case is"] * len(tests)

    if mode == "min" and len(parts) > 1:
        if any(len(part.groups) > 1 or part.groups[0][0].score != "all" for part in parts):
            rules.refuse("`grader_flags` has `min`, over groups that can earn a part of their points")
        groups = [_least(folder.name or "data", [part.groups[0] for part in parts])]
    else:
        groups = [group for part in (_in_turn(parts, rules) if rules.breaks else parts) for group in part.groups]
    if mode == "avg":
        groups = [_scaled(group, tests, 1 / count) for group, tests in groups]
    return _Part(groups, rules.rejected(rejections[ignores:]))


def always_accepts(data: Folder) -> bool:
    return _Rules(data).rejected(["if any case is"]) == "never"


def groups_of(data: Folder, custom_score: bool, upload: Upload) -> list[Group]:
    groups, rules = [group for group, _ in _flat(data, custom_score).groups], _Rules(data)
    total = sum(group.points for group in groups)
    if rules.most < math.inf and abs(total - rules.most) > 1e-6:
        if custom_score and total > rules.most:
            rules.refuse(f"its `range` ends at {rules.most:g}, and those of its groups add up to {total:g}")
        upload.warn(
            f"Full marks are the {total:g} points of the groups, though the `range` of 'data' ends at {rules.most:g}"
        )
    return groups
