"""A submission's progress as server-sent events. They are made from its report, so any server can send them all."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from aiohttp import hdrs, web
from msgspec import Raw, Struct

from contracts.errors import StoreUnavailableError
from proxy.api.admission import access
from proxy.api.context import REQUEST_ID, SERVICE
from proxy.api.problems.requests import query_of
from proxy.api.problems.submissions import SUBMISSION, find
from proxy.api.replies import RETRY_AFTER, RefusedError
from proxy.problems import reports
from proxy.store.gradings import Grading

routes = web.RouteTableDef()

MOST_READERS = 32
HEADERS = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
STILL_HERE = b":\n\n"


class _Report(Struct):
    compile_output: str | None = None
    verdict: str | None = None
    cases: list[dict[str, Raw]] | None = None


def _events(found: Grading) -> Iterator[tuple[str, object]]:
    report = msgspec.json.decode(found.report or b"{}", type=_Report)
    if report.cases is not None:
        yield "compile", {"ok": report.verdict != "compile_error", "compile_output": report.compile_output}
        yield from (("case", {"index": index} | case) for index, case in enumerate(report.cases))
    if found.summary.state == "done":
        yield "end", Raw(reports.reply_of(found))


def _after(found: Grading, last_id: str) -> tuple[bytes, str]:
    """The events that follow the one with this id, and the id of the last. A rejudge begins them anew."""
    run, events = found.summary.job[:8], list(_events(found))
    ids = [f"{run}-{'end' if name == 'end' else at}" for at, (name, _) in enumerate(events)]
    if last_id in ids:
        start = ids.index(last_id) + 1
    else:  # after a crash, the report may have yet to get that far again
        start = len(events) - (found.summary.state == "done") if last_id.startswith(f"{run}-") else 0
    frames = (
        b"id: %b\nevent: %b\ndata: %b\n\n" % (each.encode(), name.encode(), msgspec.json.encode(data))
        for each, (name, data) in zip(ids[start:], events[start:], strict=True)
    )
    return b"".join(frames), ids[-1] if ids[start:] else last_id


@routes.get(f"{SUBMISSION}/events", name="followSubmission", allow_head=False)
async def follow(request: web.Request) -> web.StreamResponse:
    query_of(request)
    service, token = request.app[SERVICE], request.match_info["sid"].lower()
    if service.watchers.count(token) >= MOST_READERS:
        refusal = RefusedError(429, "too_many_readers", f"A submission may have {MOST_READERS} readers at once")
        refusal.headers.update(RETRY_AFTER)
        raise refusal
    with service.watchers.watching(token) as change:
        found = await find(request, token)
        frames, last_id = _after(found, request.headers.get(hdrs.LAST_EVENT_ID, ""))
        if found.summary.state == "done" and not frames:
            return web.Response(status=204)  # which tells a browser not to come back
        reply = web.StreamResponse(headers=HEADERS)
        access.stamp(request, reply, request[REQUEST_ID], service.settings.access)
        with suppress(StoreUnavailableError, RefusedError, ConnectionError):  # its reader can return
            await reply.prepare(request)
            await reply.write(frames or STILL_HERE)
            while found.summary.state != "done" and not service.drain.draining:
                await change()
                frames, last_id = _after(found := await find(request, token), last_id)
                await reply.write(frames or STILL_HERE)
        return reply
