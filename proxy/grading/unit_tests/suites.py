"""The author's files that run in one sandbox, and their tests, which are listed with no submission there."""

import re
from collections import Counter
from typing import NamedTuple

from contracts.errors import InputError
from contracts.unit_tests import UnitTestsProblem
from proxy.grading.author_files import files_of
from proxy.grading.feedback import NEVER
from proxy.grading.session import Session
from proxy.grading.unit_tests.frameworks import OURS, Framework
from proxy.grading.unit_tests.records import Needs, Standard, Test, pieces_of
from proxy.programs import java
from proxy.programs.entries import Reader, listed

MARK = "judgeport:"
REASON_LENGTH = 2000
SECRET_REASON = 'Send "preview": true to see why.'


class Suite(NamedTuple):
    public: bool
    files: dict[str, bytes]
    """The hidden suite has the public one's too, for what they share."""
    apart: set[str]
    """Those of them that have the other suite's tests."""
    tests: list[Test]
    needs: set[str]
    """The paths that they import and do not have."""
    standard: set[str]
    """The modules that they import from the standard library."""


def _rewritten(framework: Framework, files: dict[str, bytes], rewrites: dict[str, str]) -> dict[str, bytes]:
    files = dict(files)
    for pattern, replacement in rewrites.items():
        for path, source in Reader(framework.language).sources(files).items():
            files[path] = re.sub(pattern.encode(), replacement.encode(), source)
    return files


def _files(framework: Framework, texts: dict[str, str], field: str) -> dict[str, bytes]:
    files = {file.path: file.content for file in files_of(texts, field, (OURS,))}
    return _rewritten(framework, files, framework.adapter.rewrites)


def _lacking(framework: Framework, files: dict[str, bytes]) -> str | None:
    """Why they need a library that neither the image nor the author has."""
    if framework.adapter.lacking == NEVER:
        return None
    for path, source in Reader(framework.language).sources(files).items():
        for name in re.findall(framework.adapter.lacking, java.code_of(source)):
            if not any(f"/{name.replace('.', '/')}" in f"/{each}" for each in files):
                return f"{path} needs {name}, which is not installed"
    return None


def words_in(source: bytes) -> set[bytes]:
    return set(re.findall(rb"\w+", source))


def _with_tests(framework: Framework, files: dict[str, bytes]) -> list[str]:
    sources = Reader(framework.language).sources(files)
    return [path for path, source in sources.items() if re.search(framework.adapter.has_tests.encode(), source)]


async def _listed(
    session: Session, framework: Framework, own: dict[str, bytes], public: Suite | None, tells: bool
) -> Suite:
    """Listing is a cached step, as a compile is. The hidden suite is listed on top of the `public` one."""
    field, files, apart, pieces = "tests", own, set[str](), []
    if public:
        field, files, keys = "hidden_tests", public.files | own, {test.key.encode() for test in public.tests}
        apart = {path for path in _with_tests(framework, public.files) if keys & words_in(files[path])} - own.keys()

    def refusal(reason: str) -> InputError:
        return InputError(f"`{field}` fail by themselves, with no submission. {reason if tells else SECRET_REASON}")

    if reason := _lacking(framework, files):
        raise refusal(reason)
    if paths := _with_tests(framework, own):
        to_list = _rewritten(framework, files, framework.adapter.listed_as)
        listing = await session.compile(framework.program(to_list, framework.adapter.list, tests=paths))
        pieces = list(pieces_of(MARK, (listing.output or "").encode()))
        if not listing.ok:
            raise refusal(b"".join(piece.stdout for piece in pieces).decode().strip()[-REASON_LENGTH:])
    tests = [piece.record for piece in pieces if isinstance(piece.record, Test)]
    for (unit, key), times in Counter((test.unit, test.key) for test in tests).items():
        if times > 1:
            raise InputError(f"`{field}`: {unit} has two tests named {key}")
    needs = {piece.record.path for piece in pieces if isinstance(piece.record, Needs)}
    standard = {piece.record.module for piece in pieces if isinstance(piece.record, Standard)}
    tests = [test for test in tests if test.cases is None or any(test.cases)]
    return Suite(not public, files, apart, tests, needs, standard)


def _check_reach(framework: Framework, suites: list[Suite], tells: bool) -> None:
    """Tests of an exercise that has a standard module's name would pass with any submission."""
    standard = {module for suite in suites for module in suite.standard}
    if not standard or any(suite.needs for suite in suites):
        return
    sources = Reader(framework.language).sources(suites[-1].files).values()
    if not any(re.search(framework.adapter.loads.encode(), source) for source in sources):
        names = f": {listed(standard)}" if tells or not suites[-1].standard - suites[0].standard else ""
        raise InputError(
            f"The tests import nothing from a submission, only standard modules{names}. "
            "Give the student's module a name that the standard library does not have"
        )


async def suites_of(session: Session, framework: Framework, problem: UnitTestsProblem, preview: bool) -> list[Suite]:
    """The public one, and any hidden one. Raises InputError for tests that could grade no submission."""
    session.catalogue.check_installed(framework.language, here=True)
    shown, hidden = (_files(framework, getattr(problem, field), field) for field in ("tests", "hidden_tests"))
    files_of(dict.fromkeys(shown | hidden, ""), "hidden_tests", ())
    suites = [await _listed(session, framework, shown, None, tells=True)]
    if hidden:
        suites.append(await _listed(session, framework, hidden, suites[0], tells=preview))
    if not suites[-1].tests:
        raise InputError(f"`{'hidden_tests' if hidden else 'tests'}` has no test that {problem.framework} would run")
    _check_reach(framework, suites, preview)
    return suites
