"""One case of a stdio problem: a run of the submission and a ruling on it, once or for each pass."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from contracts.grading import TextComparison, Turn
from contracts.jobs import Verdict
from contracts.plan import Outcome, Task, TaskResult
from contracts.problems import Case, Content, Marking, Stdio
from proxy.answers import differences
from proxy.grading import reports
from proxy.grading.session import Session
from proxy.grading.stdio import texts, transcripts
from proxy.grading.stdio.checker import Checker, Ruled
from proxy.grading.stdio.conventions import NEXT_INPUT, OUTPUT, Texts, feedback_in
from proxy.grading.stdio.interactor import Interactor
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of

WROTE_TOO_MUCH = "The interactor's file for the checker is larger than REQUEST_OUTPUT_LIMIT_BYTES"


class Pass(NamedTuple):
    run: TaskResult
    ruled: Ruled
    turns: Sequence[Turn] = ()


class Passes:
    """For one submission."""

    def __init__(self, session: Session, problem: Stdio[Any], code: Program, share_bytes: int) -> None:
        self._session, self._problem, self._code = session, problem, code
        self._checker = Checker(session, problem.checker) if problem.checker else None
        self._interactor = Interactor(session, problem.interactor, code.language.image) if problem.interactor else None
        self._transcript_bytes = min(share_bytes, transcripts.MOST_BYTES)
        self._most_passes = problem.judge.passes if problem.judge else 1

    async def run(self, case: Case[Any], task: Task, marking: Marking) -> Pass:
        """The last pass, with the greatest figures of any."""
        stdin, answer = await texts.contents_of(case)
        given, cpu_us, memory_bytes = Texts(stdin, b"", answer), 0, 0
        turns: list[Turn] = []
        one = self._talk if self._interactor else self._alone
        for _ in range(most := self._most_passes):
            run, ruled, said = await one(case, task, given, marking)
            turns += said
            cpu_us, memory_bytes = max(cpu_us, run.stats.cpu_us), max(memory_bytes, run.stats.memory_peak_bytes)
            if NEXT_INPUT not in ruled.files:
                break
            given = Texts(ruled.files[NEXT_INPUT], b"", answer, feedback_in(ruled.files))
        else:
            message = f"The problem asked for another pass, and its `passes` is {most}"
            ruled = Ruled(Verdict.JUDGE_ERROR, {"message": message}, None)
        if case.public and (self._interactor or most > 1):
            shown = transcripts.start_of(turns, self._transcript_bytes)
            details = {"transcript": shown} | ({} if shown == turns else {"truncated": True})
            ruled = ruled._replace(shown=ruled.shown | details)
            if self._interactor:
                run = replace(run, stdout="".join(turn.text for turn in shown if turn.sender == "submission").encode())
        return Pass(replace(run, stats=replace(run.stats, cpu_us=cpu_us, memory_peak_bytes=memory_bytes)), ruled)

    async def _alone(self, case: Case[Any], task: Task, given: Texts, marking: Marking) -> Pass:
        run = await self._session.run(self._code, texts.with_input(task, given.input))
        ruled = await self._ruling_on(run, case, given, marking)
        if not case.public or self._most_passes == 1:
            return Pass(run, ruled)
        stdin = await self._session.read(given.input, self._transcript_bytes)
        return Pass(run, ruled, transcripts.of_one_pass(stdin, run.stdout[: self._transcript_bytes]))

    async def _ruling_on(self, run: TaskResult, case: Case[Any], given: Texts, marking: Marking) -> Ruled:
        if failure := failure_of(self._code.language, run):
            return Ruled(failure, {}, None)
        if self._checker:
            return await self._checker.check(given._replace(output=run.stdout), case.checker_args, marking)
        how = case.compare or self._problem.compare or TextComparison()
        if (wrong := await self._difference(run.stdout, given.answer, how)) is None:
            return Ruled(Verdict.ACCEPTED, {}, None)
        return Ruled(Verdict.WRONG_ANSWER, {"message": wrong}, None)

    async def _difference(self, output: bytes, answer: Content, how: TextComparison) -> str | None:
        if await texts.is_exactly(output, answer):
            return None
        session, wanted = self._session, await self._session.read(answer)
        return await session.compute(differences.of_output, output, wanted, how, size_bytes=len(output) + len(wanted))

    async def _talk(self, case: Case[Any], task: Task, given: Texts, marking: Marking) -> Pass:
        interactor = self._interactor
        assert interactor
        if fault := await interactor.fault_in_compiling():
            return Pass(TaskResult(outcome=Outcome.NOT_STARTED), fault)
        recorded_bytes = self._transcript_bytes if case.public else 0
        run, own = await interactor.talk(self._code, task, given, case.checker_args, recorded_bytes)
        ruled = interactor.decide(self._code, run, own, marking)
        if self._checker and ruled.verdict is Verdict.ACCEPTED:
            if reports.too_large(own, OUTPUT):
                ruled = Ruled(Verdict.JUDGE_ERROR, {"message": WROTE_TOO_MUCH}, None)
            else:
                written = given._replace(output=own.files.get(OUTPUT, b""))
                ruled = await self._checker.check(written, case.checker_args, marking)
        return Pass(run, ruled, transcripts.of_pieces(run.pieces, own.pieces))
