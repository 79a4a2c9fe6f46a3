"""Assertion problems: the learner's code and the tests run as one program, which records each assertion's values."""

import asyncio

import msgspec

from contracts.errors import SandboxUnavailableError
from contracts.grading import AssertionsReply, AssertionsRequest, CaseReply, Finding, LocatedError
from contracts.jobs import Verdict
from contracts.languages import Language
from proxy.grading import feedback, reports
from proxy.grading.assertions import assertion_faults, assertion_records, learner
from proxy.grading.assertions.assembly import Assembly
from proxy.grading.assertions.assertion_faults import Failure, Inquiry
from proxy.grading.assertions.assertion_records import RECORDS_FILE
from proxy.grading.reports import Given, Graded, Marked
from proxy.grading.scoring import Scoring
from proxy.grading.session import Session
from proxy.programs.verdicts import failure_of

UNCOUNTED = "An assertion of `pre_code` or `post_code` was made outside every test, and counts for nothing"


class Grading:
    """One request's way from its source to its verdicts."""

    def __init__(self, session: Session, assembly: Assembly) -> None:
        self._session = session
        self.assembly = assembly
        self.cases: list[CaseReply] = []
        self.compile_output: str | None = None
        self.stdout = ""
        self.error: LocatedError | None = None
        self.warnings: list[Finding] = []

    def give_all(self, verdict: Verdict, message: str | msgspec.UnsetType = msgspec.UNSET) -> None:
        self.cases = [CaseReply(verdict=verdict, message=message)] * len(self.assembly.pieces.tests)

    def _blame_author(self, failure: Failure) -> None:
        self.error = failure.error
        self.give_all(Verdict.JUDGE_ERROR, failure.message)

    async def compile(self) -> bool:
        compiled = await self._session.compile(self.assembly.program())
        self.compile_output = compiled.output
        if compiled.ok:
            return True
        failure = await assertion_faults.failure_in_compile(self.assembly, compiled.output)
        inquiry = Inquiry(self._session, self.assembly)
        if (too_large := inquiry.of_size(failure)) and not self.assembly.pieces.spread:
            whole, self.assembly = self.assembly, await asyncio.to_thread(self.assembly.changed, spread=True)
            if await self.compile():
                return True
            if self.error and self.error.part == "learner" and self.error.line:
                return False
            self.assembly, self.compile_output = whole, compiled.output
        if authors := too_large or await inquiry.of_types(failure) or await inquiry.of_syntax(failure):
            self._blame_author(authors)
        else:
            self.error = failure.error
            self.give_all(Verdict.COMPILE_ERROR)
        return False

    async def run(self) -> None:
        assembly, count = self.assembly, len(self.assembly.pieces.tests)
        result = await assertion_faults.run(self._session, assembly)
        self.stdout = result.stdout.decode(errors="replace")
        if reports.too_large(result, RECORDS_FILE):
            run = assertion_records.too_many(count)
        else:
            records, ending = result.files.get(RECORDS_FILE, b""), failure_of(assembly.language, result)
            run = await self._session.compute(assertion_records.judge, records, count, ending, size_bytes=len(records))
        self.cases = [
            CaseReply(verdict=verdict) if verdict is Verdict.SKIPPED else reports.measured(verdict, result, **details)
            for verdict, details in run.tests
        ]
        if run.uncounted:
            self.warnings.append(Finding("assertion_outside_tests", None, UNCOUNTED))
        if failure := assertion_faults.failure_in_run(assembly, result):
            failure = await assertion_faults.traced(self._session, assembly, failure)
            self.error = failure.error
            if not run.began:
                await self._look_into(failure, parsed=RECORDS_FILE in result.files)

    async def _look_into(self, failure: Failure, parsed: bool) -> None:
        """A failure before the first test."""
        inquiry = Inquiry(self._session, self.assembly)
        if not parsed and self.assembly.wrapped:  # a stray bracket closes the wrapping, and shows only further on
            failure = await inquiry.syntax_error(unwrapped=True, tests=()) or failure
            self.error = failure.error
        if authors := await (inquiry.of_pre_code if parsed else inquiry.of_syntax)(failure):
            self._blame_author(authors)

    async def explain(self) -> None:
        """Names what pasting did to the learner's code, in the cases that an error stopped."""
        if not self.error:
            return
        lines = [self.error.line] if self.error.part == "learner" and self.error.line else []
        if cause := await asyncio.to_thread(feedback.pasted, self.assembly.pieces.learner, bool(lines), lines):
            stopped = Verdict.COMPILE_ERROR, Verdict.RUNTIME_ERROR
            self.cases = [
                msgspec.structs.replace(case, message=cause) if case.verdict in stopped else case for case in self.cases
            ]


async def grade(
    session: Session, request: AssertionsRequest, language: Language, assembly: Assembly
) -> AssertionsReply:
    grading, ran = Grading(session, assembly), False
    try:
        async with session.turn():
            if ran := await grading.compile():
                await grading.run()
        await grading.explain()
    except SandboxUnavailableError as error:
        grading.give_all(Verdict.JUDGE_ERROR, str(error))
    scoring = Scoring((), [None] * len(request.tests), request.stop_on_failure)
    cases = scoring.settled(dict(enumerate(grading.cases))) if ran else grading.cases
    given = [Given(True, {"name": test.name, "code": test.code}) for test in request.tests]
    warnings = learner.warnings_on(request.learner) + grading.warnings
    reply = Marked(Graded(grading.compile_output, cases), scoring, given, warnings).report(preview=True)
    return AssertionsReply(
        **msgspec.structs.asdict(reply), stdout=grading.stdout, source=grading.assembly.source, error=grading.error
    )
