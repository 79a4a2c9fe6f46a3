"""Problems on stdin and stdout, judged by a comparison, or by the author's checker or interactor."""

from typing import Any

import msgspec

from contracts.errors import InputError
from contracts.grading import CaseReply
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.plan import MIB, File, Stored
from contracts.problems import Beside, Case, Content, Marking, Sources, Stdio
from proxy.concurrency.threads import compute
from proxy.grading import explaining, reports
from proxy.grading.cases import grade_cases
from proxy.grading.reports import Given, Marked
from proxy.grading.scoring import Scoring
from proxy.grading.session import Session
from proxy.grading.stdio import texts
from proxy.grading.stdio.passes import Passes
from proxy.programs.program import Program, clean, in_a_contest, words_of
from proxy.programs.sources import program_of_sources

NUMBER_BYTES = 24
"""Where a number may be off a little, it may be printed with this many more digits."""
WAITED = "The program ran out of time while it waited. Flush the output after each message, before reading the reply."


def _room_bytes(session: Session, problem: Stdio[Any], index: int) -> int:
    """For a right answer that is spaced or rounded in another way. A checker's workspace has to hold all three."""
    case = problem.cases[index]
    answer = case.expected.encode() if isinstance(case.expected, str) else case.expected or b""
    size, field = texts.size_of(answer), f"cases[{index}]"
    beside_bytes = texts.size_of(case.stdin) + size if problem.judge else 0
    session.check_room(beside_bytes + size, field, in_memory=False)
    if most := session.limits.given.get("output_bytes"):
        if (size if isinstance(answer, Stored) else len(clean(answer).rstrip())) > most and not problem.judge:
            raise InputError(f"`{field}.expected` is longer than `limits.output_bytes`, so no program can pass")
        return most
    how, words = case.compare or problem.compare, 0
    if problem.judge or (how and how.tolerances):
        words = 1 + (size // 2 if isinstance(answer, Stored) else answer.count(b" ") + answer.count(b"\n"))
    return min(2 * size + NUMBER_BYTES * words, session.most_room_bytes - beside_bytes)


async def rooms_of(session: Session, problem: Stdio[Any]) -> list[int]:
    """Raises InputError for a case that no program could pass."""
    sides = (side for case in problem.cases for side in (case.stdin, case.expected) if isinstance(side, str | bytes))
    indexes = range(len(problem.cases))
    return await compute(lambda: [_room_bytes(session, problem, at) for at in indexes], slow=sum(map(len, sides)) > MIB)


def scoring_of(problem: Stdio[Any], skips: bool = True) -> Scoring:
    points = {index: case.points for index, case in enumerate(problem.cases) if case.points is not None}
    return Scoring(problem.groups, [case.group for case in problem.cases], problem.stop_on_failure, skips, points)


def program_for(problem: Stdio[Any], sources: Sources, language: Language) -> tuple[Program, dict[str, Content]]:
    """With those of the author's files that are in the store, and so are given only to its runs."""
    size = len(sources.source or b"") + sum(map(len, sources.files.values()))
    if problem.source_bytes and size > problem.source_bytes:
        raise InputError(f"The submission is {size} bytes, and this problem allows {problem.source_bytes}")
    beside = problem.beside.get(language.key) or problem.beside.get("") or Beside()
    files = [File(path, content) for path, content in beside.files.items() if isinstance(content, bytes)]
    code = program_of_sources(in_a_contest(language), sources, files, beside.entry, words_of(language.contest_options))
    return code, {path: content for path, content in beside.files.items() if isinstance(content, Stored)}


async def given_of(session: Session, case: Case[Any], most_bytes: int) -> Given:
    return Given(case.public, await texts.shown(session, case, most_bytes) | reports.labels_of(case.name, case.group))


async def grade(
    session: Session, problem: Stdio[Any], sources: Sources, language: Language, skips: bool = True
) -> Marked:
    scoring, share_bytes = scoring_of(problem, skips), session.share_bytes(len(problem.cases))
    code, data = program_for(problem, sources, language)
    source = explaining.source_of(code, (sources.source or b"").decode(errors="replace"))
    passes = Passes(session, problem, code, share_bytes)
    task, rooms = session.task(code), await rooms_of(session, problem)
    given = [await given_of(session, case, share_bytes) for case in problem.cases]
    to_author: dict[int, str] = {}

    async def judge_case(index: int) -> CaseReply:
        case = problem.cases[index]
        limits = msgspec.structs.replace(task.limits, output_bytes=max(task.limits.output_bytes, rooms[index]))
        own = msgspec.structs.replace(session.task(code, case.args) if case.args else task, limits=limits)
        marking = case.marking or Marking(scoring.worth(index))
        run, ruled, _ = await passes.run(case, texts.with_files(own, data | case.files), marking)
        if ruled.to_author is not None:
            to_author[index] = ruled.to_author
        reply = await explaining.case_of(session, source, run, ruled.verdict, share_bytes, ruled.shown)
        if problem.interactor and ruled.verdict is Verdict.TIME_LIMIT and run.stats.cpu_us < limits.cpu_ms * 100:
            return msgspec.structs.replace(reply, message=WAITED)
        return reply

    return Marked(await grade_cases(session, code, source, scoring, given, judge_case), scoring, given, (), to_author)
