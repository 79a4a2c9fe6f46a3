"""The grading API on the wire. docs/grading.md describes each field."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Raw, Struct, UnsetType, field

from contracts.jobs import MAX_USER_LENGTH, Verdict
from contracts.plan import MIB

MAX_CASES = 1000
MAX_PASSES = 100
Source = Annotated[str, Meta(max_length=1_000_000)]
Files = Annotated[dict[str, str], Meta(max_length=1000)]
Side = Annotated[Raw, Meta(extra_json_schema={"type": ["object", "string"]})]
User = Annotated[str, Meta(max_length=MAX_USER_LENGTH)] | int | None
Name = Annotated[str, Meta(min_length=1, max_length=200)]
Entry = Annotated[str, Meta(min_length=1, max_length=1024)] | None
Tolerance = Annotated[float, Meta(ge=0)]


class Sent(Struct, frozen=True, forbid_unknown_fields=True):
    """A part of a request. A misspelt field could change a mark, so an unknown one is refused."""


class CaseLimits(Sent, frozen=True, omit_defaults=True):
    cpu_ms: Annotated[int, Meta(ge=1)] | None = None
    wall_ms: Annotated[int, Meta(ge=1)] | None = None
    memory_bytes: Annotated[int, Meta(ge=2 * MIB)] | None = None
    stack_bytes: Annotated[int, Meta(ge=MIB // 2)] | None = None
    output_bytes: Annotated[int, Meta(ge=1)] | None = None


class ProblemLimits(CaseLimits, frozen=True):
    by_language: Annotated[dict[str, CaseLimits], Meta(max_length=200)] = {}


class Group(Sent, frozen=True):
    name: Name
    points: Annotated[float, Meta(ge=0, le=1e9)]
    score: Literal["all", "sum", "min"] = "all"
    needs: Annotated[list[Name], Meta(max_length=MAX_CASES)] = []
    stop_on_failure: bool = False
    """As a group that scores `all` always does."""


Groups = Annotated[list[Group], Meta(max_length=MAX_CASES)]


class Problem(Sent, frozen=True, kw_only=True):
    sandbox_profile: str | None = None
    limits: ProblemLimits | None = None


class StdioCase(Sent, frozen=True):
    stdin: str = ""
    expected: str | None = None
    public: bool = True
    name: Name | UnsetType | None = UNSET
    group: Name | UnsetType | None = UNSET


class TextComparison(Sent, frozen=True, omit_defaults=True):
    mode: Literal["lines", "exact", "tokens", "spaced_tokens"] = "lines"
    tolerance: Tolerance | None = None
    ignore_case: bool = False
    absolute_tolerance: Tolerance | None = None
    relative_tolerance: Tolerance | None = None

    @property
    def by_words(self) -> bool:
        return self.mode in ("tokens", "spaced_tokens")

    @property
    def tolerances(self) -> tuple[float, float] | None:
        """The absolute and the relative, of which either suffices. None if numbers are words like any other."""
        if self.absolute_tolerance is None and self.relative_tolerance is None:
            return (self.tolerance, self.tolerance) if self.tolerance else None
        return self.absolute_tolerance or 0, self.relative_tolerance or 0


class Checker(Sent, frozen=True):
    language: str | int
    source: Source
    files: Files = {}
    """Put beside its source: testlib.h, for one."""
    convention: Literal["testlib", "kattis"] = "testlib"
    passes: Annotated[int, Meta(ge=1, le=MAX_PASSES)] = 1


class StdioProblem(Problem, frozen=True, kw_only=True):
    cases: Annotated[list[StdioCase], Meta(min_length=1, max_length=MAX_CASES)]
    compare: TextComparison | None = None
    checker: Checker | None = None
    interactor: Checker | None = None
    groups: Groups = []
    stop_on_failure: bool = False
    files: Files = {}
    entry: Entry = None


class StdioRequest(StdioProblem, frozen=True, kw_only=True):
    language: str | int
    source: Source | None = None
    preview: bool = False
    user: User = None


class Parameter(Sent, frozen=True):
    name: str
    type: str


Parameters = Annotated[list[Parameter], Meta(max_length=20)]


class Function(Sent, frozen=True):
    name: str
    returns: str
    params: Parameters = []
    mutates: str | UnsetType | None = UNSET


class Design(Sent, frozen=True):
    """A class, with its constructor's parameters."""

    name: str
    methods: Annotated[list[Function], Meta(min_length=1, max_length=50)]
    params: Parameters = []


class FunctionCase(Sent, frozen=True, kw_only=True):
    """Each side is an object, or a string of JSON as a raw editor holds it."""

    input: Side = field(default_factory=lambda: Raw(b"{}"))
    expected: Side = field(default_factory=lambda: Raw(b"null"))
    public: bool = True
    name: Name | UnsetType | None = UNSET
    group: Name | UnsetType | None = UNSET


