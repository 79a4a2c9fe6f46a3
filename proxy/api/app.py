"""The HTTP application: its routes, and what happens around every request."""

import asyncio
import re
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from contracts.errors import SetupError
from proxy.api import access, faber, judge0, operations
from proxy.api.context import IN_VIEW, REQUEST_ID, SERVICE
from proxy.api.faber import execute, files
from proxy.api.grading import routes as grading
from proxy.api.judge0 import information, languages, submissions
from proxy.api.playground import routes as playground
from proxy.api.reference import routes as reference
from proxy.api.replies import EXPECTED, refusal_of
from proxy.service.service import Service
from proxy.settings.classes import DEFAULT_CLASS

log = structlog.get_logger()

PLAIN_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
CLIENT_HUNG_UP = 499
MAX_LINE_BYTES = 65536
"""For the request line and for one header. Either may carry the tokens of a whole batch."""


def _base(service: Service) -> str:
    return "" if service.name == DEFAULT_CLASS else f"/classes/{service.name}"


async def _answer(request: web.Request, handler: Handler, service: Service) -> web.StreamResponse:
    settings = service.settings
    is_faber = request.path.startswith(f"{_base(service)}{faber.BASE}/")
    authenticate, refuse = (faber.authenticate, faber.refuse) if is_faber else (judge0.authenticate, judge0.refuse)
    try:
        if access.is_preflight(request):
            return web.Response()
        access.check_caller(request, settings)
        authenticate(request, settings.access)
        return await handler(request)
    except Exception as error:
        if not isinstance(error, EXPECTED):
            log.exception("request_failed")
        return refuse(refusal_of(error))


@web.middleware
async def _around(request: web.Request, handler: Handler) -> web.StreamResponse:
    service = request.match_info.apps[-1][SERVICE]
    request_id = request.headers.get("X-Request-Id", "")
    if not PLAIN_ID.fullmatch(request_id):
        request_id = str(uuid.uuid4())
    request[REQUEST_ID] = request_id
    structlog.contextvars.bind_contextvars(request_id=request_id)
    started, status = time.perf_counter(), CLIENT_HUNG_UP
    try:
        reply = await _answer(request, handler, service)
        reply.headers["X-Request-Id"] = request_id
        reply.headers["X-Content-Type-Options"] = "nosniff"
        reply.headers.update(access.cors_headers(request, service.settings.access))
        status = reply.status
        return reply
    finally:
        # The route's pattern and not the URL, which can hold a key, a token or source code.
        resource = request.match_info.route.resource
        milliseconds = round((time.perf_counter() - started) * 1000, 1)
        route = re.sub(r"\{(catalogue|suffix)\}", "", resource.canonical) if resource else None
        note = partial(log.info, "request", method=request.method, route=route, status=status, ms=milliseconds)
        asyncio.get_running_loop().call_soon(note)  # once the reply is on its way
        if request.match_info.handler is execute.execute:
            service.metrics.execute_responses.labels(status).inc()


def _class_app(in_view: list[Service], **options: Any) -> web.Application:
    app = web.Application(**options)
    app[SERVICE], app[IN_VIEW] = in_view[0], in_view
    app.add_routes([*execute.routes, *files.routes, *operations.routes, *grading.routes, *reference.routes])
    app.add_routes([*submissions.routes, *languages.routes, *information.routes, *playground.routes])
    return app


def make_app(services: list[Service]) -> web.Application:
    """The first is the default class, at the root."""
    root = _class_app(services, middlewares=[_around])
    for service in services[1:]:
        root.add_subapp(_base(service), _class_app([service]))
    return root


def runner_of(services: list[Service]) -> web.AppRunner:
    return web.AppRunner(
        make_app(services),
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=1,
        max_line_size=MAX_LINE_BYTES,
        max_field_size=MAX_LINE_BYTES,
    )


@asynccontextmanager
async def listening(services: list[Service]) -> AsyncIterator[str]:
    """Serves until the block ends, and then drains. Yields the server's URL."""
    settings = services[0].settings.server
    runner = runner_of(services)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port, backlog=4096).start()
        except OSError as error:
            raise SetupError(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}") from error
        host, port = runner.addresses[0][:2]
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        await asyncio.gather(*(service.drain.finish(settings.shutdown_timeout_ms) for service in services))
    finally:
        await runner.cleanup()
