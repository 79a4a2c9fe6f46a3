"""A case's values: checked against their types, and written for a harness to read.

A harness reads words from stdin, one a line, so it needs no JSON parser:

    int, long, float   the number, in decimal
    bool               1 or 0
    string, char       s, then its UTF-8 bytes in hexadecimal
    T[], ListNode      the count, then each item
    map<string,T>      the count, then each key and its value
    TreeNode           the count, then each entry in level order: an int or null
"""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from contracts.errors import InputError
from proxy.grading.function.signatures import Type

INT = Type("int")
BITS = {"int": 32, "long": 64}
EXACT_IN_A_FLOAT = 2**53
INTEGERS_AT_ONCE = 10_000


def _integer(value: Any, kind: str, at: str) -> int:
    if type(value) is float and value.is_integer() and abs(value) < EXACT_IN_A_FLOAT:
        value = int(value)
    if type(value) is not int:
        raise InputError(f"`{at}` must be of type {kind}")
    if not -(2 ** (BITS[kind] - 1)) <= value < 2 ** (BITS[kind] - 1):
        raise InputError(f"`{at}` does not fit in the {BITS[kind]} bits of type {kind}")
    return value


def _array(values: list[Any], item: Type, at: str) -> list[Any]:
    if item.kind in BITS and set(map(type, values)) == {int}:  # a large argument is nearly always this
        for extreme in (min(values), max(values)):
            _integer(extreme, item.kind, f"{at}[{values.index(extreme)}]")
        return values
    return [checked(value, item, f"{at}[{index}]") for index, value in enumerate(values)]


def without_trailing_nulls(entries: list[Any]) -> list[Any]:
    return entries[: next((end for end in range(len(entries), 0, -1) if entries[end - 1] is not None), 0)]


def _tree(entries: list[Any], at: str) -> list[int | None]:
    tree: list[int | None] = []
    places = 1
    for index, entry in enumerate(without_trailing_nulls(entries)):
        if not places:
            raise InputError(f"`{at}[{index}]` has no parent: a TreeNode is in level order, with nulls")
        tree.append(None if entry is None else _integer(entry, "int", f"{at}[{index}]"))
        places += -1 if entry is None else 1
    return tree


def checked(value: Any, of: Type, at: str) -> Any:
    """The value in its plain form. Raises InputError, which names the place but never shows the value."""
    if value is None and of.kind in ("ListNode", "TreeNode"):
        return []
    match of.kind, value:
        case "int" | "long", _:
            return _integer(value, of.kind, at)
        case "float", int() | float() if type(value) is not bool and abs(value) < 2**1024 - 2**970:
            return float(value)
        case ("bool", bool()) | ("string", str()):
            return value
        case "char", _:
            if not (isinstance(value, str) and len(value) == 1 and value.isascii()):
                raise InputError(f"`{at}` must be of type char: a string of one ASCII character")
            return value
        case "array" | "ListNode", list():
            return _array(value, of.item or INT, at)
        case "TreeNode", list():
            return _tree(value, at)
        case "map", dict() if of.item:
            # An entry is named by its position, because its key may be a private case's data.
            return {key: checked(value[key], of.item, f"{at}[{index}]") for index, key in enumerate(value)}
    raise InputError(f"`{at}` must be of type {of}")


def stdin_of(values: Iterable[Any]) -> bytes:
    stdin = io.BytesIO()
    for word in chain.from_iterable(map(words, values)):
        stdin.write(word.encode())
        stdin.write(b"\n")
    return stdin.getvalue()


def words(value: Any) -> Iterator[str]:
    """Of a value that has been checked."""
    if isinstance(value, list):
        yield str(len(value))
        if set(map(type, value)) == {int}:
            for at in range(0, len(value), INTEGERS_AT_ONCE):
                yield "\n".join(map(str, value[at : at + INTEGERS_AT_ONCE]))
        else:
            for item in value:
                yield from words(item)
    elif isinstance(value, dict):
        yield str(len(value))
        for key, item in value.items():
            yield from words(key)
            yield from words(item)
    elif isinstance(value, str):
        yield "s" + value.encode().hex()
    else:
        yield "null" if value is None else str(int(value)) if isinstance(value, bool) else repr(value)
