"""The WebSocket of a live run: its handshake, its `init`, and its close."""

import asyncio
import time
from contextlib import suppress

import structlog
from aiohttp import hdrs, web

from contracts.plan import MIB
from proxy.api.admission import access
from proxy.api.context import CALLER, RATES, REQUEST_ID, SERVICE
from proxy.api.piston import path_of
from proxy.api.piston.live_run import LiveRun
from proxy.api.piston.messages import ClosingError, Messages
from proxy.api.replies import EXPECTED, RefusedError, refusal_of

log = structlog.get_logger()
routes = web.RouteTableDef()

MAX_MESSAGE_BYTES = MIB
INIT_SECONDS = 1
CLOSE_SECONDS = 5


def protocols_of(request: web.Request) -> list[str]:
    return [each.strip() for each in request.headers.get(hdrs.SEC_WEBSOCKET_PROTOCOL, "").split(",") if each.strip()]


async def _serve(request: web.Request, messages: Messages) -> None:
    """Always ends by raising."""
    service = request.app[SERVICE]
    try:
        with service.scheduler.live.place():
            try:
                async with asyncio.timeout(INIT_SECONDS):
                    init = await messages.receive()
            except TimeoutError:
                raise ClosingError(4001, "Initialization Timeout") from None
            if init["type"] != "init":
                raise ClosingError(4003, "Not yet initialized")
            await LiveRun(request, messages, init).serve()
    except (ClosingError, ConnectionError):
        raise
    except Exception as error:
        if not isinstance(error, EXPECTED):
            log.exception("request_failed")
        refusal = refusal_of(error)
        service.metrics.refusals.labels(refusal.code).inc()
        await messages.send("error", message=str(refusal))
        raise ClosingError(4002, "Notified Error") from None


@routes.get(path_of("connect"), allow_head=False)
async def connect(request: web.Request) -> web.WebSocketResponse:
    settings = request.app[SERVICE].settings
    access.check_origin(request, settings.access)  # a browser applies no CORS to a WebSocket
    request[RATES].admit(request[CALLER], time.monotonic())
    # aiohttp logs the subprotocols that it has no match for, and one of them may be a key.
    socket = web.WebSocketResponse(
        protocols=protocols_of(request),
        compress=False,
        autoping=False,
        max_msg_size=MAX_MESSAGE_BYTES,
        timeout=CLOSE_SECONDS,
    )
    if not socket.can_prepare(request):
        raise RefusedError(400, "invalid_request", "This is a WebSocket. A proxy has to pass on the Upgrade header.")
    access.stamp(request, socket, request[REQUEST_ID], settings.access)
    await socket.prepare(request)
    with suppress(ConnectionError):
        try:
            await _serve(request, Messages(socket, request.app[SERVICE].scheduler.live))
        except ClosingError as closing:
            await socket.close(code=closing.code, message=str(closing).encode())
    return socket
