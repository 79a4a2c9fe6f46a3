"""A problem as the grader takes it, whether it came with a request, was stored, or was read from a package.

Revisions are stored in these shapes, by field name. So a field may be added, with a default, but never renamed.
"""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from contracts.grading import CaseLimits, Group, ProblemLimits, TextComparison
from contracts.jobs import Verdict
from contracts.plan import MIB, Stored

MAX_PACKAGE_BYTES = 2048 * MIB
"""Unpacked."""
MAX_FILE_BYTES = 256 * MIB

Content = bytes | Stored
"""Used byte for byte."""
Text = TypeVar("Text")
"""Content, or the `str` of a request, which is cleaned as it is used."""


class Sources(Struct, frozen=True, kw_only=True):
    """A program as people give it: one source, or files by path, or both."""

    languages: tuple[str, ...]
    """The first that is installed is used. None for a language that is not served."""
    source: bytes | None = None
    files: dict[str, bytes] = {}
    entry: str | None = None
    """The file to start from, where the files leave that open."""


class Checking(Struct, frozen=True, kw_only=True):
    program: Sources
    convention: Literal["testlib", "kattis"]
    limits: CaseLimits | None = None
    """Where it needs more than the usual."""
    passes: int = 1
    """The most times that it may have the submission run on one case."""


class Beside(Struct, frozen=True, kw_only=True):
    """The author's files, which are put with a submission and win over its own."""

    files: dict[str, Content] = {}
    entry: str | None = None


class Marking(Struct, frozen=True):
    """What a score from the checker means for one case."""

    out_of: float
    """The score of a perfect answer."""
    rule: Literal["usual", "may", "must", "never", "ignored"] = "usual"
    """Whether the checker may give a score, or must. One that it should `never` give is its fault, and so is no
    student's mark. `usual` is as docs/grading.md describes. Under the others, what a Kattis validator accepts is
    accepted, whatever its score."""


class Case(Struct, Generic[Text], frozen=True, kw_only=True, omit_defaults=True):
    stdin: Text
    expected: Text | None
    public: bool
    name: str | None = None
    group: str | None = None
    compare: TextComparison | None = None
    """In place of the problem's."""
    points: float | None = None
    """What it earns in a `sum` group with full credit, in place of an equal share."""
    marking: Marking | None = None
    checker_args: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    """For the submission, as are `files`."""
    files: dict[str, Content] = {}
    shown: dict[str, Content | None] = {}
    """What a report has in place of `stdin` or `expected`. None leaves that field out."""


class Stdio(Struct, Generic[Text], frozen=True, kw_only=True):
    cases: list[Case[Text]]
    compare: TextComparison | None = None
    checker: Checking | None = None
    interactor: Checking | None = None
    """A checker beside it judges the file that it writes, as testlib has it."""
    groups: list[Group] = []
    beside: dict[str, Beside] = {}
    """By a language's key. That of "" is for any language that has none of its own."""
    limits: ProblemLimits | None = None
    source_bytes: int | None = None
    """The most that a submission's files may come to."""
    stop_on_failure: bool = False
    sandbox_profile: str | None = None

    @property
    def judge(self) -> Checking | None:
        """The author's program that sees the submission's output."""
        return self.interactor or self.checker


class Solution(Struct, frozen=True, kw_only=True):
    """One of the problem's own, and what it should get. A `runtime_error` in these covers nothing else."""

    name: str
    program: Sources
    filed_under: str
    """In the author's words."""
    permitted: frozenset[Verdict]
    """For any case, beside `accepted`."""
    required: frozenset[Verdict] = frozenset()
    """Some case must get one of these, if there are any."""
    points: tuple[float, float] | None = None
    """The least and the most."""
    sets_time_limit: bool = False


class Timing(Struct, frozen=True):
    """How a time limit follows from the slowest case of the solutions that set it: the least multiple of the
    resolution that reaches that time, multiplied."""

    multiplier: float
    resolution_ms: int


class Package(Struct, frozen=True, kw_only=True):
    problem: Stdio[Content]
    title: str = ""
    statement: str = ""
    languages: tuple[str, ...] = ()
    """The keys of those that a submission may be in. None means all."""
    solutions: list[Solution] = []
    timing: Timing | None = None
    """Set if the time limit has yet to be measured."""
    warnings: list[str] = []
