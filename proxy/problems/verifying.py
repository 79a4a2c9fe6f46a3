"""Running a problem's own solutions: to see that each gets what it is filed under, and to measure a time limit."""

import math
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.grading import GradeReply, ProblemLimits
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.problems import Solution, Timing
from contracts.problems_wire import SolutionReply
from proxy.grading.session import Bench
from proxy.jobs.execution import Execution
from proxy.problems.kinds import StdioKind
from proxy.problems.library import Revision

Executing = Callable[[str], AbstractAsyncContextManager[Execution]]
"""Opens a job in the language with this key."""
NOT_FAILURES = {Verdict.ACCEPTED, Verdict.SKIPPED}
MESSAGE_LENGTH = 1000


def _surprise(solution: Solution, report: GradeReply) -> str | None:
    for number, case in enumerate(report.cases, 1):
        if case.verdict not in NOT_FAILURES | solution.permitted:
            where = "It" if case.verdict is Verdict.COMPILE_ERROR else f"Case {case.name or number}"
            return f"{where} gets {case.verdict}{f': {case.message.strip()}' if case.message else ''}"[:MESSAGE_LENGTH]
    if _lacks_its_failure(solution, report):
        return f"No case gets {' or '.join(sorted(solution.required))}"
    skipped = [case.name or at for at, case in enumerate(report.cases, 1) if case.verdict is Verdict.SKIPPED]
    if skipped and solution.permitted <= NOT_FAILURES and not solution.points and (report.score or 0) < 1:
        return f"Case {skipped[0]} is skipped, so it gets {report.points:g} of {report.max_points:g} points"
    if solution.points and not solution.points[0] <= (report.points or 0) <= solution.points[1]:
        return f"It gets {report.points:g} of {report.max_points:g} points"
    return None


def _lacks_its_failure(solution: Solution, report: GradeReply) -> bool:
    return bool(solution.required) and solution.required.isdisjoint(case.verdict for case in report.cases)


class Jury:
    def __init__(self, bench: Bench, executing: Executing) -> None:
        self._bench = bench
        self._executing = executing

    async def _run(self, revision: Revision, solution: Solution, language: Language) -> SolutionReply:
        """As a student's is run, and again with nothing skipped if that may have hidden the failure."""
        async with self._executing(language.key) as execution:
            session = revision.session(self._bench, execution, language)
            report = whole = (await revision.kind.grade(session, solution.program, language, skips=True)).authors
            if _lacks_its_failure(solution, report) and any(case.verdict is Verdict.SKIPPED for case in report.cases):
                whole = (await revision.kind.grade(session, solution.program, language, skips=False)).authors
            execution.verdict = report.verdict
        surprise = _surprise(solution, whole)
        cases = [(case.cpu_ms or 0, case.name or str(number)) for number, case in enumerate(whole.cases, 1)]
        most_ms, slowest = max(cases, default=(0, None), key=lambda case: case[0])
        return SolutionReply(
            name=solution.name,
            filed_under=solution.filed_under,
            ok=not surprise,
            message=surprise,
            language=language.key,
            verdict=report.verdict,
            score=report.score,
            points=report.points,
            max_points=report.max_points,
            groups=report.groups,
            slowest_case=slowest if most_ms else None,
            max_cpu_ms=most_ms,
            cpu_limit_ms=session.limits.student.cpu_ms,
        )

    async def verified(self, revision: Revision, solution: Solution) -> SolutionReply:
        ok = None
        try:
            language, ok = self._bench.catalogue.first_here(solution.program.languages, solution.name), False
            return await self._run(revision, solution, language)
        except InputError as error:
            return SolutionReply(name=solution.name, filed_under=solution.filed_under, ok=ok, message=str(error))

    async def timed(self, revision: Revision, timing: Timing) -> tuple[Revision, list[str]]:
        """With its time limit, which is at most the operator's maximum, and warnings."""
        maxima = self._bench.settings.limits.problem_maxima
        most_ms, setting = min(maxima["cpu_ms"], maxima["wall_ms"])

        def limited(cpu_ms: int) -> Revision:
            limits = replace(revision.kind.limits or ProblemLimits(), cpu_ms=cpu_ms)
            return revision._replace(kind=StdioKind(replace(revision.kind.problem, limits=limits)))

        trial, times, warnings = limited(most_ms), [], []
        for solution in (each for each in revision.solutions if each.sets_time_limit and each.program.languages):
            run = await self.verified(trial, solution)
            if run.verdict is Verdict.JUDGE_ERROR:
                raise InputError(f"The time limit cannot be measured with {solution.name}. {run.message}")
            if run.ok and run.max_cpu_ms is not None:
                times.append((run.max_cpu_ms, solution.name))
            else:
                advice = f" To allow it longer, raise {setting}." if run.verdict is Verdict.TIME_LIMIT else ""
                warnings.append(
                    f"{solution.name} does not count toward the time limit. {(run.message or '').rstrip('.')}.{advice}"
                )
        if not times:
            return revision, [
                *warnings,
                "No time limit is stated and no solution sets one, so the server's default holds",
            ]
        slowest_ms, name = max(times)
        steps = max(math.ceil(slowest_ms * timing.multiplier / timing.resolution_ms), 1)
        cpu_ms = min(due_ms := steps * timing.resolution_ms, most_ms)
        warnings.append(f"The time limit of {cpu_ms} ms is measured: {name} takes {slowest_ms} ms")
        if due_ms > cpu_ms:
            warnings.append(f"The time limit would be {due_ms} ms. To allow that, raise {setting}.")
        return limited(cpu_ms), warnings
