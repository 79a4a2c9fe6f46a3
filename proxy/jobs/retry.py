"""Running a program's plan until its results say something about the program."""

import time
from collections.abc import Callable

import structlog

from contracts.errors import SandboxUnavailableError
from contracts.plan import Plan, TaskResult
from proxy.engine.cache import Hold
from proxy.engine.engine import Engine, Results
from proxy.programs.program import fault_in

log = structlog.get_logger()

TRIES = 3
OUTAGE_SECONDS = 30
"""How long a plan waits for the sandbox to come back: enough for the engine to restart."""


class Programs:
    def __init__(self, engine: Engine, count: Callable[[Results], None] = lambda results: None) -> None:
        self._engine = engine
        self._count = count

    async def run(self, plan: Plan, hold: Hold | None) -> list[TaskResult]:
        """A result for each step. Raises SandboxUnavailableError if every try meets a fault of ours."""
        patience = None
        for _ in range(TRIES):
            try:
                results = await self._engine.run(plan, hold)
            except SandboxUnavailableError as error:
                fault: str | None = str(error)
                await self._engine.recover(patience := patience or time.monotonic() + OUTAGE_SECONDS)
            else:
                self._count(results)
                if not (fault := fault_in(plan, results)):
                    return [result for (result,) in results]
            log.warning("program_retried", cause=fault)
        raise SandboxUnavailableError(fault)
