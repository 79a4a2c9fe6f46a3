"""Judge0's routes about the server itself. All report live values."""

import asyncio
import time
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import metadata

from aiohttp import web

from contracts.judge0 import LIMITS, Status
from contracts.judge0_wire import (
    About,
    Counted,
    DatabaseSize,
    LanguageCount,
    Statistics,
    StatusCount,
    SubmissionCounts,
    Workers,
)
from contracts.plan import KIB
from proxy.api import judge0
from proxy.api.context import SERVICE
from proxy.api.judge0 import machine, path
from proxy.api.judge0.validation import PER_PROCESS
from proxy.api.replies import json_reply
from proxy.judge0.fields import status_of, timestamp
from proxy.store.submissions import DAY_SECONDS

routes = web.RouteTableDef()

PRODUCT = f"judgeport {metadata('judgeport')['Version']}"
REPORTED_SETTINGS = (
    *"""maintenance_mode enable_wait_result enable_compiler_options enable_command_line_arguments
    enable_submission_delete enable_callbacks callbacks_max_tries callbacks_timeout enable_additional_files
    max_queue_size redirect_stderr_to_stdout max_extract_size enable_batched_submissions max_submission_batch_size
    enable_network""".split(),
    *(f"max_{name}" for name in LIMITS),
    *(prefix + name for name in PER_PROCESS for prefix in ("", "allow_")),
)


def _version(request: web.Request) -> str:
    """The official SDK looks this up in a table of Judge0's versions."""
    return "1.13.1-extra" if judge0.is_extra(request) else "1.13.1"


@routes.get(path("version"))
async def version(request: web.Request) -> web.Response:
    return web.Response(text=_version(request))


@routes.get(path("about"))
async def about(request: web.Request) -> web.Response:
    return json_reply(
        About(
            version=_version(request),
            homepage=f"{PRODUCT}, which serves Judge0's API and is not Judge0",
            source_code=PRODUCT,
            maintainer="The judgeport maintainers",
        )
    )


@routes.get(path("isolate"))
async def isolate(request: web.Request) -> web.Response:
    text = f"{PRODUCT} does not use isolate. Tasks run in Docker, with namespaces, cgroups and seccomp of their own.\n"
    return web.Response(text=text)


@routes.get(path("license"))
async def licence(request: web.Request) -> web.Response:
    declared = metadata("judgeport").json.get("license_expression")
    terms = f"Its licence is {declared}." if declared else "Its package declares no licence."
    return web.Response(text=f"{PRODUCT} has none of Judge0's code, so Judge0's licence does not apply. {terms}\n")


@routes.get(path("statuses"))
async def statuses(request: web.Request) -> web.Response:
    return json_reply([status_of(status) for status in Status])


@routes.post(path("authenticate"))
async def authenticate(request: web.Request) -> web.Response:
    return web.Response()


@routes.post(path("authorize"))
async def authorize(request: web.Request) -> web.Response:
    judge0.authorize(request)
    return web.Response()


@routes.get(path("config_info"))
async def config_info(request: web.Request) -> web.Response:
    settings = judge0.settings_of(request)
    return json_reply(
        {name: getattr(settings, name) for name in REPORTED_SETTINGS}
        | {name: min(getattr(settings, name), getattr(settings, f"max_{name}")) for name in LIMITS}
        | {
            "allowed_languages_for_compile_options": settings.allowed_languages_for_compiler_options,
            "allow_enable_network": settings.network_allowed,
            "submission_cache_duration": 0.0,
            "use_docs_as_homepage": False,
        }
    )


@routes.get(path("system_info"))
async def system_info(request: web.Request) -> web.Response:
    return json_reply(await asyncio.to_thread(machine.describe))


@routes.get(path("workers"))
async def workers(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    force = await service.queue.workforce()
    counts = Workers(
        queue=_version(request),
        size=service.scheduler.stored.waiting.total(),
        available=force.available,
        idle=force.available - force.working,
        working=force.working,
        paused=0,
        failed=force.failed,
    )
    return json_reply([counts])


@routes.get(path("statistics"))
async def statistics(request: web.Request) -> web.Response:
    service, now = request.app[SERVICE], time.time()
    days: Counter[int] = Counter()
    languages: Counter[Counted] = Counter()
    verdicts: Counter[Status] = Counter()
    for tally in await service.submissions.tallies():
        if tally.extra == judge0.is_extra(request):
            language = service.catalogue.by_id(tally.extra).get(tally.language_id)
            days[tally.day] += tally.submissions
            name = service.catalogue.name(language) if language else None
            languages[Counted(tally.language_id, name)] += tally.submissions
            verdicts[Status(tally.status_id)] += tally.submissions
    today, size = int(now // DAY_SECONDS), await service.submissions.database.size_bytes()
    last_30_days = {
        f"{datetime.fromtimestamp(day * DAY_SECONDS, UTC):%Y-%m-%d}": days[day]
        for day in range(today - 1, today - 31, -1)
    }
    return json_reply(
        Statistics(
            created_at=timestamp(now),
            cached_until=timestamp(now),
            submissions=SubmissionCounts(total=days.total(), today=days[today], last_30_days=last_30_days),
            languages=[LanguageCount(language, count) for language, count in languages.most_common()],
            statuses=[
                StatusCount(Counted(status, status.description), count) for status, count in verdicts.most_common()
            ],
            database=DatabaseSize(size_pretty=f"{size // KIB} kB", size_in_bytes=size),
        )
    )
