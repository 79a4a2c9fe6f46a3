"""Assertion problems: the learner's code and the tests run as one program, which records each assertion."""

import asyncio
from contextlib import suppress
from typing import Any

import msgspec

from contracts.grading import AssertionsReply, AssertionsRequest, CaseReply, LocatedError, Verdict
from contracts.languages import Language
from contracts.plan import File, TaskResult
from proxy.grading import verdicts
from proxy.grading.assembly import Assembly
from proxy.grading.session import Session
from proxy.grading.verdicts import Graded
from proxy.judging import values

RECORDS_FILE = "assertions.jsonl"
MAX_RECORDS = 100_000
MAX_TRACEBACK_BYTES = 64 * 1024


class Record(msgspec.Struct, frozen=True):
    test: int
    passed: bool
    actual: Any
    expected: Any


def _records(result: TaskResult) -> dict[int, Record]:
    """For each test its first failed assertion, or else its last."""
    records: dict[int, Record] = {}
    for line in result.files.get(RECORDS_FILE, b"").split(b"\n", MAX_RECORDS)[:MAX_RECORDS]:
        with suppress(ValueError, msgspec.ValidationError):  # a kill can cut the last line short
            record = msgspec.convert(values.read(line), Record)
            if record.test not in records or records[record.test].passed:
                records[record.test] = record
    return records


def _cases(result: TaskResult, count: int, failure: Verdict | None, failed_in: int | None) -> list[CaseReply]:
    """An error is the verdict of the test that it stopped. The tests after that one never ran."""
    records = _records(result)
    last = max((test for test in records if 0 <= test < count), default=-1)
    stopped_at = failed_in if failed_in is not None and failed_in >= last else last + 1
    stopped_at = min(stopped_at, count - 1) if failure else stopped_at
    cases = []
    for test in range(count):
        if test > stopped_at:
            cases.append(CaseReply(verdict=Verdict.SKIPPED))
        elif test == stopped_at and failure:
            cases.append(verdicts.measured(failure, result))
        elif record := records.get(test):
            shown = {"actual": record.actual, "expected": record.expected}
            cases.append(verdicts.measured(verdicts.right_if(record.passed), result, **shown))
        else:
            cases.append(verdicts.measured(Verdict.RUNTIME_ERROR, result, message="Its assertion was never reached"))
    return cases


def _judged(
    language: Language, assembly: Assembly, result: TaskResult, count: int
) -> tuple[list[CaseReply], LocatedError | None]:
    if verdicts.too_large(result, RECORDS_FILE) or result.files.get(RECORDS_FILE, b"").count(b"\n") > MAX_RECORDS:
        message = f"There are more than {MAX_RECORDS} assertions, or their values pass REQUEST_OUTPUT_LIMIT_BYTES"
        return [verdicts.measured(Verdict.OUTPUT_LIMIT, result, message=message)] * count, None
    if not (failure := verdicts.failure_of(language, result)):
        return _cases(result, count, None, None), None
    report = result.stderr[-MAX_TRACEBACK_BYTES:].decode(errors="replace")
    name = failure.title().replace("_", "")
    if failure in (Verdict.RUNTIME_ERROR, Verdict.MEMORY_LIMIT):
        error, failed_in = assembly.locate(report, default_name=name)
    else:  # it was killed, so whatever is on stderr is not about its end
        error, failed_in = LocatedError(name=name, traceback=report), None
    return _cases(result, count, failure, failed_in), error


async def grade(
    session: Session, request: AssertionsRequest, language: Language, assembly: Assembly
) -> AssertionsReply:
    code = assembly.harness.program(language, [File(assembly.harness.source_file, assembly.source.encode())])
    count, stdout = len(request.tests), ""
    error: LocatedError | None = None
    judged: list[CaseReply] = []

    async def run_all(_: int) -> CaseReply:
        nonlocal stdout, error, judged
        result = await session.run(code, msgspec.structs.replace(session.task(code), outputs=(RECORDS_FILE,)))
        stdout = result.stdout.decode(errors="replace")
        judged, error = await asyncio.to_thread(_judged, language, assembly, result, count)
        return judged[0]

    whole = await session.grade(code, 1, run_all, stop_on_failure=False)
    if whole.cases[0].verdict is Verdict.COMPILE_ERROR:
        error, _ = assembly.locate(whole.compile_output or "", default_name="CompileError")
    cases = verdicts.stopped_at_first_failure(judged) if request.stop_on_failure else judged
    given = [(True, {"name": test.name, "code": test.code}) for test in request.tests]
    reply = verdicts.reply_of(Graded(whole.compile_output, cases or whole.cases * count), given, preview=False)
    return AssertionsReply(**msgspec.structs.asdict(reply), stdout=stdout, source=assembly.source, error=error)
