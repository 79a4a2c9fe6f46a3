"""Each student's program as a submission to the stored problem, and the mark that comes of it."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec

from contracts.errors import InputError, SetupError
from contracts.grading import CaseReply
from contracts.jobs import Verdict
from contracts.problems_wire import NewSubmission, ProblemReply, ProblemSubmission
from proxy.clients.marking.students import Student
from proxy.clients.problems.client import Client, RefusedError
from proxy.clients.sources.languages import Languages
from proxy.clients.sources.programs import Program, program_of
from proxy.concurrency.together import together
from proxy.problems.sheet import csv_of
from proxy.programs.entries import listed
from proxy.settings.kinds import CORES

COLUMNS = ("user", "verdict", "score", "points", "max_points", "message", "language", "id", "late", "source")
TAKE_ONE_SOURCE = ("function", "resolver", "assertions")
OWN_TEST = re.compile(r"(?i:tests?|tests?_.*|.*[_.](?:tests?|spec))|Test[A-Z].*|.*[a-z]Test(?:s|er)?")
INCLUDED = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"(?:[^"\n]*/)?([^"\n/]+)"', re.MULTILINE)
NOT_FAILURES = (Verdict.ACCEPTED, Verdict.SKIPPED)
AT_ONCE = 2 * CORES
"""As many as the scheduler begins, so that no core waits while a student's files are read."""


class Mark(NamedTuple):
    student: Student
    message: str
    verdict: Verdict | None = None
    """None if nothing was graded."""
    score: float | None = None
    points: float | None = None
    max_points: float | None = None
    language: str = ""
    files: Sequence[str] = ()
    cases: Sequence[tuple[str, Verdict]] = ()
    """By names that differ."""
    failure: CaseReply | None = None
    """The first."""
    compile_output: str | None = None


def _submission(program: Program, language: str, kind: str, user: int) -> NewSubmission:
    if kind not in TAKE_ONE_SOURCE:
        return NewSubmission(language=language, files=program.files, user=user)
    paths = [path for path in program.sources if not OWN_TEST.fullmatch(PurePosixPath(path).stem)] or program.sources
    included = set(INCLUDED.findall(program.files[paths[0]]))
    paths = sorted({*paths, *(path for path in program.files if PurePosixPath(path).name in included)})
    if len(paths) > 1:
        raise InputError(f"This problem takes one source file, and there are {listed(paths)}")
    return NewSubmission(language=language, source=program.files[paths[0]], user=user)


async def _report(client: Client, program: Program, kind: str, user: int) -> ProblemSubmission:
    refusals = []
    for language in program.languages:
        try:
            return await client.submit(_submission(program, language, kind, user))
        except RefusedError as refusal:
            refusals.append(str(refusal).replace("Name one of them in `entry`", "Rename one of them to main"))
    raise InputError(refusals[0])


def _mark(student: Student, program: Program, report: ProblemSubmission) -> Mark:
    cases, seen = [], Counter[str]()
    for number, case in enumerate(report.cases, 1):
        seen[name := case.name or str(number)] += 1
        cases.append((name if seen[name] == 1 else f"{name} ({seen[name]})", case.verdict))
    failures = (
        msgspec.structs.replace(case, name=name)
        for (name, _), case in zip(cases, report.cases, strict=True)
        if case.verdict not in NOT_FAILURES
    )
    notes = [] if report.verdict is Verdict.ACCEPTED else program.notes[:3]
    return Mark(
        student,
        " ".join(". ".join(part.strip().rstrip(".") for part in (report.message, *notes) if part).split()),
        report.verdict,
        report.score,
        report.points,
        report.max_points,
        report.language,
        list(program.files),
        cases,
        next(failures, None),
        report.compile_output,
    )


async def mark_all(
    client: Client,
    problem: ProblemReply,
    students: Sequence[Student],
    languages: Languages,
    taken: Sequence[str],
    marks: dict[str, Mark],
) -> None:
    """Adds to `marks` as they come, so that an interruption loses none."""
    waiting, known_by = enumerate(students), msgspec.json.encode(problem).decode().replace("\\n", "\n")

    async def mark_in_turn() -> None:
        for number, student in waiting:
            client.now(f"{len(marks)} of {len(students)} students")
            try:
                program = await asyncio.to_thread(program_of, student.files, student.pages, languages, taken, known_by)
                marks[student.name] = _mark(student, program, await _report(client, program, problem.kind, number))
            except InputError as error:
                marks[student.name] = Mark(student, str(error))
            except SetupError as error:
                marks[student.name] = Mark(student, str(error), Verdict.JUDGE_ERROR)

    await together(mark_in_turn() for _ in range(AT_ONCE))


def sheet_of(marks: Sequence[Mark]) -> bytes:
    def row(mark: Mark) -> tuple[object, ...]:
        who, figures = mark.student, (mark.score, mark.points, mark.max_points)
        return who.name, mark.verdict, *figures, mark.message, mark.language, who.id, "late" * who.is_late, who.place

    return csv_of(COLUMNS, map(row, marks))
