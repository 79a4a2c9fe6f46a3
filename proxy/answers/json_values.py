"""Values that a program returned as JSON: reading them, showing them, and comparing them with what was expected."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

from contracts.grading import ValueComparison
from proxy.answers import pairing
from proxy.answers.compare import close

T = TypeVar("T")

MAX_DEPTH = 100
TOO_LARGE = "The returned value is larger than REQUEST_OUTPUT_LIMIT_BYTES"
TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"


def parse(text: bytes | str, integers_as_floats: bool = False) -> Any:
    """Raises ValueError. Bytes that are not UTF-8 become lone surrogates, which equal no proper text."""
    decoded = text if isinstance(text, str) else text.decode(errors="surrogateescape")
    try:
        return json.loads(decoded, parse_int=float if integers_as_floats else int)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except ValueError as error:
        raise (
            error if isinstance(error, json.JSONDecodeError) else ValueError("it has an integer of over 4,300 digits")
        ) from None


def _check_depth(value: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    for item in value.values() if type(value) is dict else value if type(value) is list else ():
        if type(item) in (list, dict):
            _check_depth(item, depth + 1)


def read(text: bytes, integers_as_floats: bool = False) -> Any:
    """Raises ValueError. Where a float is meant, a language may print 1e21 as a rounded integer."""
    value = parse(text, integers_as_floats)
    _check_depth(value, 0)
    return value


def showable(value: Any) -> Any:
    """With what a reply cannot hold as text: NaN, the infinities and lone surrogates."""
    if isinstance(value, list):
        return value if set(map(type, value)) <= {int, bool} else [showable(item) for item in value]
    if isinstance(value, dict):
        return {showable(key): showable(item) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def leaves(value: Any, kind: type[T]) -> Iterator[T]:
    """Those of one type, in an order that does not depend on that of a map's keys."""
    if type(value) is kind:
        yield value
    elif type(value) is list and set(map(type, value)) == {kind}:
        yield from value
    elif type(value) in (list, dict):
        for item in value if type(value) is list else (value[key] for key in sorted(value)):
            yield from leaves(item, kind)


def _form(value: Any, deep: bool, of_float: Callable[[float], str]) -> str:
    """Text that values must share to be equal. Unlike a number's, its hash cannot be foreseen."""
    if type(value) is list:
        if set(map(type, value)) <= {int}:
            return repr(sorted(value) if deep else value)
        forms = [_form(item, deep, of_float) for item in value]
        if deep:  # integers go in the order that they have above
            forms.sort(key=lambda form: (0, int(form), "") if form.lstrip("-").isdigit() else (1, 0, form))
        return f"[{', '.join(forms)}]"
    if type(value) is dict:
        return "{" + ", ".join(f"{key!r}: {_form(value[key], deep, of_float)}" for key in sorted(value)) + "}"
    return of_float(value) if type(value) is float else repr(value)


def _exactly(number: float) -> str:
    return str(int(number)) if number.is_integer() else repr(number)


def _runs(numbers: list[float], tolerance: float) -> dict[float, str]:
    """A name for each number, which it shares with every number that is near it, or near one that is."""
    names, run = {}, 0
    for before, number in pairwise([-math.inf, *sorted(set(numbers))]):
        run += number - before > pairing.reach(number, tolerance)
        names[number] = f"~{run}"
    return names


def _same_rows(got: list[Any], wanted: list[Any], tolerance: float, deep: bool) -> bool:
    """Nearness is not transitive, so no sorting can decide this. Rows that could match are paired."""
    numbers = [*leaves(got, float), *leaves(wanted, float)]
    if not all(map(math.isfinite, numbers)):
        return False
    runs, inner = _runs(numbers, tolerance), ValueComparison(tolerance, "deep" if deep else False)
    groups: dict[str, tuple[list[pairing.Row], list[pairing.Row]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((got, wanted)):
        for row in rows:
            point = sorted(leaves(row, float)) if deep else list(leaves(row, float))
            groups[_form(row, deep, runs.__getitem__)][side].append(pairing.Row(point, row))
    return all(pairing.exists(*group, tolerance, partial(same, how=inner)) for group in groups.values())


def _same_lists(got: list[Any], wanted: list[Any], how: ValueComparison) -> bool:
    if len(got) != len(wanted):
        return False
    kinds = {*map(type, got), *map(type, wanted)}
    if kinds in ({int}, {str}):
        return sorted(got) == sorted(wanted) if how.unordered else got == wanted
    if not how.unordered:
        return all(same(*pair, how) for pair in zip(got, wanted, strict=True))
    deep = how.unordered == "deep"
    if not how.tolerance or next(leaves(wanted, float), None) is None:
        return sorted(_form(row, deep, _exactly) for row in got) == sorted(_form(row, deep, _exactly) for row in wanted)
    if kinds == {float} and how.tolerance <= 1:  # on a line, the sorted order pairs them if any does
        return all(close(*pair, how.tolerance) for pair in zip(sorted(got), sorted(wanted), strict=True))
    return _same_rows(got, wanted, how.tolerance, deep)


def same(got: Any, wanted: Any, how: ValueComparison) -> bool:
    """5.0 is 5, but true is not 1, and Python compares an int with a float exactly.

    What is wanted has no NaN. If it has floats, then all the numbers of both sides are floats.
    """
    if type(got) in (int, float) and type(wanted) in (int, float):
        return close(got, wanted, how.tolerance) if isinstance(wanted, float) else bool(got == wanted)
    if type(got) is not type(wanted):
        return False
    if isinstance(got, list):
        return _same_lists(got, wanted, how)
    if isinstance(got, dict):
        return got.keys() == wanted.keys() and all(same(got[key], wanted[key], how) for key in wanted)
    return bool(got == wanted)


def has_fraction(value: Any) -> bool:
    return not all(number.is_integer() for number in leaves(value, float))
