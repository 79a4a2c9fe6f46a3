"""A problem's groups: the order of its cases, which of them a failure skips, and the points."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import msgspec

from contracts.errors import InputError
from contracts.grading import CaseReply, Group, GroupReply
from contracts.jobs import Verdict

SKIPPED = CaseReply(verdict=Verdict.SKIPPED)
TOO_MANY_POINTS = CaseReply(verdict=Verdict.JUDGE_ERROR, message="The checker gave more points than the group is worth")


def credit_of(case: CaseReply) -> float:
    return float(case.verdict is Verdict.ACCEPTED) if case.score is msgspec.UNSET else case.score


def verdict_of(cases: Sequence[CaseReply]) -> Verdict:
    """A fault comes before the first failure, and that before a skip."""
    failures = [case.verdict for case in cases if case.verdict is not Verdict.ACCEPTED]
    if Verdict.JUDGE_ERROR in failures:
        return Verdict.JUDGE_ERROR
    return min(failures, key=lambda verdict: verdict is Verdict.SKIPPED, default=Verdict.ACCEPTED)


def _in_order_of_need(groups: Mapping[str, Group]) -> list[str]:
    for group in groups.values():
        if unknown := [name for name in group.needs if name not in groups]:
            raise InputError(f"`groups`: {group.name!r} needs {unknown[0]!r}, which is not a group")
    try:
        return list(TopologicalSorter({name: group.needs for name, group in groups.items()}).static_order())
    except CycleError as error:
        raise InputError(f"`groups` need each other in a circle: {' -> '.join(error.args[1])}") from None


class Scoring:
    """`of_cases` names each case's group. Cases with none run first, and earn nothing where there are groups.
    `points` has those of the cases that do not take an equal share of a `sum` group, by index."""

    def __init__(
        self,
        groups: Sequence[Group],
        of_cases: Sequence[str | None],
        stop_on_failure: bool,
        skips: bool = True,
        points: Mapping[int, float] | None = None,
    ) -> None:
        self.groups = {group.name: group for group in groups}
        self.count = len(of_cases)
        self._of_cases = of_cases
        self._stop_on_failure = stop_on_failure
        self._skips = skips
        self._points = points or {}
        if len(self.groups) < len(groups):
            raise InputError("`groups` has a name twice")
        if groups and not any(group.points for group in groups):
            raise InputError("`groups` are worth no points, so there would be no score")
        self._members: dict[str | None, list[int]] = {name: [] for name in (None, *_in_order_of_need(self.groups))}
        for index, name in enumerate(of_cases):
            if name not in self._members:
                raise InputError(f"`cases[{index}].group`: {name!r} is not one of `groups`")
            self._members[name].append(index)
        if empty := [name for name in self.groups if not self._members[name]]:
            raise InputError(f"`groups`: no case is in {empty[0]!r}")

    def worth(self, index: int) -> float:
        """What a checker gives this case for a perfect answer, where it counts in points."""
        if not (group := self.groups.get(self._of_cases[index] or "")):
            return 1
        share = self._points.get(index, group.points / len(self._members[group.name]))
        return share if group.score == "sum" else group.points

    def to_run(self, failed: set[str | None]) -> Iterator[int]:
        """Before each case it looks at `failed`, to which the caller adds the group of each case that fails."""
        for name, members in self._members.items():
            group = self.groups.get(name or "")
            if group and not failed.isdisjoint(group.needs):
                failed.add(name)
                continue
            stops = group and (group.score == "all" or group.stop_on_failure)
            for index in members:
                if (self._stop_on_failure and failed) or (stops and name in failed):
                    break
                yield index

    def note(self, index: int, case: CaseReply, failed: set[str | None]) -> None:
        if self._skips and case.verdict is not Verdict.ACCEPTED:
            failed.add(self._of_cases[index])

    def settled(self, judged: Mapping[int, CaseReply]) -> list[CaseReply]:
        """As if they had run one by one, so that the reply does not depend on which ran beside a failure. While
        some have yet to be judged, it gives the cases from the first that can no longer change."""
        settled, failed = dict.fromkeys(range(self.count), SKIPPED), set[str | None]()
        earned = dict.fromkeys(self.groups, 0.0)
        for index in self.to_run(failed):
            if index not in judged:
                in_order = [each for members in self._members.values() for each in members]
                return list(settled.values())[: min(in_order[in_order.index(index) :])]
            settled[index] = judged[index]
            if index in self._points and (name := self._of_cases[index]):
                earned[name] += credit_of(judged[index]) * self._points[index]
                if earned[name] > self.groups[name].points * (1 + 1e-6):
                    settled[index] = TOO_MANY_POINTS
            self.note(index, judged[index], failed)
        return list(settled.values())

    def replies(self, cases: Sequence[CaseReply], at_fault: bool) -> list[GroupReply]:
        replies = []
        for group in self.groups.values():
            own = [cases[index] for index in self._members[group.name]]
            earned, verdict = list(map(credit_of, own)), verdict_of(own)
            shares = {"all": verdict is Verdict.ACCEPTED, "sum": sum(earned) / len(own), "min": min(earned)}
            if group.points and self._members[group.name][0] in self._points:
                shares["sum"] = min(
                    1, sum(credit_of(cases[at]) * self.worth(at) for at in self._members[group.name]) / group.points
                )
            points = None if at_fault else round(group.points * shares[group.score], 9)
            replies.append(GroupReply(group.name, verdict, points, group.points))
        return replies
