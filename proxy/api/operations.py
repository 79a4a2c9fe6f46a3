"""Routes for whoever runs the server: health, the limits in force, and metrics."""

import asyncio
from importlib.metadata import version

import msgspec
import structlog
from aiohttp import web

from contracts.errors import SandboxUnavailableError
from contracts.operations import CacheUse, Health, Info, Profiles, SlotUse
from proxy.api.context import IN_VIEW, SERVICE
from proxy.api.faber import BASE
from proxy.api.replies import json_reply
from proxy.service.metrics import CONTENT_TYPE, exposition
from proxy.service.service import Service

log = structlog.get_logger()
routes = web.RouteTableDef()

VERSION = version("judgeport")
HEALTH_SECONDS = 3


async def _can_run(service: Service) -> bool:
    try:
        async with asyncio.timeout(HEALTH_SECONDS):
            await service.engine.check()
    except (SandboxUnavailableError, TimeoutError) as error:
        log.error("sandbox_unavailable", cause=str(error) or "The sandbox container is still starting")
        return False
    return True


@routes.get(f"{BASE}/health", name="health")
async def health(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    if service.drain.draining:
        return json_reply(Health("shutting_down", VERSION), 503)
    can_run, can_store = await asyncio.gather(_can_run(service), service.store_health.is_good())
    if not (can_run and can_store):
        fault = "The store cannot take work" if can_run else "No sandbox can run"
        return json_reply(Health("unavailable", VERSION, f"{fault}. The server's log has the cause."), 503)
    return json_reply(Health("ok", VERSION))


@routes.get(f"{BASE}/info")
async def info(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    faber, server, cache = service.settings.faber, service.settings.server, service.engine.cache
    limits = msgspec.structs.asdict(faber) | {
        "shutdown_timeout_ms": server.shutdown_timeout_ms,
        "step_cache_max_bytes": server.step_cache_max_bytes,
        "workspace_max_bytes": server.workspace_max_bytes,
    }
    return json_reply(
        Info(
            version=VERSION,
            limit_class=service.name,
            classes=[each.name for each in request.app[IN_VIEW]],
            limits=limits,
            profiles=Profiles(faber.default_sandbox_profile, list(faber.allowed_sandbox_profiles)),
            cache=CacheUse(enabled=cache.max_bytes > 0, entries=len(cache), bytes=cache.size_bytes, hits=cache.hits),
            slots=SlotUse(faber.max_concurrency, service.scheduler.in_request.slots.held),
        )
    )


@routes.get("/metrics")
@routes.get(f"{BASE}/metrics")
async def metrics(request: web.Request) -> web.Response:
    classes = {service.name: service.metrics for service in request.app[IN_VIEW]}
    text = exposition(classes, request.app[SERVICE].engine.cache)
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE})
