"""What happens around every request."""

import asyncio
import random
import re
import time
import traceback
from collections.abc import Sequence
from functools import cache

import structlog
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from contracts.jobs import Caller
from proxy.api.admission import access
from proxy.api.admission.budget import SMALL_BYTES, Budget, Room
from proxy.api.admission.callers import Callers
from proxy.api.admission.deadlines import Readers
from proxy.api.admission.dialect import Dialect
from proxy.api.admission.forwarding import client_address
from proxy.api.admission.rates import Rates
from proxy.api.context import CALLER, RATES, REQUEST_ID, ROOM
from proxy.api.replies import EXPECTED, refusal_of
from proxy.service.service import Service

log = structlog.get_logger()

PLAIN_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
CLIENT_HUNG_UP = 499
READS = frozenset({hdrs.METH_GET, hdrs.METH_HEAD})


@cache
def _pattern(resource: web.AbstractResource | None) -> str | None:
    """For the log, as the URL can hold a key, a token or source code."""
    return re.sub(r"\{(catalogue|gateway|keyed|suffix)\}", "", resource.canonical) if resource else None


def _new_id() -> str:
    """In the form of a UUID. It is no secret, so it needs no system call."""
    text = random.randbytes(15).hex()
    return f"{text[:8]}-{text[8:12]}-4{text[12:15]}-8{text[15:18]}-{text[18:]}"


def _note(request: web.Request, caller: Caller, status: int, seconds: float) -> None:
    route, ms = _pattern(request.match_info.route.resource), round(seconds * 1000, 1)
    log.info(
        "request", method=request.method, route=route, status=status, ms=ms, key=caller.label, client=caller.client
    )


class Gate:
    """That of one class. The budget and the readers are the whole process's."""

    def __init__(self, service: Service, base: str, dialects: Sequence[Dialect], budget: Budget, readers: Readers):
        self._service = service
        self._budget = budget
        self._readers = readers
        self._rates = Rates(service.settings.access.rate_limit_per_minute)
        known = [(dialect, Callers(dialect, service.settings.access)) for dialect in dialects]
        self._by_handler: dict[object, tuple[Dialect, Callers]] = {
            route.handler: each for each in known for route in each[0].routes if isinstance(route, web.RouteDef)
        }
        self._by_base = sorted(((base + each[0].base, each) for each in known), key=lambda pair: -len(pair[0]))

    def _dialect_of(self, request: web.Request) -> tuple[Dialect, Callers]:
        return self._by_handler.get(request.match_info.handler) or next(
            (each for base, each in self._by_base if request.path.startswith(f"{base}/")), self._by_base[-1][1]
        )

    async def around(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        service, settings = self._service, self._service.settings
        request_id = request.headers.get("X-Request-Id", "")
        if not PLAIN_ID.fullmatch(request_id):
            request_id = _new_id()
        structlog.contextvars.bind_contextvars(request_id=request_id)
        self._readers.watch(request.transport)
        dialect, callers = self._dialect_of(request)
        client = client_address(request, settings.access.trusted_proxies)
        caller, room = Caller(client=client.text if client else request.remote or ""), None
        started, status = time.perf_counter(), CLIENT_HUNG_UP
        try:
            try:
                if access.is_preflight(request):
                    reply: web.StreamResponse = web.Response()
                else:
                    access.check_caller(request, client, settings)
                    caller = callers.of(request, caller.client)
                    if request.method not in READS:
                        self._rates.admit(caller, time.monotonic())
                    room = Room(self._budget, caller.key if caller.label else caller.client, service.drain)
                    request[REQUEST_ID], request[CALLER], request[ROOM] = request_id, caller, room
                    request[RATES] = self._rates
                    reply = await handler(request)
                    if isinstance(reply, web.Response):
                        room.for_reply(reply.content_length or 0)
                    if reply.status == 422:  # Judge0's messages for each attribute are a reply like any other
                        service.metrics.refusals.labels("invalid_request").inc()
            except Exception as error:
                reply = self._refuse(error, dialect)
            if not reply.prepared:
                access.stamp(request, reply, request_id, settings.access)
                await _send_if_large(request, reply)
            status = reply.status
            return reply
        except ConnectionError:
            return reply
        finally:
            if room:
                room.leave()
            dialect.on_reply(request, status)
            asyncio.get_running_loop().call_soon(_note, request, caller, status, time.perf_counter() - started)

    def _refuse(self, error: Exception, dialect: Dialect) -> web.Response:
        if not isinstance(error, EXPECTED):
            log.exception("request_failed")
        traceback.clear_frames(error.__traceback__)  # or a cycle through them keeps the body until a collection
        refusal = refusal_of(error)
        self._service.metrics.refusals.labels(refusal.code).inc()
        reply = dialect.refuse(refusal)
        reply.headers.update(refusal.headers)
        if refusal.status == 408:
            reply.force_close()
        return reply


async def _send_if_large(request: web.Request, reply: web.StreamResponse) -> None:
    """While it still has its room. Left to aiohttp, it would also be kept until the connection's next request."""
    if isinstance(reply, web.Response) and ((size := reply.content_length) is None or size > SMALL_BYTES):
        await reply.prepare(request)
        request.writer.send_headers()  # apart from the body, which would be copied to join them
        await reply.write_eof()
        reply.body = None