class ValueComparison(Sent, frozen=True):
    tolerance: Tolerance | None = None
    unordered: bool | Literal["deep"] = False


class FunctionProblem(Problem, frozen=True, kw_only=True):
    function: Function | None = None
    design: Design | None = field(default=None, name="class")
    cases: Annotated[list[FunctionCase], Meta(min_length=1, max_length=MAX_CASES)]
    compare: ValueComparison | None = None
    checker: Checker | None = None
    batch: bool | None = None
    """By default, only if the problem is stored."""
    groups: Groups = []
    stop_on_failure: bool = False


class FunctionRequest(FunctionProblem, frozen=True, kw_only=True):
    language: str | int
    source: Source
    preview: bool = False
    user: User = None


class StarterRequest(Sent, frozen=True):
    language: str | int
    function: Function | None = None
    design: Design | None = field(default=None, name="class")


class StarterReply(Struct, frozen=True):
    source: str
    skeleton: FunctionCase


class ResolverProblem(Problem, frozen=True, kw_only=True):
    func_name: str = "main"
    files: Files = {}


class ResolverRequest(ResolverProblem, frozen=True, kw_only=True):
    language: str | int
    source: Source
    user: User = None


class Block(Sent, frozen=True):
    text: Source
    indent: Annotated[int, Meta(ge=0, le=50)] = 0
    faded: Annotated[str, Meta(max_length=1000)] | None = None
    entered: Source | None = None


class Learner(Sent, frozen=True):
    type: Literal["write_code", "fix_code", "parsons", "pseudocode", "faded_parsons"]
    code: Source | None = None
    blocks: Annotated[list[Block], Meta(max_length=1000)] | None = None


class Assertion(Sent, frozen=True):
    code: Source
    name: str = ""
    public: bool = True


class AssertionsProblem(Problem, frozen=True, kw_only=True):
    pre_code: Source | None = None
    post_code: Source | None = None
    tests: Annotated[list[Assertion], Meta(min_length=1, max_length=MAX_CASES)]
    stop_on_failure: bool = False


class AssertionsRequest(AssertionsProblem, frozen=True, kw_only=True):
    language: str | int
    learner: Learner
    preview: bool = False
    user: User = None


class Finding(Struct, frozen=True):
    code: str
    case: int | None
    """Counted from 0."""
    message: str


class Turn(Struct, frozen=True):
    sender: Literal["submission", "interactor"] = field(name="from")
    text: str


class CaseReply(Struct, frozen=True, kw_only=True):
    """A private case has the first four fields alone, and its figures are null."""

    verdict: Verdict
    public: bool = True
    cpu_ms: int | None = 0
    memory_bytes: int | None = 0
    score: float | UnsetType = UNSET
    name: str | UnsetType = UNSET
    group: str | UnsetType = UNSET
    code: str | UnsetType = UNSET
    stdin: str | UnsetType = UNSET
    input: Any = UNSET
    expected: Any = UNSET
    output: Any = UNSET
    actual: Any = UNSET
    stdout: str | UnsetType = UNSET
    stderr: str | UnsetType = UNSET
    transcript: list[Turn] | UnsetType = UNSET
    exit_code: int | UnsetType = UNSET
    message: str | UnsetType = UNSET
    truncated: bool | UnsetType = UNSET


class GroupReply(Struct, frozen=True):
    name: str
    verdict: Verdict
    points: float | None
    max_points: float


class GradeReply(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    score: float | None
    """Null after a judge_error, as all points are."""
    points: float | None
    max_points: float
    groups: list[GroupReply]
    max_cpu_ms: int
    max_memory_bytes: int
    compile_output: str | None
    warnings: list[Finding]
    cases: list[CaseReply]


class LocatedError(Struct, frozen=True, kw_only=True):
    name: str
    traceback: str
    part: Literal["boilerplate", "pre_code", "learner", "post_code", "tests"] | None = None
    line: int | None = None
    """Counted from 1 within the part, or within the one test."""
    code: str | None = None


class AssertionsReply(GradeReply, frozen=True, kw_only=True):
    stdout: str
    source: str
    error: LocatedError | None


class VerifyReply(Struct, frozen=True):
    ok: bool
    findings: list[Finding]
    report: GradeReply


class ResolverCase(Struct, kw_only=True, rename="camel"):
    run_time: float
    correct: bool
    input: Annotated[Raw, Meta(extra_json_schema={"type": "array"})]
    output: Any
    expected: Any
    stdout: str
    stderr: str | None


class ResolverReply(Struct):
    results: list[ResolverCase]
    correct: float
    err: str | None
