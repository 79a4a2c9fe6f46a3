"""The languages of a package's programs, and the verdicts that its words cover."""

import re
from collections.abc import Mapping, Sized
from pathlib import PurePosixPath

from contracts.errors import InputError
from contracts.jobs import Verdict
from contracts.plan import MIB
from proxy.languages.catalogue import Names

MAX_SOURCE_BYTES = 4 * MIB
MAX_SOLUTIONS = 500

TOO_SLOW = frozenset({Verdict.TIME_LIMIT})
# The formats have no word for too much output. Some judges count it as a wrong answer, and some as a crash.
WRONG = frozenset({Verdict.WRONG_ANSWER, Verdict.OUTPUT_LIMIT})
CRASHES = frozenset({Verdict.RUNTIME_ERROR, Verdict.MEMORY_LIMIT, Verdict.OUTPUT_LIMIT, Verdict.RESTRICTED_FUNCTION})
TOO_LARGE = frozenset({Verdict.MEMORY_LIMIT, Verdict.RUNTIME_ERROR})
FAILS = TOO_SLOW | WRONG | CRASHES

PYTHON = ("pypy", "python")
"""Juries time Python under PyPy."""
BY_SUFFIX = {
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++", ".C"), ("cpp",)),
    **dict.fromkeys((".py", ".py3"), PYTHON),
    **dict.fromkeys((".pl", ".pm"), ("perl",)),
    ".c": ("c",),
    ".java": ("java",),
    ".cl": ("lisp",),
    ".cs": ("csharp", "csharp-mono"),
    ".dpr": ("pascal",),
    ".ex": ("elixir",),
    ".m": ("objective-c",),
    ".plg": ("prolog",),
    ".py2": ("python2",),
}
"""Where several of our languages have a suffix, or none does."""
VERSION = re.compile(rb"#!.{0,200}?(?:python|pypy)([23])")
PRINT_STATEMENT = re.compile(rb"^[ \t]*print +[\w\"']", re.MULTILINE)
OLD_NAME = re.compile(rb"^[^#\n]*\b(?:raw_input|xrange)\b", re.MULTILINE)
FOR_BOTH = re.compile(rb"\b(?:raw_input|xrange) ?=|def (?:raw_input|xrange)\b|except NameError|\bversion_info\b")
PROLOG = re.compile(rb"\A(?!#![^\n]{0,200}perl).*?(^|[\w)] ?):-\s", re.DOTALL | re.MULTILINE)


def _is_python_2(source: bytes) -> bool:
    """Older packages took it for granted, and so do not say it."""
    if version := VERSION.match(source):
        return version[1] == b"2"
    if FOR_BOTH.search(source):
        return False
    return bool(OLD_NAME.search(source) or (b"print(" not in source and PRINT_STATEMENT.search(source)))


def _of_file(path: str, content: bytes, names: Names) -> tuple[str, ...]:
    suffix = PurePosixPath(path).suffix
    if suffix == ".py" and _is_python_2(content):
        return ("python2",)
    if suffix == ".pl" and PROLOG.match(content):
        # Juries' is SWI-Prolog, which is told where to start. Ours is GNU Prolog, where the source has to say it.
        return ("prolog",) if b"initialization" in content else ()
    others = (each.key for each in names.with_extension(suffix) if each.kind in ("source", "java"))
    return BY_SUFFIX.get(suffix) or BY_SUFFIX.get(suffix.lower()) or tuple(others)


def languages_of(files: Mapping[str, bytes], names: Names) -> tuple[str, ...]:
    """None unless the files' names point to one language."""
    found = {_of_file(path, content, names) for path, content in files.items()} - {()}
    for weaker, stronger in ((("c",), ("cpp",)), (PYTHON, ("python2",)), (("perl",), ("prolog",))):
        if stronger in found:
            found.discard(weaker)
    if len(found) > 1:
        found.discard(("bash",))
    return found.pop() if len(found) == 1 else ()


def for_a_checker(languages: tuple[str, ...], path: str) -> tuple[str, ...]:
    """A checker starts anew for each case and is not timed, so it is better off without PyPy."""
    if not languages:
        raise InputError(f"{path!r} is not a program in one language that is served")
    return ("python",) if languages == PYTHON else languages


def check_solutions(solutions: Sized) -> None:
    if len(solutions) > MAX_SOLUTIONS:
        raise InputError(f"The package has more than {MAX_SOLUTIONS} solutions")
