"""`judgeport` with a sandbox that costs nothing, to measure the server alone. Every program prints 42."""

import asyncio

from contracts.plan import Outcome, Plan, TaskResult
from proxy.cli import main
from proxy.engine.engine import Engine
from proxy.service import service

ANSWER = TaskResult(outcome=Outcome.EXITED, stdout=b"42\n")


async def run(self: Engine, plan: Plan, hold: object = None, console: object = None) -> list[list[TaskResult]]:
    await asyncio.sleep(0)
    return [[ANSWER] * len(step) for step in plan.steps]


async def no_findings(engine: Engine) -> list[object]:
    return []


Engine.run, service.probe_limits = run, no_findings
main()
