"""Each kind of problem as it is stored: what it checks when it is uploaded, and how it grades."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict

from contracts.errors import InputError
from contracts.grading import (
    AssertionsProblem,
    AssertionsRequest,
    Finding,
    FunctionProblem,
    GradeReply,
    Group,
    Learner,
    ProblemLimits,
    ResolverProblem,
    ResolverRequest,
)
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.problems import Content, Sources, Stdio
from contracts.unit_tests import UnitTestsProblem
from proxy.grading import harnesses
from proxy.grading.assertions import assertions
from proxy.grading.assertions.assembly import Assembly
from proxy.grading.function import function, function_harness
from proxy.grading.function.function_cases import Case, Strings
from proxy.grading.function.signatures import signature_of
from proxy.grading.reports import Given
from proxy.grading.resolver import resolver, resolver_harness, resolver_reports, standard_resolver
from proxy.grading.session import Session
from proxy.grading.stdio import stdio
from proxy.grading.stdio.checker import Checker
from proxy.grading.stdio.interactor import Interactor
from proxy.grading.unit_tests import frameworks, marking, unit_tests, workspace
from proxy.languages.catalogue import Catalogue

FORGEABLE = Finding("forgeable", None, "A submission can read this problem's tests and forge its result")
SHARES_A_PROCESS = Finding("forgeable", None, "A submission runs in its tests' process, and can forge their verdicts")


class Checked(NamedTuple):
    """A problem that can be graded."""

    cases: Sequence[Given] | None
    """None if they are made as it is graded."""
    warnings: Sequence[Finding] = ()
    groups: Sequence[Group] = ()
    shown: dict[str, Any] = {}  # noqa: RUF012 - it is never changed
    """What else a student needs."""
    languages: Sequence[str] = ()
    """The keys of the only ones that it can take."""


class Reports(NamedTuple):
    students: GradeReply
    authors: GradeReply


def _only_source(sources: Sources) -> str:
    if sources.source is None or sources.files or sources.entry:
        raise InputError("This kind of problem takes a `source`, and no `files` or `entry`")
    return sources.source.decode()


class Kind(ABC):
    problem: Any

    @property
    def limits(self) -> ProblemLimits | None:
        return self.problem.limits  # type: ignore[no-any-return]

    @abstractmethod
    async def check(self, session: Session, languages: Sequence[Language], share_bytes: int) -> Checked:
        """Raises InputError for what would keep every submission from being graded."""

    @abstractmethod
    def accept(self, sources: Sources, language: Language) -> object:
        """Raises InputError for a submission that cannot be graded. It may be slow."""

    @abstractmethod
    async def grade(self, session: Session, sources: Sources, language: Language, skips: bool) -> Reports: ...

    def images(self, catalogue: Catalogue) -> list[str]:
        """Those that it needs beside the submission's."""
        return []


class StdioKind(Kind):
    def __init__(self, problem: Stdio[Content]) -> None:
        self.problem: Stdio[Content] = problem

    async def check(self, session: Session, languages: Sequence[Language], share_bytes: int) -> Checked:
        problem = self.problem
        stdio.scoring_of(problem)
        await stdio.rooms_of(session, problem)
        for kind, checking in ((Checker, problem.checker), (Interactor, problem.interactor)):
            if checking and (fault := await kind(session, checking).fault_in_compiling()):
                raise InputError(fault.to_author)
        return Checked([await stdio.given_of(session, case, share_bytes) for case in problem.cases], (), problem.groups)

    def accept(self, sources: Sources, language: Language) -> object:
        return stdio.program_for(self.problem, sources, language)

    async def grade(self, session: Session, sources: Sources, language: Language, skips: bool) -> Reports:
        marked = await stdio.grade(session, self.problem, sources, language, skips)
        return Reports(marked.report(preview=False), marked.report(preview=True))

    def images(self, catalogue: Catalogue) -> list[str]:
        keys = self.problem.checker.program.languages if self.problem.checker else ()
        return [catalogue.by_key[key].image for key in keys[-1:] if key in catalogue.by_key]


class FunctionKind(Kind):
    def __init__(self, problem: FunctionProblem) -> None:
        self.problem: FunctionProblem = problem
        self._known: dict[Strings, list[Case]] = {}

    async def check(self, session: Session, languages: Sequence[Language], share_bytes: int) -> Checked:
        function.scoring_of(self.problem)
        for language in languages or [session.catalogue.asked_for("python")]:
            prepared = await function.problem_of(session, self.problem, "", language, self._known)
        if function.CHECKS_NOTHING in prepared.warnings:
            raise InputError(function.CHECKS_NOTHING.message)
        if prepared.checker and (fault := await prepared.checker.fault_in_compiling()):
            raise InputError(fault.to_author)
        shown = {"design": self.problem.design} if self.problem.design else {"function": self.problem.function}
        return Checked(function.given_of(self.problem, prepared), prepared.warnings, self.problem.groups, shown)

    def accept(self, sources: Sources, language: Language) -> object:
        return function_harness.harnessed(language, signature_of(self.problem), _only_source(sources))

    async def grade(self, session: Session, sources: Sources, language: Language, skips: bool) -> Reports:
        prepared = await function.problem_of(session, self.problem, _only_source(sources), language, self._known)
        marked = await function.grade(session, self.problem, prepared, skips, is_stored=True)
        return Reports(marked.report(preview=False), marked.report(preview=True))

    def images(self, catalogue: Catalogue) -> list[str]:
        language = self.problem.checker and catalogue.named(str(self.problem.checker.language))
        return [language.image] if language else []


