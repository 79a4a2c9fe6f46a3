"""Whether two lists of rows can be paired off, each row with one that is within a tolerance of it.

This is bipartite matching by augmenting paths. The edges are never listed, as there may be n² of them: a k-d tree
finds a near row that the search has not yet been to, so that a round of searches meets each row once.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple


class Row(NamedTuple):
    point: list[float]
    """Two rows fit only if their points are within the tolerance in every coordinate."""
    value: Any


Fits = Callable[[Any, Any], bool]


def reach(number: float, tolerance: float) -> float:
    """No expected number that accepts this one is further from it, rounding included."""
    return tolerance * max(1, abs(number)) / (1 - tolerance) * (1 + 1e-9) if tolerance < 1 else math.inf


class _Tree:
    """A node is a range of the rows, known by its middle. A coordinate divides it there."""

    def __init__(self, rows: list[Row], tolerance: float, fits: Fits) -> None:
        self._rows = rows = list(rows)
        self._tolerance = tolerance
        self._fits = fits
        self._cuts = [(0, 0.0, 0.0)] * len(rows)
        ranges = [(0, len(rows))]
        for start, end in ranges:
            if end - start > 1:
                sample = rows[start : end : max(1, (end - start) // 16)] + rows[end - 1 : end]
                columns = zip(*(row.point for row in sample), strict=True)
                spreads = [(max(column) - min(column)) / max(1, abs(column[0])) for column in columns]
                axis, middle = spreads.index(max(spreads)), (start + end) // 2
                rows[start:end] = sorted(rows[start:end], key=lambda row: row.point[axis])
                self._cuts[middle] = (axis, rows[middle - 1].point[axis], rows[middle].point[axis])
                ranges += (start, middle), (middle, end)

    def take(self, row: Row, taken: set[tuple[int, int]]) -> int | None:
        """The place of a row that fits and is not yet taken, looking on the nearer side first."""

        def search(start: int, end: int) -> int | None:
            if (start, end) in taken:
                return None
            if end - start == 1:
                if not self._fits(row.value, self._rows[start].value):
                    return None
                taken.add((start, end))
                return start
            middle = (start + end) // 2
            axis, below, above = self._cuts[middle]
            here = row.point[axis]
            for distance, side in sorted([(here - below, (start, middle)), (above - here, (middle, end))]):
                if distance <= reach(here, self._tolerance) and (place := search(*side)) is not None:
                    if (start, middle) in taken and (middle, end) in taken:
                        taken.add((start, end))
                    return place
            return None

        return search(0, len(self._rows))


class _Matching:
    def __init__(self, tree: _Tree) -> None:
        self._tree = tree
        self._seated: dict[int, Row] = {}
        self._occupied: set[tuple[int, int]] = set()

    def seat(self, row: Row, visited: set[tuple[int, int]]) -> bool:
        """Finds the row a free place, or one whose row can move on in the same way."""
        rows, places = [row], []
        place = self._tree.take(row, self._occupied)
        while place is None:
            if (through := self._tree.take(rows[-1], visited)) is not None:
                places.append(through)
                rows.append(self._seated[through])
                place = self._tree.take(rows[-1], self._occupied)
            elif places:
                del rows[-1], places[-1]
            else:
                return False
        self._seated.update(zip([*places, place], rows, strict=True))
        return True


def exists(got: list[Row], wanted: list[Row], tolerance: float, fits: Fits) -> bool:
    if len(got) != len(wanted):
        return False
    got, wanted = (sorted(rows, key=lambda row: row.point) for rows in (got, wanted))
    if all(fits(one.value, other.value) for one, other in zip(got, wanted, strict=True)):
        return True
    if len(got) == 1 or not got[0].point:
        return False
    matching = _Matching(_Tree(wanted, tolerance, fits))
    while got:
        visited: set[tuple[int, int]] = set()
        if not matching.seat(got[0], visited):  # with every path open to it
            return False
        got = [row for row in got[1:] if not matching.seat(row, visited)]
    return True
