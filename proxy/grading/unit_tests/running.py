"""Runs a suite in one process, and what is left of it in another whenever one ends early."""

import secrets
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import UNSET, json
from msgspec.structs import replace

from contracts.grading import MAX_CASES, CaseReply
from contracts.jobs import Verdict
from contracts.plan import KIB, File, Task, TaskResult
from proxy.grading import explaining, reports
from proxy.grading.session import Session
from proxy.grading.unit_tests.frameworks import OURS, Adapter, Framework
from proxy.grading.unit_tests.records import Begin, Count, Done, End, Scope, Test, pieces_of
from proxy.grading.unit_tests.suites import Suite
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of

MOST_RUNS, MOST_TIMEOUTS = 100, 5
RECORD_BYTES = 32 * KIB
"""Room in the output for one test's records."""
NOT_RUN = CaseReply(verdict=Verdict.RUNTIME_ERROR, message="The test was not found when the suite ran.")
GIVEN_UP = CaseReply(verdict=Verdict.SKIPPED, message="Not run, as too many tests before it hung or crashed.")
EXITED = "The program exited with code {} before the test ended."


class Case(NamedTuple):
    name: str
    shown: str
    """Its name for a student. A hidden test's parameters are its inputs and answers."""
    test: Test
    public: bool
    reply: CaseReply
    is_counted: bool = True
    """If not, it stands for any number of cases."""


class _Progress:
    """Of one test. What is recorded first stands."""

    def __init__(self, test: Test) -> None:
        self.test = test
        self.count = None if test.cases is None else len(test.cases)
        self.ended = {index: GIVEN_UP for index, name in enumerate(test.cases or ()) if name is None}
        self.rest: CaseReply | None = None
        """For the cases that have not ended."""

    @property
    def is_due(self) -> bool:
        return not self.rest and (self.count is None or not all(index in self.ended for index in range(self.count)))

    def cases(self, adapter: Adapter, public: bool) -> Iterator[Case]:
        test, rest = self.test, self.rest or NOT_RUN
        replies = [self.ended.get(index, rest) for index in range(self.count or max(self.ended, default=-1) + 2)]
        if test.as_one:
            worst = min(replies, key=lambda reply: reply.verdict is Verdict.ACCEPTED)
            yield Case(test.name, test.name, test, public, worst)
            return
        for index, reply in enumerate(replies):
            numbered = adapter.numbered.format(name=test.name, index=index, number=index + 1)
            if name := test.cases[index] if test.cases else numbered:
                hides = adapter.has_ids and not public and name != test.name
                yield Case(name, numbered if hides else name, test, public, reply, bool(self.count))


class Running:
    def __init__(self, session: Session, framework: Framework, suite: Suite) -> None:
        self._session, self._adapter, self.suite = session, framework.adapter, suite
        self._tests = {(test.unit, test.key): _Progress(test) for test in suite.tests}

    def cases(self) -> list[Case]:
        return [case for each in self._tests.values() for case in each.cases(self._adapter, self.suite.public)]

    def settle(self, scope: Scope, reply: CaseReply) -> bool:
        """Whether that is news. Only a single case can pass."""
        match scope:
            case (str(unit), str(key), int(index)):
                if not (test := self._tests.get((unit, key))) or index in test.ended or test.rest:
                    return False
                test.ended[index] = reply
                return True
        due = [test for key, test in self._tests.items() if key[: len(scope)] == scope and test.is_due]
        for test in due:
            test.rest = NOT_RUN if reply.verdict is Verdict.ACCEPTED else reply
        return bool(due)

    def _count(self, record: Count) -> None:
        test = self._tests.get((record.unit, record.key))
        if test and test.count is None:
            others = sum(each.count or 0 for each in self._tests.values())
            test.count = record.count if others + record.count <= MAX_CASES else None

    def _task(self, code: Program, mark: str) -> Task:
        """A process has the limits of one test, beside what the framework takes to start."""
        due = ("\t".join(map(str, (*key, *test.ended))) for key, test in self._tests.items() if test.is_due)
        orders = [File(f"{OURS}/orders", "".join(f"{line}\n" for line in (mark, *due)).encode())]
        if self._adapter.has_ids:
            orders.append(File(f"{OURS}/ids", json.encode([(t.unit, t.key, t.cases) for t in self.suite.tests])))
        task, startup_ms = self._session.task(code), self._adapter.startup_ms
        limits = replace(
            task.limits,
            cpu_ms=task.limits.cpu_ms + startup_ms,
            wall_ms=task.limits.wall_ms + startup_ms,
            output_bytes=task.limits.output_bytes + RECORD_BYTES,
        )
        return replace(task, files=(*task.files, *orders), limits=limits)

    async def _ending(self, code: Program, whole: TaskResult, own: TaskResult, share_bytes: int) -> CaseReply:
        verdict = failure_of(code.language, whole) or Verdict.RUNTIME_ERROR
        details = {"message": EXITED.format(own.exit_code)}
        if verdict is Verdict.RUNTIME_ERROR and not (own.signal or own.stderr):
            return reports.case_of(verdict, own, share_bytes, **details)
        source = explaining.source_of(code, "")
        return await explaining.case_of(
            self._session, source, own, verdict, share_bytes, details if verdict is Verdict.RUNTIME_ERROR else {}
        )

    async def _once(self, code: Program, share_bytes: int) -> Verdict | None:
        """An early end is blamed only on the first test of a process, which had the limits to itself. Returns the
        verdict of what was blamed."""
        mark = secrets.token_hex(12)
        result = await self._session.run(code, self._task(code, mark))
        begun = Begin(())
        stdout, stderr, has_news, is_done = bytearray(), bytearray(), False, False

        def own() -> TaskResult:
            return replace(result, stdout=bytes(stdout), stderr=bytes(stderr))

        for record, out, err in pieces_of(mark, result.stdout, result.stderr):
            match record:
                case Begin():
                    begun = record
                case Count():
                    self._count(record)
                case Done():
                    is_done = True
                case End():
                    reply = reports.case_of(Verdict(record.verdict), own(), share_bytes)
                    message = record.message[: max(share_bytes, 300)] or UNSET
                    has_news |= self.settle(record.scope, replace(reply, message=message, exit_code=UNSET))
                    del stdout[:], stderr[:]
            stdout += out
            stderr += err
        if has_news:
            return None
        reply = NOT_RUN if is_done else await self._ending(code, result, own(), share_bytes)
        if not sum(self.settle(scope, reply) for scope in (begun.scope, *begun.others)):
            self.settle((), reply)
        return reply.verdict

    async def run(self, code: Program, share_bytes: int) -> None:
        blamed: list[Verdict | None] = []
        most_runs = MOST_RUNS + len({test.unit for test in self.suite.tests})
        while any(test.is_due for test in self._tests.values()):
            if len(blamed) == most_runs or blamed.count(Verdict.TIME_LIMIT) == MOST_TIMEOUTS:
                self.settle((), GIVEN_UP)
            else:
                blamed.append(await self._once(code, share_bytes))
