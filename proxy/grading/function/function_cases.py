"""A function problem's cases, checked and judged. A case can hold millions of values, so the server keeps it as
bytes, and only these functions, which can run in a child process, ever build them."""

import hashlib
import json
import unicodedata
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from contracts.errors import InputError
from contracts.grading import FunctionCase, ValueComparison
from contracts.jobs import Verdict
from proxy.answers import json_values
from proxy.grading.function import arguments, wrong_values
from proxy.grading.function.signatures import Signature, Type

NOT_JSON = "`expected` is not JSON, so the answer cannot be judged"


class Case(NamedTuple):
    input: bytes
    """As JSON, and so is `expected`, unless it is text that is not JSON."""
    expected: bytes | str
    public: bool
    stdin: bytes
    input_digest: bytes
    has_fraction: bool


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


def _side(sent: Raw, at: str) -> dict[str, Any] | str:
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
    if not isinstance(side, dict):
        raise InputError(f"`{at}` must be a JSON object")
    return side


def _checked(given: dict[str, Any], types: dict[str, Type], at: str, strings: Strings) -> dict[str, Any]:
    faults = [f"lacks the key {key!r}" for key in types if key not in given]
    faults += [f"has the unknown key {key[:64]!r}" for key in given if key not in types]
    if faults:
        raise InputError(f"`{at}` {' and '.join(faults[:4])}. Its keys must be exactly {list(types)}")
    plain = {key: arguments.checked(given[key], kind, f"{at}.{key}") for key, kind in types.items()}
    for key, value in plain.items():
        if strings.lack_nul and rb"\u0000" in msgspec.json.encode(value).replace(rb"\\", b""):
            raise InputError(f"`{at}.{key}` has a NUL, which a string in {strings.language} cannot hold")
        if strings.ignore_form and _has_like_keys(value, types[key]):
            raise InputError(
                f"`{at}.{key}` has keys that differ only in Unicode form, and are one in {strings.language}"
            )
    return plain


def _case(sent: FunctionCase, signature: Signature, at: str, strings: Strings) -> Case:
    given, expected = _side(sent.input, f"{at}.input"), _side(sent.expected, f"{at}.expected")
    if isinstance(given, str):
        raise InputError(f"`{at}.input` is not JSON")
    given = _checked(given, {param.name: param.type for param in signature.params}, f"{at}.input", strings)
    if isinstance(expected, dict):
        returns = {} if signature.returns.kind == "void" else {"result": signature.returns}
        expected = _checked(expected, returns, f"{at}.expected", strings)
    stdin = arguments.stdin_of(given.values())  # first, as it takes the most memory to make
    input_digest = hashlib.sha256(msgspec.json.encode(given, order="sorted")).digest()
    return Case(
        input=msgspec.json.encode(given),
        expected=expected if isinstance(expected, str) else msgspec.json.encode(expected),
        public=sent.public,
        stdin=stdin,
        input_digest=input_digest,
        has_fraction=signature.returns.leaf == "float" and json_values.has_fraction(expected),
    )


def cases_of(sent: list[FunctionCase], signature: Signature, strings: Strings) -> list[Case]:
    return [_case(case, signature, f"cases[{index}]", strings) for index, case in enumerate(sent)]


def room_bytes(case: Case, returns: Type) -> int:
    """The most that a right answer takes as any harness writes it: with its text escaped, or all a float's digits."""
    return len(case.expected) * (7 if returns.leaf == "float" else 3)


def _accepts(output: dict[str, Any], expected: bytes, how: ValueComparison) -> bool:
    wanted = msgspec.json.decode(expected)
    return output.keys() == wanted.keys() and json_values.same(output.get("result"), wanted.get("result"), how)


def judged(
    written: bytes, expected: bytes | str, returns: Type, how: ValueComparison, limit_bytes: int, share_bytes: int
) -> tuple[Verdict, dict[str, Any]]:
    """The verdict, and the fields that the case shows. A value's size is that of its shortest JSON, which unlike
    what was written is the same in every language."""
    try:
        output = json_values.read(written, integers_as_floats=returns.leaf == "float")
        if not isinstance(output, dict):
            raise ValueError("it is not an object")
        if "mistake" not in output and output.keys() - {"result"}:
            raise ValueError("it has other keys than `result`")
    except ValueError as error:
        return Verdict.WRONG_ANSWER, {"message": f"The returned value cannot be read: {error}"}
    if "mistake" in output:
        return Verdict.WRONG_ANSWER, {"message": wrong_values.reported(output, returns)}
    text = msgspec.json.encode(json_values.showable(output))
    shown: dict[str, Any] = {"output": Raw(text)} if len(text) <= share_bytes else {"truncated": True}
    if isinstance(expected, str):
        if json.dumps(output, ensure_ascii=False) == expected.removeprefix("\ufeff").strip():
            return Verdict.ACCEPTED, shown
        return Verdict.JUDGE_ERROR, shown | {"message": NOT_JSON}
    if _accepts(output, expected, how):
        return Verdict.ACCEPTED, shown
    if len(text) > max(limit_bytes, 2 * len(expected)):
        return too_large()
    message = wrong_values.explained(output.get("result"), msgspec.json.decode(expected).get("result"), returns, how)
    return Verdict.WRONG_ANSWER, shown | {"message": json_values.showable(message)}


def too_large() -> tuple[Verdict, dict[str, Any]]:
    return Verdict.OUTPUT_LIMIT, {"message": json_values.TOO_LARGE}


def one_answer_passes(answers: list[bytes | str], how: ValueComparison) -> bool:
    """Whether the first or the last of the expected values would pass in every case."""
    parsed = [answer for answer in answers if isinstance(answer, bytes)]
    constants = map(msgspec.json.decode, parsed[:1] + parsed[-1:] if len(parsed) == len(answers) else ())
    return any(all(_accepts(constant, answer, how) for answer in parsed) for constant in constants)