class ResolverKind(Kind):
    def __init__(self, problem: ResolverProblem) -> None:
        self.problem: ResolverProblem = problem

    async def check(self, session: Session, languages: Sequence[Language], share_bytes: int) -> Checked:
        """Where it has scripts, a language that they are not written in would get past them."""
        served = languages or [session.catalogue.asked_for(key) for key in harnesses.languages_with("resolver")]
        each = [await asyncio.to_thread(self.accept, Sources(languages=(), source=b""), one) for one in served]
        scripted = [problem for problem in each if problem.files.keys() & {problem.resolver, problem.generator}]
        for problem in scripted or each:
            if problem.resolver not in problem.files:
                await standard_resolver.static_cases(session, problem)
        return Checked(
            None,
            [],
            shown={"func_name": self.problem.func_name},
            languages=[problem.language.key for problem in scripted],
        )

    def accept(self, sources: Sources, language: Language) -> resolver_harness.Problem:
        request = ResolverRequest(**asdict(self.problem), language=language.key, source=_only_source(sources))
        return resolver_harness.Problem(request, language)

    async def grade(self, session: Session, sources: Sources, language: Language, skips: bool) -> Reports:
        request = ResolverRequest(**asdict(self.problem), language=language.key, source=_only_source(sources))
        written = await resolver.grade(session, request, language)
        compiles = session.execution.verdict != Verdict.COMPILE_ERROR
        report = await asyncio.to_thread(resolver_reports.report_of, written, compiles)
        return Reports(report, report)


class AssertionsKind(Kind):
    def __init__(self, problem: AssertionsProblem) -> None:
        self.problem: AssertionsProblem = problem

    def _request(self, sources: Sources, language: Language) -> AssertionsRequest:
        learner = Learner("write_code", _only_source(sources))
        return AssertionsRequest(**asdict(self.problem), language=language.key, learner=learner)

    async def check(self, session: Session, languages: Sequence[Language], share_bytes: int) -> Checked:
        if len(languages) != 1:
            raise InputError("`language` must name the one language that the tests are written in")
        await asyncio.to_thread(self.accept, Sources(languages=(), source=b""), languages[0])
        return Checked(
            [Given(True, {"name": test.name, "code": test.code}) for test in self.problem.tests], [FORGEABLE]
        )

    def accept(self, sources: Sources, language: Language) -> Assembly:
        return Assembly(self._request(sources, language), language)

    async def grade(self, session: Session, sources: Sources, language: Language, skips: bool) -> Reports:
        assembly = await asyncio.to_thread(self.accept, sources, language)
        report = await assertions.grade(session, self._request(sources, language), language, assembly)
        return Reports(report, report)


class UnitTestsKind(Kind):
    def __init__(self, problem: UnitTestsProblem) -> None:
        self.problem: UnitTestsProblem = problem

    async def check(self, session: Session, languages: Sequence[Language], share_bytes: int) -> Checked:
        problem = self.problem
        for language in languages:
            frameworks.check_language(problem.framework, language)
        prepared = await unit_tests.prepare(session, problem)
        return Checked(
            [Given(case.public, {"name": case.name}) for case in prepared.cases()],
            [*prepared.warnings, SHARES_A_PROCESS],
            problem.groups,
            {"framework": problem.framework, "tests": problem.tests},
            [prepared.framework.language.key],
        )

    def accept(self, sources: Sources, language: Language) -> None:
        frameworks.check_language(self.problem.framework, language)
        workspace.check(sources)

    async def grade(self, session: Session, sources: Sources, language: Language, skips: bool) -> Reports:
        marked = await unit_tests.grade(session, self.problem, sources, skips=skips)
        return Reports(marking.report_of(marked, preview=False), marking.report_of(marked, preview=True))

    def images(self, catalogue: Catalogue) -> list[str]:
        return [frameworks.framework_of(self.problem.framework, catalogue).language.image]


def encoded(kind: Kind) -> bytes:
    """The kinds that keep their fields as they were sent keep them as JSON."""
    return (msgspec.msgpack if isinstance(kind, StdioKind) else msgspec.json).encode(kind.problem)  # type: ignore[no-any-return]


def decoded(name: str, stored: bytes) -> Kind:
    if name == "stdio":
        return StdioKind(msgspec.msgpack.decode(stored, type=Stdio[Content]))
    kind, shape = AS_SENT[name]
    return kind(msgspec.json.decode(stored, type=shape))  # type: ignore[no-any-return]


AS_SENT: dict[str, tuple[Any, type[msgspec.Struct]]] = {
    "function": (FunctionKind, FunctionProblem),
    "resolver": (ResolverKind, ResolverProblem),
    "assertions": (AssertionsKind, AssertionsProblem),
    "tests": (UnitTestsKind, UnitTestsProblem),
}
