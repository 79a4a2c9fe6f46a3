"""The groups of a problem that is solved or not."""

from collections.abc import Iterable

from contracts.grading import Group

SAMPLE, SECRET = "sample", "secret"


def groups_of(public: Iterable[bool], points: float = 1) -> list[Group]:
    """For cases that are public or not. A public one is in SAMPLE, and any other in SECRET."""
    kinds = set(public)
    if len(kinds) == 1:
        return [Group(SAMPLE if True in kinds else SECRET, points)]
    return [Group(SAMPLE, 0), Group(SECRET, points, needs=[SAMPLE])]
