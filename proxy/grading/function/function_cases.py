"""A function problem's cases, checked. A case can hold millions of values, so the server keeps it as bytes, and only
functions that can run in a child process ever build them."""

import hashlib
import unicodedata
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from contracts.errors import InputError
from contracts.grading import FunctionCase
from proxy.answers import json_values
from proxy.grading.function import arguments
from proxy.grading.function.signatures import Signature, Type

NOTHING_EXPECTED = b"null"
LINE_BYTES = len('{"result":}\n')


class Case(NamedTuple):
    input: bytes
    """As JSON, and so is `expected`, unless it is text that is not JSON."""
    expected: bytes | str
    public: bool
    stdin: bytes
    call_count: int
    input_digest: bytes
    has_fraction: bool
    resizes: bool
    """Whether an array that is changed in place has to get another length."""
    room_bytes: int
    """The most that a right answer takes as any harness writes it: with its text escaped, or all a float's digits."""


class Call(msgspec.Struct, forbid_unknown_fields=True):
    method: str
    args: dict[str, Any] = {}


class Life(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """The input of a class's case."""

    new: dict[str, Any] = {}
    calls: list[Call]


class Strings(NamedTuple):
    """What a language's strings cannot carry."""

    language: str
    lack_nul: bool
    ignore_form: bool


def _has_like_keys(value: Any, of: Type) -> bool:
    if not of.item or "map" not in of.id:
        return False
    if of.kind == "map" and len({unicodedata.normalize("NFC", key) for key in value}) < len(value):
        return True
    return any(_has_like_keys(item, of.item) for item in (value.values() if of.kind == "map" else value))


def _side(sent: Raw, at: str) -> dict[str, Any] | str | None:
    """Text stays text only if it is not JSON."""
    side = None
    try:
        side = msgspec.json.decode(sent)
        if isinstance(side, str):
            side = msgspec.json.decode(side.removeprefix("\ufeff"))
    except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
        raise InputError(f"`{at}`: {error}") from None
    except msgspec.DecodeError as error:
        if isinstance(side, str):
            return side
        raise InputError(f"`{at}`: {error}") from None
    if not isinstance(side, dict | None):
        raise InputError(f"`{at}` must be a JSON object")
    return side


def _value(given: Any, of: Type, at: str, strings: Strings) -> Any:
    if of.kind == "void":
        if given is not None:
            raise InputError(f"`{at}` must be null, as that method returns void")
        return None
    value = arguments.checked(given, of, at)
    if strings.lack_nul and rb"\u0000" in msgspec.json.encode(value).replace(rb"\\", b""):
        raise InputError(f"`{at}` has a NUL, which a string in {strings.language} cannot hold")
    if strings.ignore_form and _has_like_keys(value, of):
        raise InputError(f"`{at}` has keys that differ only in Unicode form, and are one in {strings.language}")
    return value


def _check_keys(given: dict[str, Any], keys: list[str], at: str) -> None:
    faults = [f"lacks the key {key!r}" for key in keys if key not in given]
    faults += [f"has the unknown key {key[:64]!r}" for key in given if key not in keys]
    if faults:
        raise InputError(f"`{at}` {' and '.join(faults[:4])}. Its keys must be exactly {keys}")


def _arguments(given: dict[str, Any], of: Signature, at: str, strings: Strings) -> dict[str, Any]:
    _check_keys(given, [param.name for param in of.params], at)
    return {param.name: _value(given[param.name], param.type, f"{at}.{param.name}", strings) for param in of.params}


def _life(given: dict[str, Any], signature: Signature, at: str, strings: Strings) -> Life:
    try:
        life = msgspec.convert(given, Life)
    except msgspec.ValidationError as error:
        raise InputError(f"`{at}` has `new` and `calls`, and a call has `method` and `args`: {error}") from None
    if not life.calls:
        raise InputError(f"`{at}.calls` is empty, so the case would check nothing")
    methods = {method.name: method for method in signature.methods}
    life.new = _arguments(life.new, signature, f"{at}.new", strings)
    for index, call in enumerate(life.calls):
        if call.method not in methods:
            raise InputError(f"`{at}.calls[{index}].method` must be one of {list(methods)}")
        call.args = _arguments(call.args, methods[call.method], f"{at}.calls[{index}].args", strings)
    return life


def _expected(
    given: dict[str, Any], signature: Signature, results: list[Type], at: str, strings: Strings
) -> dict[str, Any]:
    _check_keys(given, ["result"] if signature.methods or results[0].kind != "void" else [], at)
    if not signature.methods:
        return {key: _value(value, results[0], f"{at}.result", strings) for key, value in given.items()}
    if not isinstance(values := given["result"], list) or len(values) != len(results):
        raise InputError(f"`{at}.result` must be an array with an item for each call, and null for a void one")
    return {"result": [_value(values[index], of, f"{at}.result[{index}]", strings) for index, of in enumerate(results)]}


def _case(sent: FunctionCase, signature: Signature, at: str, strings: Strings, has_checker: bool) -> Case:
    given: Any = _side(sent.input, f"{at}.input")
    expected = _side(sent.expected, f"{at}.expected")
    if not isinstance(given, dict):
        raise InputError(f"`{at}.input` {'must be a JSON object' if given is None else 'is not JSON'}")
    if expected is None and not has_checker:
        raise InputError(f"`{at}.expected` must be a JSON object, as there is no `checker`")
    if isinstance(expected, str) and (has_checker or signature.methods):
        raise InputError(f"`{at}.expected` is not JSON")
    if signature.methods:
        given = _life(given, signature, f"{at}.input", strings)
        indexes = {method.name: index for index, method in enumerate(signature.methods)}
        results = [signature.methods[indexes[call.method]].returns for call in given.calls]
        calls = ((indexes[call.method], *call.args.values()) for call in given.calls)
        values: list[Any] = [*given.new.values(), len(results), *chain.from_iterable(calls)]
    else:
        given = _arguments(given, signature, f"{at}.input", strings)
        results, values = [signature.result], list(given.values())
    resizes = False
    if isinstance(expected, dict):
        expected = _expected(expected, signature, results, f"{at}.expected", strings)
        if signature.changed is not None and signature.result.kind == "array":
            resizes = len(values[signature.changed]) != len(expected["result"])
    stdin = arguments.stdin_of(values)  # first, as it takes the most memory to make
    input_digest = hashlib.sha256(msgspec.json.encode(given, order="sorted")).digest()
    answer = expected if isinstance(expected, str) else msgspec.json.encode(expected)
    has_float = any(of.leaf == "float" for of in signature.results)
    return Case(
        input=msgspec.json.encode(given),
        expected=answer,
        public=sent.public,
        stdin=stdin,
        call_count=len(results),
        input_digest=input_digest,
        has_fraction=has_float and json_values.has_fraction(expected),
        resizes=resizes,
        room_bytes=len(answer) * (7 if has_float else 3) + LINE_BYTES * (len(results) - 1),
    )


def cases_of(sent: list[FunctionCase], signature: Signature, strings: Strings, has_checker: bool) -> list[Case]:
    return [_case(case, signature, f"cases[{index}]", strings, has_checker) for index, case in enumerate(sent)]


def skeleton_of(signature: Signature) -> FunctionCase:
    """An empty case, for the author to fill in."""

    def empty(of: Signature) -> dict[str, Any]:
        return {param.name: param.type.empty() for param in of.params}

    given: object = empty(signature)
    expected = {} if signature.result.kind == "void" else {"result": signature.result.empty()}
    if methods := signature.methods:
        given = Life(new=empty(signature), calls=[Call(method.name, empty(method)) for method in methods])
        expected = {"result": [method.returns.empty() for method in methods]}
    return FunctionCase(input=Raw(msgspec.json.encode(given)), expected=Raw(msgspec.json.encode(expected)))
