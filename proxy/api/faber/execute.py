"""POST /execute."""

from functools import partial

import msgspec
from aiohttp import web
from msgspec import UNSET

from contracts.faber import ExecuteReply, ExecuteRequest, StepRequest, TaskReply, TaskStats
from contracts.jobs import Lane, Verdict
from contracts.plan import TaskResult
from proxy.api import bodies
from proxy.api.context import CALLER, SERVICE
from proxy.api.encoding import encoded
from proxy.api.faber import BASE, files, requests
from proxy.api.jobs import executing
from proxy.api.replies import json_reply
from proxy.concurrency.threads import compute
from proxy.jobs.execution import FOR_OUTCOMES
from proxy.programs.verdicts import failure_of

routes = web.RouteTableDef()
DECODER: msgspec.json.Decoder[ExecuteRequest | list[StepRequest]] = msgspec.json.Decoder(
    ExecuteRequest | list[StepRequest]
)


def _reply_of(result: TaskResult) -> TaskReply:
    stats = TaskStats(
        outcome=result.outcome,
        memory_peak_bytes=result.stats.memory_peak_bytes,
        cpu_usage_usec=result.stats.cpu_us,
        cpu_nr_throttled=result.stats.throttled_periods,
        cpu_throttled_usec=result.stats.throttled_us,
        pids_peak=result.stats.pids_peak,
        execution_time_ms=round(result.stats.wall_us / 1000),
        stdout_truncated=result.stdout_truncated,
        stderr_truncated=result.stderr_truncated,
        termination_signal=result.signal,
        oom_kill_count=result.stats.oom_kills,
        pids_limit_hit_count=result.stats.pids_limit_hits,
        cleanup_succeeded=result.stats.cleaned_up,
    )
    if result.error:
        return TaskReply(error=result.error, stats=stats)
    return TaskReply(
        stdout=result.stdout.decode(errors="replace"),
        stderr=result.stderr.decode(errors="replace"),
        exit_code=result.exit_code,
        cached=result.cached or UNSET,
        outputs=result.files if result.files or result.file_errors else UNSET,
        output_errors=result.file_errors or UNSET,
        stats=stats,
    )


@routes.post(f"{BASE}/execute")
async def execute(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    settings = service.settings.faber
    allowance = bodies.Allowance(settings.execute_body_limit_bytes, "EXECUTE_BODY_LIMIT_BYTES")
    sent, slow = await bodies.read(request, allowance), bodies.is_large(request)
    body = await compute(partial(bodies.decode, sent, DECODER), slow=slow)
    del sent
    asked = ExecuteRequest(body) if isinstance(body, list) else body
    steps = requests.steps_of(asked, settings)
    ids = requests.file_ids(steps)
    plan_with = partial(requests.execute_plan, asked, service.settings, caller=request[CALLER].key)
    # A faulty request is refused as such even when no slot is free. Uploads are read only once it is taken on.
    plan = await compute(partial(plan_with, dict.fromkeys(ids, b"")), slow=slow)

    async with executing(request, "execute", asked.user, lane=Lane.PROMPT) as execution:
        await execution.begin(plan.width)
        if ids:
            uploads = {key: content for key, (_, content) in (await files.fetch(request, ids)).items()}
            plan = await compute(partial(plan_with, uploads), slow=slow)
        await execution.take_slots(plan.width)
        with service.metrics.execute_seconds.time():
            results = await execution.run(plan, FOR_OUTCOMES)
        failures = (failure_of(None, result) for step in results for result in step if not result.succeeded)
        execution.verdict = next(failures, Verdict.ACCEPTED) or Verdict.JUDGE_ERROR

    replies = [
        list(map(_reply_of, step)) if isinstance(sent, list) else _reply_of(step[0])
        for sent, step in zip(asked.steps or (), results, strict=True)
    ]
    size_bytes = sum(result.size_bytes for step in results for result in step)
    return json_reply(await encoded(replies if isinstance(body, list) else ExecuteReply(replies), size_bytes))
