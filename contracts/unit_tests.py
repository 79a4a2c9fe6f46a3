"""Unit tests on the wire. docs/unit-tests.md describes each field."""

from typing import Annotated, Literal

from msgspec import Meta

from contracts.grading import MAX_CASES, Files, Group, Name, Problem, Source, User


class PatternGroup(Group, frozen=True, kw_only=True):
    tests: Annotated[list[Name], Meta(min_length=1, max_length=MAX_CASES)]
    """Patterns of their names."""


class UnitTestsProblem(Problem, frozen=True, kw_only=True):
    framework: Literal["pytest", "junit", "googletest", "node"]
    tests: Files = {}
    hidden_tests: Files = {}
    groups: Annotated[list[PatternGroup], Meta(max_length=MAX_CASES)] = []


class UnitTestsRequest(UnitTestsProblem, frozen=True, kw_only=True):
    language: str | int
    source: Source | None = None
    files: Files = {}
    preview: bool = False
    user: User = None
