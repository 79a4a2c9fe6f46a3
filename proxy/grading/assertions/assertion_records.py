"""What an assertions program recorded, as a verdict for each test. resolvers/assertions.md describes the records."""

from typing import Any, NamedTuple

import msgspec

from contracts.jobs import Verdict
from proxy.answers import differences, typed

RECORDS_FILE = "assertions.jsonl"
MAX_ASSERTIONS = 100_000
NO_MESSAGE = (None, {"object": ["undefined", None]})
ENDED_EARLY = "The program ended before this test did: it exited, returned, or waited for what never came"


class Judged(NamedTuple):
    verdict: Verdict
    details: dict[str, Any]
    """Fields of the case."""


class Run(NamedTuple):
    tests: list[Judged]
    began: bool = True
    """Whether the first test did."""
    uncounted: bool = False
    """Whether the author's code made an assertion outside every test."""


def for_all(count: int, verdict: Verdict, message: str) -> list[Judged]:
    return [Judged(verdict, {"message": message})] * count


def too_many(count: int) -> Run:
    message = f"There are more than {MAX_ASSERTIONS} assertions, or their values pass REQUEST_OUTPUT_LIMIT_BYTES"
    return Run(for_all(count, Verdict.OUTPUT_LIMIT, message))


def _judged(actual: Any, expected: Any, *more: Any) -> Judged:
    messages = [each for each in more if each not in NO_MESSAGE]
    if len(messages) > 1 or not all(isinstance(message, str) for message in messages):
        message = "The problem is faulty: assertEquals takes the actual value, the expected one and a message as text"
        return Judged(Verdict.JUDGE_ERROR, {"message": message})
    if typed.same(actual, expected):
        return Judged(Verdict.ACCEPTED, {"actual": actual, "expected": expected})
    details = dict(zip(("actual", "expected"), typed.shown_apart(actual, expected), strict=True))
    words = typed.shown(messages[0]) if messages else differences.of_look_alikes(*details.values())
    return Judged(Verdict.WRONG_ANSWER, details | ({} if words is None else {"message": words}))


def _shown(judged: Judged) -> Judged:
    """Its values as JSON, since building a large one again in the server would stall it."""
    details = dict(judged.details)
    for field in details.keys() & {"actual", "expected"}:
        value = typed.shown(details[field]) if judged.verdict is Verdict.ACCEPTED else details[field]
        details[field] = msgspec.Raw(msgspec.json.encode(value))
    return Judged(judged.verdict, details)


def judge(records: bytes, count: int, failure: Verdict | None) -> Run:
    """A test shows its first failed assertion, or else its last. A failure is the verdict of the test that it
    stopped, or of the last if all had ended."""
    if records.count(b"\n") > MAX_ASSERTIONS + count + 1:
        return too_many(count)
    tests = for_all(count, Verdict.RUNTIME_ERROR, "Its assertion was never reached")
    failed: set[int] = set()
    running, uncounted = -1, False
    for line in records.split(b"\n")[:-1]:  # a kill can cut the last line short
        if line == b"%d" % (running + 1):
            running += 1
            continue
        test = running
        try:
            record = typed.read(line)
            if type(record) is not list or len(record) < 2:
                raise ValueError("it is not an assertion")
            if len(record) > 2 and type(record[-1]) is int and 0 <= record[-1] < count:
                test = record.pop()
            if test in failed:
                continue
            judged = _judged(*record)
        except ValueError as error:
            judged = Judged(Verdict.WRONG_ANSWER, {"message": f"What it recorded cannot be read: {error}"})
        if not 0 <= test < count:
            uncounted = True
        elif test not in failed:
            tests[test] = judged
            failed |= set() if judged.verdict is Verdict.ACCEPTED else {test}
    if failure or running < count:
        ended = min(max(running, 0), count - 1)
        stopped = Judged(failure, {}) if failure else Judged(Verdict.RUNTIME_ERROR, {"message": ENDED_EARLY})
        tests[ended:] = [stopped] + [Judged(Verdict.SKIPPED, {})] * (count - ended - 1)
    return Run(list(map(_shown, tests)), running >= 0, uncounted)
