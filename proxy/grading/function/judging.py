"""What a harness wrote, judged. A function is called once, and an object as often as its case says."""

import io
import json
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from contracts.errors import InputError
from contracts.grading import ValueComparison
from contracts.jobs import Verdict
from proxy.answers import json_values
from proxy.grading.function import arguments, wrong_values
from proxy.grading.function.function_cases import NOTHING_EXPECTED, Case, Life
from proxy.grading.function.signatures import Signature, Type

NOT_JSON = "`expected` is not JSON, so the answer cannot be judged"


class Rules(NamedTuple):
    signature: Signature
    compare: ValueComparison | None
    """None where a checker decides."""
    limit_bytes: int
    share_bytes: int


class Judged(NamedTuple):
    verdict: Verdict
    shown: dict[str, Any]
    for_checker: bytes = b""
    """The output, which has the right types. The verdict is then the checker's to give."""


class Made(NamedTuple):
    """A call."""

    to: Signature
    args: dict[str, Any]


TOO_LARGE = Judged(Verdict.OUTPUT_LIMIT, {"message": json_values.TOO_LARGE})
ENDED_EARLY = Judged(Verdict.RUNTIME_ERROR, {"message": "The program ended before the function returned"})


def slim(case: Case, signature: Signature) -> Case:
    """Without what judging does not read, as it is copied to another process."""
    needs_input = signature.methods or signature.changed is not None
    return case._replace(stdin=b"", input=case.input if needs_input else b"{}")


def _calls(case: Case, signature: Signature) -> list[Made]:
    if not signature.methods:
        return [Made(signature, msgspec.json.decode(case.input))]
    methods = {method.name: method for method in signature.methods}
    return [Made(methods[call.method], call.args) for call in msgspec.json.decode(case.input, type=Life).calls]


def _wanted(expected: bytes, signature: Signature) -> list[Any]:
    result = msgspec.json.decode(expected).get("result")
    return result if signature.methods else [result]


def _value(written: bytes, of: Type, is_for_checker: bool) -> Any:
    """Raises ValueError with the message. A checker gets only what has the type, so that no student can crash it."""
    try:
        output = json_values.read(written, integers_as_floats=of.leaf == "float")
        if not isinstance(output, dict):
            raise ValueError("it is not an object")
        if "mistake" not in output and output.keys() - {"result"}:
            raise ValueError("it has other keys than `result`")
    except ValueError as error:
        raise ValueError(f"The returned value cannot be read: {error}") from None
    if "mistake" in output:
        raise ValueError(wrong_values.reported(output, of))
    value = None if of.kind == "void" else output.get("result")
    try:
        return arguments.checked(value, of, "result") if is_for_checker and of.kind != "void" else value
    except InputError as error:
        raise ValueError(f"The function must return {of}, and {error}") from None


def _wrong(values: list[Any], wanted: list[Any], calls: list[Made], how: ValueComparison) -> tuple[int, str] | None:
    for index, (value, answer, (to, args)) in enumerate(zip(values, wanted, calls, strict=False)):
        if json_values.same(value, answer, how):
            continue
        if to.changed is not None and value == args[name := to.params[to.changed].name]:
            return index, wrong_values.UNCHANGED.format(name)
        return index, wrong_values.explained(value, answer, to.result, how)
    return None


def judged(written: bytes, case: Case, rules: Rules) -> Judged:
    """A value's size is that of its shortest JSON, which unlike what was written is the same in every language."""
    signature, calls, values, wrong = rules.signature, _calls(case, rules.signature), [], None
    lines = written.split(b"\n", len(calls))[:-1] if signature.methods else [written]
    try:
        for call, line in zip(calls, lines, strict=False):
            values.append(_value(line, call.to.result, not rules.compare))
    except ValueError as error:
        if not signature.methods:
            return Judged(Verdict.WRONG_ANSWER, {"message": str(error)})
        wrong = len(values), str(error)
    if not wrong and len(values) < len(calls):
        return ENDED_EARLY
    output = (
        {"result": values} if signature.methods else {} if signature.result.kind == "void" else {"result": values[0]}
    )
    text = msgspec.json.encode(json_values.showable(output))
    shown: dict[str, Any] = {"output": Raw(text)} if len(text) <= rules.share_bytes else {"truncated": True}
    if isinstance(expected := case.expected, str):
        if json.dumps(output, ensure_ascii=False) == expected.removeprefix("\ufeff").strip():
            return Judged(Verdict.ACCEPTED, shown)
        return Judged(Verdict.JUDGE_ERROR, shown | {"message": NOT_JSON})
    if rules.compare and not (wrong := _wrong(values, _wanted(expected, signature), calls, rules.compare) or wrong):
        return Judged(Verdict.ACCEPTED, shown)
    if len(text) > max(rules.limit_bytes, 2 * len(expected)):
        return TOO_LARGE
    if not wrong:
        return Judged(Verdict.JUDGE_ERROR, shown, text)
    index, message = wrong
    if signature.methods:
        message = wrong_values.of_call(index, calls[index].to.name, calls[index].args.values(), message)
    return Judged(Verdict.WRONG_ANSWER, shown | {"message": json_values.showable(message)})


def each_judged(written: bytes, cases: list[Case], rules: Rules) -> list[Judged]:
    """For cases that ran in one process, where each call has a line."""
    lines = io.BytesIO(written)
    return [judged(b"".join(islice(lines, case.call_count)), case, rules) for case in cases]


def one_answer_passes(cases: Iterable[Case], signature: Signature, how: ValueComparison) -> bool:
    """Whether the first or the last of the expected values, of each method, would pass in every call of it."""
    answers: dict[str, list[Any]] = {}
    for case in cases:
        if isinstance(case.expected, str) or case.expected == NOTHING_EXPECTED:
            return False
        for call, answer in zip(_calls(case, signature), _wanted(case.expected, signature), strict=True):
            answers.setdefault(call.to.name, []).append(answer)
    return all(
        any(all(json_values.same(constant, answer, how) for answer in each) for constant in (each[0], each[-1]))
        for each in answers.values()
    )
