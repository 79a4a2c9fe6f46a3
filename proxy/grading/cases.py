"""One compile and then each case in its turn, as stdio and function problems are graded."""

from collections.abc import Awaitable, Callable, Sequence

from contracts.errors import SandboxUnavailableError
from contracts.grading import CaseReply
from contracts.jobs import Verdict
from proxy.grading import explaining, reports
from proxy.grading.feedback import Source
from proxy.grading.reports import Given, Graded
from proxy.grading.scoring import Scoring
from proxy.grading.session import Session
from proxy.programs.program import Program


def _at_fault(error: SandboxUnavailableError) -> CaseReply:
    return CaseReply(verdict=Verdict.JUDGE_ERROR, message=str(error))


async def grade_cases(
    session: Session,
    code: Program,
    source: Source,
    scoring: Scoring,
    given: Sequence[Given],
    judge_case: Callable[[int], Awaitable[CaseReply]],
) -> Graded:
    """A fault of ours is the verdict of each case that it kept from running."""
    judged: dict[int, CaseReply] = {}
    failed: set[str | None] = set()
    output = None

    def so_far() -> Graded:
        return Graded(output, list(map(reports.seen, scoring.settled(judged), given)))

    async def judge(index: int) -> None:
        try:
            judged[index] = await judge_case(index)
        except SandboxUnavailableError as error:
            judged[index] = _at_fault(error)
        scoring.note(index, judged[index], failed)
        session.on_progress(so_far)

    try:
        async with session.turn():
            compiled = await session.compile(code)
            output, message = await explaining.of_compile(session, source, compiled)
            if not compiled.ok:
                return Graded(output, [CaseReply(verdict=Verdict.COMPILE_ERROR, message=message)] * scoring.count)
            session.on_progress(so_far)
            await session.for_each(scoring.to_run(failed), judge)
    except SandboxUnavailableError as error:
        judged = dict.fromkeys(range(scoring.count), _at_fault(error)) | judged
    return Graded(output, scoring.settled(judged))
