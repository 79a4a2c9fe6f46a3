"""Values that a program returned as JSON: reading them, and comparing them with what was expected."""

import json
import math
from collections.abc import Callable
from functools import cache
from typing import Any

from contracts.grading import ValueComparison
from proxy.judging.compare import close

MAX_DEPTH = 100
MAX_MATCHED = 200


class NotFinite(float):
    """NaN or an infinity, which JSON lacks. A reply shows it as text, and it equals nothing."""

    def __str__(self) -> str:
        return json.dumps(self)


def _showable(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(value, list):
        return value if set(map(type, value)) <= {int, bool} else [_showable(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_showable(key, depth): _showable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return NotFinite(value)
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def read(text: bytes, integers_as_floats: bool = False) -> Any:
    """Raises ValueError. Where a float is meant, a language may print 1e21 as a rounded integer."""
    try:
        return _showable(json.loads(text.decode(errors="replace"), parse_int=float if integers_as_floats else int), 0)
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep") from None


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _order(value: Any, deep: bool) -> tuple[Any, ...]:
    if isinstance(value, list):
        keys = [_order(item, deep) for item in value]
        return (0, sorted(keys) if deep else keys)
    if isinstance(value, dict):
        return (1, sorted((key, _order(item, deep)) for key, item in value.items()))
    return (2, value) if _is_number(value) else (3, repr(value))


def _can_be_paired(count: int, fits: Callable[[int, int], bool]) -> bool:
    """Within a tolerance, sorting can put two nearly equal rows in either order. This finds a pairing if any.
    It starts from the rows that fit where they are, so that a plainly wrong row costs one pass."""
    taken = {index: index for index in range(count) if fits(index, index)}

    def seat(index: int, tried: set[int]) -> bool:
        for place in range(count):
            if place not in tried and fits(index, place):
                tried.add(place)
                if place not in taken or seat(taken[place], tried):
                    taken[place] = index
                    return True
        return False

    return all(seat(index, set()) for index in set(range(count)) - taken.keys())


def _same_lists(got: list[Any], wanted: list[Any], how: ValueComparison) -> bool:
    deep = how.unordered == "deep"
    inner = how if deep else ValueComparison(how.tolerance)
    if len(got) != len(wanted):
        return False
    if set(map(type, got)) == set(map(type, wanted)) == {int}:
        return sorted(got) == sorted(wanted) if how.unordered else got == wanted
    if how.unordered:
        got, wanted = (sorted(values, key=lambda value: _order(value, deep)) for values in (got, wanted))
        if how.tolerance and 0 < len(got) <= MAX_MATCHED and isinstance(wanted[0], list | dict):
            return _can_be_paired(len(got), cache(lambda index, place: same(got[index], wanted[place], inner)))
    return all(same(*pair, inner) for pair in zip(got, wanted, strict=True))


def same(got: Any, wanted: Any, how: ValueComparison) -> bool:
    """5.0 is 5, but true is not 1, and Python compares an int with a float exactly."""
    if _is_number(got) and _is_number(wanted):
        return close(got, wanted, how.tolerance) if isinstance(wanted, float) else bool(got == wanted)
    if type(got) is not type(wanted) or isinstance(got, NotFinite):
        return False
    if isinstance(got, list):
        return _same_lists(got, wanted, how)
    if isinstance(got, dict):
        return got.keys() == wanted.keys() and all(same(got[key], wanted[key], how) for key in wanted)
    return bool(got == wanted)


def has_fraction(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(has_fraction, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and not value.is_integer()
