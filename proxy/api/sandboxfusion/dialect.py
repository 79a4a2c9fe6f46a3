"""SandboxFusion's routes, its key and its shape of error."""

import asyncio

import msgspec
from aiohttp import web

from contracts.errors import CapacityError
from contracts.sandboxfusion import Detail, RunCodeError, RunCodeReply, RunCodeRequest
from proxy.api import bodies, single_runs
from proxy.api.admission import url_keys
from proxy.api.admission.dialect import Dialect
from proxy.api.context import SERVICE
from proxy.api.encoding import encoded
from proxy.api.replies import RETRY_AFTER, RefusedError, json_reply
from proxy.api.sandboxfusion import translation
from proxy.api.sandboxfusion.languages import NotServedError
from proxy.concurrency.threads import compute

routes = web.RouteTableDef()
DECODER = msgspec.json.Decoder(RunCodeRequest, strict=False)
VERLS_MARGIN_SECONDS = 8.5
"""verl waits for both timeouts and 10 seconds more. It retries a 504, but scores its own timeout as a failure."""


@routes.get(url_keys.keyed("/v1/ping"), name="ping")
async def ping(request: web.Request) -> web.Response:
    return json_reply("pong")


@routes.post(url_keys.keyed("/run_code"))
async def run_code(request: web.Request) -> web.Response:
    service, started = request.app[SERVICE], asyncio.get_running_loop().time()
    sent, slow = await single_runs.body_of(request), bodies.is_large(request)
    asked = await compute(lambda: bodies.decode(sent, DECODER), slow=slow)
    try:
        run = await compute(lambda: translation.run_of(asked, service.catalogue, service.settings), slow=slow)
    except NotServedError as error:
        return json_reply(RunCodeReply(status="SandboxError", message=str(error)))
    seconds = service.settings.grading.grade_timeout_ms / 1000
    if asked.memory_limit_mb is not None:  # which the official client, with no timeout of its own, never sends
        seconds = min(seconds, max(0, asked.compile_timeout + asked.run_timeout) + VERLS_MARGIN_SECONDS)
    try:
        async with asyncio.timeout_at(started + seconds):
            stages = await single_runs.stages_of(request, "run_code", asked.user, run)
    except TimeoutError:
        raise CapacityError("The server is too busy to finish this in time") from None
    reply = await compute(lambda: translation.reply_of(asked, run, stages), slow=stages.size_bytes > bodies.QUICK_BYTES)
    return json_reply(await encoded(reply, stages.size_bytes))


def _refuse(refusal: RefusedError) -> web.Response:
    """Whatever passes with time is a 504, the one status that both clients retry."""
    if refusal.status == 422 or refusal.code == "malformed_json":
        return json_reply(RunCodeError([Detail("value_error", ["body"], str(refusal))]), 422)
    reply = json_reply(RunCodeError(str(refusal)), 504 if refusal.status == 503 else refusal.status)
    reply.headers.update(RETRY_AFTER if reply.status == 504 else {})
    return reply


SANDBOXFUSION = Dialect(
    routes=routes,
    base="/v1",
    keys=lambda access: access.faber_keys,
    offered=lambda request, _: url_keys.offered(request),
    how_to_send=lambda _: url_keys.HOW_TO_SEND,
    refuse=_refuse,
)
