"""Problems on stdin and stdout, judged by a comparison or by the author's checker."""

from typing import Any

import msgspec

from contracts.errors import InputError
from contracts.grading import CaseReply, GradeReply, StdioCase, StdioRequest, TextComparison
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.plan import MIB
from proxy.answers import differences
from proxy.concurrency.threads import compute
from proxy.grading import explaining, reports
from proxy.grading.session import Session
from proxy.grading.stdio import checker
from proxy.grading.stdio.conventions import CONVENTIONS, Texts
from proxy.programs.program import clean, program_of, words_of
from proxy.programs.verdicts import failure_of

NUMBER_BYTES = 24
"""Where a number may be off a little, it may be printed with this many more digits."""


def _stdin(case: StdioCase) -> bytes:
    """With its last line ended, as readers of lines in several languages need."""
    text = clean(case.stdin.encode())
    return text + b"\n" if text and not text.endswith(b"\n") else text


def _validate(request: StdioRequest) -> None:
    if request.compare and request.checker:
        raise InputError("Give `compare` or `checker`, not both")
    if request.compare and request.compare.tolerance is not None and request.compare.mode != "tokens":
        raise InputError('`compare.tolerance` needs "mode": "tokens"')
    for index, case in enumerate(request.cases):
        if case.expected is None and not request.checker:
            raise InputError(f"`cases[{index}].expected` is missing, and there is no `checker`")


def _room_bytes(session: Session, request: StdioRequest, index: int) -> int:
    """For a right answer that is spaced or rounded in another way. A checker's workspace has to hold all three."""
    case = request.cases[index]
    answer = (case.expected or "").encode()
    beside_bytes = len(case.stdin.encode()) + len(answer) if request.checker else 0
    session.check_room(beside_bytes + len(answer), f"cases[{index}]", in_memory=False)
    if most := session.limits.given.get("output_bytes"):
        if len(clean(answer).rstrip()) > most and not request.checker:
            raise InputError(f"`cases[{index}].expected` is longer than `limits.output_bytes`, so no program can pass")
        return most
    loosely = request.checker or (request.compare and request.compare.tolerance)
    numbers = answer.count(b" ") + answer.count(b"\n") + 1 if loosely else 0
    return min(2 * len(answer) + NUMBER_BYTES * numbers, session.most_room_bytes - beside_bytes)


async def grade(session: Session, request: StdioRequest, language: Language, checks_in: Language | None) -> GradeReply:
    _validate(request)
    scoring = reports.scoring_of(request)
    code = program_of(language, request.source.encode(), options=words_of(language.contest_options))
    source = explaining.source_of(code, request.source)
    checking = checker.checker_program(request.checker, checks_in) if request.checker and checks_in else None
    task, how = session.task(code), request.compare or TextComparison()
    share_bytes = session.share_bytes(len(request.cases))
    slow = sum(len(case.stdin) + len(case.expected or "") for case in request.cases) > MIB
    rooms = await compute(lambda: [_room_bytes(session, request, at) for at in range(len(request.cases))], slow=slow)

    async def judge_case(index: int) -> CaseReply:
        case = request.cases[index]
        stdin, answer = await compute(lambda: (_stdin(case), (case.expected or "").encode()), slow=slow)
        limits = msgspec.structs.replace(task.limits, output_bytes=max(task.limits.output_bytes, rooms[index]))
        run = await session.run(code, msgspec.structs.replace(task, stdin=stdin, limits=limits))
        details: dict[str, Any] = {}
        if failure := failure_of(language, run):
            verdict = failure
        elif checking and request.checker:
            convention, texts = CONVENTIONS[request.checker.convention], Texts(stdin, run.stdout, clean(answer))
            worth = scoring.worth(index)
            verdict, details = await checker.check(session, checking, convention, texts, worth, request.preview)
        else:
            size_bytes = 0 if run.stdout == answer else len(run.stdout) + len(answer)
            wrong = await session.compute(differences.of_output, run.stdout, answer, how, size_bytes=size_bytes)
            verdict, details = (Verdict.ACCEPTED, {}) if wrong is None else (Verdict.WRONG_ANSWER, {"message": wrong})
        return await explaining.case_of(session, source, run, verdict, share_bytes, details)

    graded = await session.grade(code, scoring, judge_case)
    graded = await explaining.with_compile_explained(session, source, graded)
    given = [
        (case.public, {"stdin": case.stdin, "expected": case.expected} | reports.labels_of(case))
        for case in request.cases
    ]
    return reports.reply_of(graded, scoring, given, request.preview)
