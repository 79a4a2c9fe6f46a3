"""What a program's results mean, in every dialect."""

import math
import re
from collections.abc import Sequence

from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.plan import Outcome, Plan, TaskResult
from contracts.signals import SIGXFSZ


def failure_of(language: Language | None, result: TaskResult, most_cpu_us: float = math.inf) -> Verdict | None:
    """None if the program ran to a clean end, so that it is its answer that decides. `most_cpu_us` is for a
    program that was left to run past its limit."""
    if result.outcome is Outcome.TIMED_OUT or result.stats.cpu_us > most_cpu_us:
        return Verdict.TIME_LIMIT
    if result.outcome is Outcome.OUTPUT_LIMIT or result.signal == SIGXFSZ:
        return Verdict.OUTPUT_LIMIT
    if _out_of_memory(language, result):
        return Verdict.MEMORY_LIMIT
    if result.outcome is Outcome.POLICY_VIOLATION:
        return Verdict.RESTRICTED_FUNCTION
    return Verdict.RUNTIME_ERROR if result.exit_code else None


def _out_of_memory(language: Language | None, result: TaskResult) -> bool:
    """A runtime that sizes its heap from the limit gives up by itself, just before the kernel would act."""
    if result.outcome is Outcome.OUT_OF_MEMORY:
        return True
    if not (language and language.out_of_memory and result.exit_code):
        return False
    return any(
        re.search(language.out_of_memory.encode(), text, re.MULTILINE) for text in (result.stderr, result.stdout)
    )


def fault_in(plan: Plan, results: Sequence[Sequence[TaskResult]]) -> str | None:
    """Why the results of a program's plan say nothing about the program, if they do not."""
    for (task,), (result,) in zip(plan.steps, results, strict=bool(results)):
        if result.exec_failed and not task.argv[0].startswith("./"):
            return f"The language's command did not start: {result.stderr.decode(errors='replace').strip()}"
        if result.outcome is Outcome.ANCESTOR_OUT_OF_MEMORY:
            return "The machine ran out of memory"
        if result.past_deadline:
            return "The machine was too busy to finish the run"
        if not result.succeeded:
            return result.error
    return None
