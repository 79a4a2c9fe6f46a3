"""Values that keep their types on the way out of a sandbox. resolvers/README.md describes the encoding.

The server never builds the values themselves. It checks the JSON that stands for them, compares it, and shows it.
"""

import json
import math
import re
from decimal import Decimal
from typing import Any

from proxy.answers import json_values

SEQUENCES = ("tuple", "deque", "set", "frozenset")
NUMBERS = {"fraction": 2, "complex": 2, "range": 3}
"""How many numbers each is made of."""
TEXTS = {
    **dict.fromkeys(("bytes", "bytearray"), re.compile(r"(?:[0-9a-f]{2})*+")),
    "float": re.compile(r"NaN|-?Infinity"),
    "int": re.compile(r"-?(?:0x)?[0-9a-f]++"),
    "decimal": re.compile(r"-?(?:\d{1,4000}(?:\.\d{0,4000})?(?:[eE][-+]?\d{1,4})?|NaN|Infinity)", re.ASCII),
}


def _parts(value: Any) -> tuple[str, Any]:
    """Its tag, which is empty for JSON's own types, and its content."""
    return next(iter(value.items())) if type(value) is dict and len(value) == 1 else ("", value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) or _parts(value)[0] == "int"


def _items(value: Any) -> list[Any]:
    """The values directly inside it. Raises ValueError if it is not in the encoding."""
    match _parts(value):
        case "", list() as items:
            return items
        case "", plain if not isinstance(plain, dict):
            return []
        case tag, list() as items if tag in SEQUENCES:
            return items
        case tag, list() as items if NUMBERS.get(tag) == len(items) and all(map(_is_number, items)):
            return items
        case tag, str() as text if tag in TEXTS and TEXTS[tag].fullmatch(text):
            return []
        case "dict", list() as pairs if all(type(pair) is list and len(pair) == 2 for pair in pairs):
            return [part for pair in pairs for part in pair]
        case "object", [str(), contents]:
            return [contents]
    raise ValueError("it is not in the encoding of values")


def check(value: Any, depth: int = 0) -> Any:
    if depth > json_values.MAX_DEPTH:
        raise ValueError(json_values.TOO_DEEP)
    for item in _items(value):
        if type(item) in (list, dict):
            check(item, depth + 1)
    return value


def read(text: bytes) -> Any:
    """Raises ValueError."""
    return check(json_values.parse(text))


def of_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {"dict": [[key, of_json(item)] for key, item in value.items()]}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": json.dumps(value)}
    return [of_json(item) for item in value] if isinstance(value, list) else value


def _key_as_text(key: str | float | None) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def _number_form(number: int | float | Decimal) -> str:
    if not (type(number) is int or (number.is_finite() if isinstance(number, Decimal) else math.isfinite(number))):
        return repr(float(number))
    above, below = number.as_integer_ratio()
    return f"{above:#x}" if below == 1 else f"{above:#x}/{below:#x}"


def _form(value: Any, tuples_are_lists: bool, keys_are_text: bool) -> str:
    """Text that is the same for equal values and for no others. Unlike a number's, its hash cannot be foreseen."""

    def form(value: Any) -> str:
        if type(value) in (int, float):
            return _number_form(value)
        tag, content = _parts(value)
        match tag:
            case "" if type(value) is not list:
                return repr(value)
            case "int" | "decimal":
                return _number_form(int(content, 16) if tag == "int" else Decimal(content))
            case "fraction":
                return "/".join(map(form, content)).removesuffix("/0x1")
            case "complex" if content[1] == 0:
                return form(content[0])
            case "float":
                return _number_form(float(content))
            case "bytes" | "bytearray":
                return f"bytes({content})"
            case "set" | "frozenset":
                return f"set({','.join(sorted(map(form, content)))})"
            case "dict":
                return f"dict({','.join(sorted(f'{key_form(key)}:{form(item)}' for key, item in content))})"
        return f"{'' if tag == 'tuple' and tuples_are_lists else tag}({','.join(map(form, content))})"

    def key_form(key: Any) -> str:
        return form(_key_as_text(key) if keys_are_text and type(key) not in (list, dict) else key)

    return form(value)


def same(got: Any, wanted: Any, tuples_are_lists: bool = False, keys_are_text: bool = False) -> bool:
    """Numbers are compared by value, NaN equals NaN, and true is not 1. Sets and dicts have no order.

    `keys_are_text` is for an expected value that was written as JSON, where the key 1 can only be "1".
    """
    return _form(got, tuples_are_lists, keys_are_text) == _form(wanted, tuples_are_lists, keys_are_text)


def _plain(value: Any) -> Any:
    tag, content = _parts(value)
    match tag:
        case "" | "tuple" | "deque" | "float":
            return [_plain(item) for item in content] if type(content) is list else content
        case "set" | "frozenset":
            return sorted(map(_plain, content), key=lambda item: (0, item) if _is_ordinary(item) else (1, repr(item)))
        case "dict" if all(type(key) not in (list, dict) for key, _ in content):
            keys = [_key_as_text(key) for key, _ in content]
            if len(set(keys)) == len(keys):
                return {key: _plain(item) for key, (_, item) in zip(keys, content, strict=True)}
        case "int" if len(content) < 3500:  # past this, Python refuses to write it in decimal
            return int(content, 16)
        case "object":
            return {content[0]: _plain(content[1])}
    return {tag: _plain(content)}


def _is_ordinary(item: Any) -> bool:
    return type(item) is int or (type(item) is float and not math.isnan(item))


def shown(value: Any) -> Any:
    """As near as JSON comes: a tuple or a set is an array, and a key is text."""
    return json_values.showable(_plain(value))


def shown_apart(got: Any, wanted: Any) -> tuple[Any, Any]:
    """Two values that differ. Where JSON would make them look alike, they keep their tags."""

    def tagged(value: Any) -> Any:
        if type(value) is float and not math.isfinite(value):
            return {"float": value}
        if type(value) is dict:
            return {tag: tagged(content) for tag, content in value.items()}
        return [tagged(item) for item in value] if type(value) is list else value

    one, other = shown(got), shown(wanted)
    if not same(of_json(one), of_json(other)):
        return one, other
    return json_values.showable(tagged(got)), json_values.showable(tagged(wanted))
