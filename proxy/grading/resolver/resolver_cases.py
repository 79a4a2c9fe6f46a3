"""The standard resolver's cases, read and marked. The server keeps their values as bytes, in the typed encoding."""

import json
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from contracts.errors import InputError
from contracts.grading import MAX_CASES, ResolverCase
from proxy.answers import json_values, typed

STATIC = "_expected_outputs.json"
TOO_LARGE_TO_SHOW = "(too large to show)"


class Case(NamedTuple):
    arguments: bytes
    expected: bytes
    static: bool


class Call(msgspec.Struct, frozen=True, rename="camel"):
    """What a harness reports. It may come from the student's process, so it says nothing of being correct."""

    run_time: float
    output: Any = None
    error: str | None = None


def _packed(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def static_cases(text: bytes) -> list[Case]:
    try:
        pairs = msgspec.convert(json_values.read(text), list[tuple[list[Any], Any]])
    except ValueError as error:
        raise InputError(f"`files`: {STATIC} must be a list of [[arguments], expected] pairs: {error}") from None
    if len(pairs) > MAX_CASES:
        raise InputError(f"`files`: {STATIC} has more than {MAX_CASES} cases")
    return [Case(_packed(typed.of_json(given)), _packed(typed.of_json(wanted)), True) for given, wanted in pairs]


def _call(written: bytes) -> Call:
    try:
        call = msgspec.convert(json_values.parse(written), Call)
        typed.check(call.output)
    except ValueError as error:
        return Call(0, error=f"The returned value cannot be read: {error}")
    return call


def _authors_output(written: bytes) -> Any:
    """Raises ValueError."""
    if error := (call := _call(written)).error:
        raise ValueError(json_values.showable(error))
    return call.output


def returned(written: bytes) -> bytes:
    return _packed(_authors_output(written))


def generated(written: bytes, static_count: int) -> list[bytes]:
    cases = msgspec.convert(_authors_output(written), list[list[Any]])
    if not 0 < (count := static_count + len(cases)) <= MAX_CASES:
        raise ValueError(f"it makes the problem {count} cases, and there must be 1 to {MAX_CASES}")
    return list(map(_packed, cases))


def marked(case: Case, written: bytes | Call, stdout: str, share_bytes: int) -> ResolverCase:
    call, wanted = written if isinstance(written, Call) else _call(written), json.loads(case.expected)
    correct = call.error is None and typed.same(call.output, wanted, tuples_are_lists=True, keys_are_text=case.static)
    if correct or call.error is not None:
        output, expected = typed.shown(call.output), typed.shown(wanted)
    else:
        output, expected = typed.shown_apart(call.output, wanted)
    text = msgspec.json.encode(output)
    return ResolverCase(
        run_time=call.run_time if 0 <= call.run_time < 1e9 else 0,
        correct=correct,
        input=Raw(msgspec.json.encode(typed.shown(json.loads(case.arguments)))),
        output=Raw(text) if correct or len(text) <= share_bytes else TOO_LARGE_TO_SHOW,
        expected=Raw(msgspec.json.encode(expected)),
        stdout=stdout,
        stderr=None if call.error is None else json_values.showable(call.error[:share_bytes]),
    )
