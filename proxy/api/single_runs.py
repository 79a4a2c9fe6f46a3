"""A request that compiles one program and runs it once, as Piston's and SandboxFusion's do."""

from typing import NamedTuple

from aiohttp import web

from contracts.jobs import Verdict
from contracts.plan import Limits, Plan, Task, TaskResult
from proxy.api import bodies
from proxy.api.context import CALLER, SERVICE
from proxy.api.jobs import executing
from proxy.programs import program
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of


class Run(NamedTuple):
    code: Program
    compile_limits: Limits
    task: Task

    def plan(self, request: web.Request, task: Task | None) -> Plan:
        return program.plan_of(self.code, self.compile_limits, task, request[CALLER].key)


class Stages(NamedTuple):
    compile: TaskResult | None
    """If the language has one."""
    run: TaskResult | None
    """Unless the compile failed."""

    @property
    def size_bytes(self) -> int:
        return sum(result.size_bytes for result in self if result)


async def body_of(request: web.Request) -> bytes:
    most_bytes = request.app[SERVICE].settings.faber.execute_body_limit_bytes
    return await bodies.read(request, bodies.Allowance(most_bytes, "EXECUTE_BODY_LIMIT_BYTES"))


async def stages_of(request: web.Request, kind: str, user: object, run: Run) -> Stages:
    language = run.code.language
    async with executing(request, kind, user, language.key) as execution:
        await execution.begin()
        *before, (result,) = await execution.run(run.plan(request, run.task))
        compiled = before[0][0] if before else None
        if compiled and not compiled.succeeded:
            execution.verdict = Verdict.COMPILE_ERROR
            return Stages(compiled, None)
        execution.verdict = failure_of(language, result) or Verdict.ACCEPTED
        return Stages(compiled, result)
