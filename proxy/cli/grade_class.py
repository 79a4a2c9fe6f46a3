"""The work of `judgeport grade`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from contracts.errors import InputError
from contracts.jobs import Verdict
from proxy.cli import connections, options, terminal
from proxy.cli.problem_files import working_on
from proxy.clients import text
from proxy.clients.marking import page, report
from proxy.clients.marking.marks import Mark, mark_all, sheet_of
from proxy.clients.marking.students import OF_ONE_PROGRAM, students_in
from proxy.clients.problems.client import Client
from proxy.clients.problems.report import print_warnings
from proxy.clients.sources.languages import Languages

STDOUT = Path("-")
ONE_STUDENT = "If it is part of one student's folder or zip, name the folder that holds that."
STOPPED = "The command was stopped before this was graded"


def _check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Before the grading, and leaving what is there as it is."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("--csv and --html name the same file")
    for path in set(outputs) - {STDOUT}:
        try:
            if not path.exists():
                path.touch()
                path.resolve().unlink()
            elif any(map(path.samefile, inputs)):
                raise InputError(f"{path} is the problem or a SOURCE, and would be overwritten")
            elif path.is_file():
                path.open("ab").close()
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}") from None


def _publish(title: str, marks: Sequence[Mark], csv: Path | None, html: Path | None) -> None:
    """The files come first, as stdout may be a pipe that has closed. One that fails costs no other its marks."""
    faults = []
    for path, content_of in ((csv, sheet_of), (html, partial(page.page_of, title))):
        try:
            if path:
                (sys.stdout.buffer.write if path == STDOUT else path.write_bytes)(content_of(marks))
        except OSError as error:
            faults.append(f"Cannot write {path}: {error.strerror}")
    if STDOUT not in (csv, html):
        report.print_marks(marks)
    text.say(report.summary_of(marks), good=all(mark.score is not None for mark in marks))
    if faults:
        raise InputError("\n".join(faults))


def grade_class(
    path: Path,
    sources: Sequence[Path],
    csv: Path | None,
    html: Path | None,
    language: str | None,
    env_file: Path | None,
    config: Path | None,
) -> bool:
    """Whether anybody got a mark, and nobody a judge error."""
    settings, outputs = options.load_settings(env_file, config), [each for each in (csv, html) if each]
    _check_outputs(outputs, [path, *sources])
    languages = Languages(settings.server.languages_dir)
    only = None if language is None else languages.names.asked_for(language, "--language").key
    marks: dict[str, Mark] = {}
    title = path.resolve().name

    async def graded() -> None:
        nonlocal title
        async with connections.to_private_service(settings, show) as (http, base):
            client = Client(http, base, "problem", show)
            stored, problem = await client.put(upload), await client.get()
            stack.callback(print_warnings, stored)
            title, taken = problem.title or title, problem.languages or []
            if only and taken and only not in taken:
                raise InputError(f"--language is {only}, and the problem takes only {', '.join(taken)}")
            await mark_all(client, problem, students, languages, [only] if only else taken, marks)

    students = []
    try:
        with ExitStack() as stack, working_on(path, "Grading", compress=False) as (upload, show):
            left_out = frozenset(each.resolve() for each in (path, *outputs))
            students = students_in(sources, left_out, languages.is_source, stack)
            if part := next((each for each in students if each.name.lower() in OF_ONE_PROGRAM), None):
                stack.callback(text.warn, f"Warning: {part.place} counts as a student. {ONE_STUDENT}")
            terminal.run(graded())
    finally:
        if marks:
            _publish(title, [marks.get(each.name) or Mark(each, STOPPED) for each in students], csv, html)
    has_marks = any(mark.score is not None for mark in marks.values())
    return has_marks and all(mark.verdict is not Verdict.JUDGE_ERROR for mark in marks.values())
