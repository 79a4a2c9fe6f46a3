"""Stored problems on the wire. docs/problems.md describes each field."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from contracts.grading import (
    AssertionsProblem,
    CaseReply,
    Design,
    Entry,
    Files,
    Finding,
    Function,
    FunctionProblem,
    GroupReply,
    Learner,
    Name,
    ProblemLimits,
    ResolverProblem,
    Sent,
    Source,
    StdioProblem,
    User,
)
from contracts.jobs import Verdict
from contracts.unit_tests import UnitTestsProblem

Title = Annotated[str, Meta(max_length=500)]
Languages = str | int | Annotated[list[str | int], Meta(min_length=1, max_length=200)] | None
State = Literal["queued", "running", "done"]


class Work(Sent, frozen=True, kw_only=True):
    """A program for a problem. `learner` is for assertions, `files` for stdio and unit tests, and `entry` for stdio."""

    language: str | int
    source: Source | None = None
    files: Files = {}
    entry: Entry = None
    learner: Learner | None = None


class SolutionRequest(Work, frozen=True, kw_only=True):
    name: Name | None = None
    verdict: Verdict = Verdict.ACCEPTED


class NewSubmission(Work, frozen=True, kw_only=True):
    user: User = None
    callback_url: str | None = None


Solutions = Annotated[list[SolutionRequest], Meta(max_length=200)]


class StdioUpload(StdioProblem, frozen=True, kw_only=True):
    kind: Literal["stdio"]
    title: Title = ""
    statement: Source = ""
    language: Languages = None
    solutions: Solutions = []


class FunctionUpload(FunctionProblem, frozen=True, kw_only=True):
    kind: Literal["function"]
    title: Title = ""
    statement: Source = ""
    language: Languages = None
    solutions: Solutions = []


class ResolverUpload(ResolverProblem, frozen=True, kw_only=True):
    kind: Literal["resolver"]
    title: Title = ""
    statement: Source = ""
    language: Languages = None
    solutions: Solutions = []


class AssertionsUpload(AssertionsProblem, frozen=True, kw_only=True):
    kind: Literal["assertions"]
    title: Title = ""
    statement: Source = ""
    language: Languages = None
    solutions: Solutions = []


class UnitTestsUpload(UnitTestsProblem, frozen=True, kw_only=True):
    kind: Literal["tests"]
    title: Title = ""
    statement: Source = ""
    language: Languages = None
    solutions: Solutions = []


Upload = StdioUpload | FunctionUpload | ResolverUpload | AssertionsUpload | UnitTestsUpload


class UploadReply(Struct, frozen=True, kw_only=True):
    id: str
    revision: int
    cases: int | None
    """Null for a resolver, which makes its own."""
    limits: ProblemLimits
    warnings: list[Finding]


class ProblemSummary(Struct, frozen=True, kw_only=True):
    id: str
    revision: int
    kind: str
    title: str


class ProblemList(Struct, frozen=True):
    problems: list[ProblemSummary]


class GroupSummary(Struct, frozen=True):
    name: str
    points: float


class CaseSummary(Struct, frozen=True):
    public: bool
    name: str | None
    group: str | None


class ProblemReply(ProblemSummary, frozen=True, kw_only=True):
    statement: str
    languages: list[str] | None
    limits: ProblemLimits
    groups: list[GroupSummary]
    cases: list[dict[str, Any]]
    """The public ones."""
    function: Function | UnsetType = UNSET
    design: Design | UnsetType = field(default=UNSET, name="class")
    func_name: str | UnsetType = UNSET
    framework: str | UnsetType = UNSET
    tests: dict[str, str] | UnsetType = UNSET
    """The files of the unit tests that are not hidden."""
    solutions: list[str] | UnsetType = UNSET
    """Their names, for an author alone."""
    outline: list[CaseSummary] | UnsetType = UNSET
    """Every case without its data, for an author alone."""


class SubmissionSummary(Struct, frozen=True, kw_only=True):
    id: str
    problem: str
    user: str | None
    language: str
    revision: int
    state: State
    created_at: str
    verdict: Verdict | None = None
    score: float | None = None
    points: float | None = None
    max_points: float | None = None


class ProblemSubmission(SubmissionSummary, frozen=True, kw_only=True):
    """Until it is done, it has the cases that are settled, from the first."""

    groups: list[GroupReply] = []
    max_cpu_ms: int | None = None
    max_memory_bytes: int | None = None
    compile_output: str | None = None
    warnings: list[Finding] = []
    cases: list[CaseReply] = []
    message: str | None = None
    """Of the first failure, where that may be shown."""
    sent: Work | UnsetType = UNSET
    """For an author alone."""


class SubmissionList(Struct, frozen=True):
    submissions: list[SubmissionSummary]
    page: int
    per_page: int
    total: int


class RejudgeReply(Struct, frozen=True):
    revision: int
    submissions: int


class SolutionReply(Struct, frozen=True, kw_only=True):
    name: str
    filed_under: str
    ok: bool | None
    """Null if it was not run, as its language is not installed."""
    message: str | None
    """What was not as expected, or why it was not run."""
    language: str | None = None
    verdict: Verdict | None = None
    score: float | None = None
    points: float | None = None
    max_points: float | None = None
    groups: list[GroupReply] = []
    slowest_case: str | None = None
    max_cpu_ms: int | None = None
    cpu_limit_ms: int | None = None


class VerificationReply(Struct, frozen=True):
    ok: bool
    """At least one solution ran, and none was a surprise."""
    revision: int
    solutions: list[SolutionReply]
