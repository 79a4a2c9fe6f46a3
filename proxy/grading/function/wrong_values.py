"""Why the value that a function returned is wrong, in plain words."""

import json
from collections.abc import Iterable
from typing import Any

from contracts.grading import ValueComparison
from proxy.answers import differences, json_values
from proxy.grading.function.signatures import Type

CYCLES = {
    "list_cycle": "The returned list has a cycle: following `next` never reaches an end. Check the last node's `next`.",
    "tree_cycle": "The returned tree has a cycle: a node is among its own descendants.",
}
KINDS = {
    type(None): "null (no value)",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "a map",
}
QUOTED = 60
UNCHANGED = "`{}` is as it was before the call. Change it in place: a new value, assigned or returned, is not seen."


def reported(output: dict[str, Any], returns: Type) -> str:
    """A mistake that the harness found, as the value has no JSON."""
    if cycle := CYCLES.get(str(output["mistake"])):
        return cycle
    got = json_values.showable(str(output.get("type"))[:QUOTED])
    return f"The function must return {returns}, but gave a value of the wrong type: {got}."


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= QUOTED else f"{text[:QUOTED]}..."


def _unmatched(got: list[Any], wanted: list[Any]) -> tuple[str, str] | None:
    """Of arrays in any order: a string that is not expected and one that is missing, if there is just one of each."""
    extra, missing = (
        set(json_values.leaves(one, str)) - set(json_values.leaves(other, str))
        for one, other in ((got, wanted), (wanted, got))
    )
    return (min(extra), min(missing)) if len(extra) == len(missing) == 1 else None


def _difference(got: Any, wanted: Any, how: ValueComparison, at: str) -> str:
    place = f"At {at}: " if at else ""
    if KINDS[type(got)] != KINDS[type(wanted)]:
        return f"{place}expected {KINDS[type(wanted)]}, got {KINDS[type(got)]}"
    if isinstance(got, str):
        return place + differences.of_texts(got, wanted)
    if isinstance(got, dict) and got.keys() != wanted.keys():
        extra, missing = (min(one.keys() - other.keys(), default=None) for one, other in ((got, wanted), (wanted, got)))
        return f"{place}the keys differ: {differences.of_texts(extra, missing)}"
    if isinstance(got, list) and len(got) != len(wanted):
        return f"{place}expected an array of length {len(wanted)}, got one of length {len(got)}"
    if isinstance(got, list) and how.unordered:
        strings = _unmatched(got, wanted)
        return f"{place}the items differ, in any order{f': {differences.of_texts(*strings)}' if strings else ''}"
    if isinstance(got, list | dict):
        keys: Any = wanted if isinstance(got, dict) else range(len(got))
        key = next(key for key in keys if not json_values.same(got[key], wanted[key], how))
        return _difference(got[key], wanted[key], how, f"{at}[{_quoted(key)}]")
    return f"{place}expected {_quoted(wanted)}, got {_quoted(got)}"


def explained(got: Any, wanted: Any, returns: Type, how: ValueComparison) -> str:
    if KINDS[type(got)] != KINDS[type(wanted)]:
        hint = " Is a `return` missing?" if got is None else ""
        return f"The function must return {returns}, but gave {KINDS[type(got)]}.{hint}"
    difference = _difference(got, wanted, how, "")
    return difference[0].upper() + difference[1:]


def of_call(index: int, method: str, arguments: Iterable[Any], message: str) -> str:
    message = message.replace("The function", "The method", 1) if message.startswith("The function") else message
    return f"Call {index + 1}, {method}({', '.join(map(_quoted, arguments))}): {message}"
