"""The HTTP application: its dialects, served once for each class."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from contracts.errors import SetupError
from contracts.plan import KIB
from proxy.api import operations
from proxy.api.admission.budget import Budget
from proxy.api.admission.deadlines import Readers
from proxy.api.admission.gate import Gate
from proxy.api.context import IN_VIEW, SERVICE
from proxy.api.faber.dialect import FABER
from proxy.api.grading import routes as grading
from proxy.api.judge0.dialect import JUDGE0
from proxy.api.piston.dialect import PISTON
from proxy.api.playground import routes as playground
from proxy.api.problems import events, problems, submissions
from proxy.api.reference import routes as reference
from proxy.api.sandboxfusion.dialect import SANDBOXFUSION
from proxy.service.service import Service
from proxy.settings.classes import DEFAULT_CLASS

DIALECTS = (
    FABER,
    FABER._replace(routes=(*grading.routes, *problems.routes, *submissions.routes, *events.routes, *operations.routes)),
    JUDGE0,
    PISTON,
    SANDBOXFUSION,
    JUDGE0._replace(routes=(*reference.routes, *playground.routes)),
)
MAX_LINE_BYTES = 65536
"""For the request line and for one header. Either may carry the tokens of a whole batch."""
LINGER_SECONDS = 10
"""How long the rest of a refused body is thrown away, so that a client which is still sending gets its reply."""


def _base(service: Service) -> str:
    return "" if service.name == DEFAULT_CLASS else f"/classes/{service.name}"


def _class_app(in_view: list[Service]) -> web.Application:
    app = web.Application()
    app[SERVICE], app[IN_VIEW] = in_view[0], in_view
    app.add_routes(route for dialect in DIALECTS for route in dialect.routes)
    return app


def _make_app(services: list[Service]) -> web.Application:
    server, metrics = services[0].settings.server, services[0].metrics
    budget = Budget(server.inflight_max_bytes, server.inflight_wait_ms / 1000)
    metrics.gauge("judgeport_inflight_bytes", "Room that requests hold, in all classes", budget.held)
    metrics.gauge("judgeport_inflight_max_bytes", "INFLIGHT_MAX_BYTES", lambda: budget.total)
    readers = Readers(server.client_timeout_ms / 1000, metrics.refusals.labels("reply_not_read").inc)
    gates = {service: Gate(service, _base(service), DIALECTS, budget, readers) for service in services}

    @web.middleware
    async def admission(request: web.Request, handler: Handler) -> web.StreamResponse:
        return await gates[request.match_info.apps[-1][SERVICE]].around(request, handler)

    root = _class_app(services)
    root.middlewares.append(admission)
    root.cleanup_ctx.append(readers.watching)
    for service in services[1:]:
        root.add_subapp(_base(service), _class_app([service]))
    return root


def runner_of(services: list[Service]) -> web.AppRunner:
    """The first is the default class, at the root."""
    client_seconds = services[0].settings.server.client_timeout_ms / 1000
    return web.AppRunner(
        _make_app(services),
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=1,
        max_line_size=MAX_LINE_BYTES,
        max_field_size=MAX_LINE_BYTES,
        auto_decompress=False,  # or aiohttp would inflate a refused body in order to throw it away
        read_bufsize=32 * KIB,
        keepalive_timeout=client_seconds,  # runs until a request's headers are whole, the first one's too
        lingering_time=min(LINGER_SECONDS, client_seconds),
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
