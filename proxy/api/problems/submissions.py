"""The routes that take a submission to a stored problem, show it, list them, and grade them again."""

import re
import time
import uuid
from contextlib import suppress
from functools import partial

from aiohttp import hdrs, web

from contracts.errors import InputError, NoSuchProblemError, naming
from contracts.jobs import Job, Lane
from contracts.plan import MIB
from contracts.problems_wire import NewSubmission, RejudgeReply, SubmissionList, Work
from proxy.api import bodies
from proxy.api.context import CALLER, ROOM, SERVICE
from proxy.api.grading.requests import decoded
from proxy.api.jobs import user_of
from proxy.api.problems.requests import (
    ONE,
    check_author,
    check_no_body,
    choice_in,
    current,
    flag_in,
    id_of,
    is_preview,
    query_of,
)
from proxy.api.replies import RefusedError, json_reply
from proxy.concurrency.threads import compute
from proxy.jobs.drain import ShuttingDownError
from proxy.problems import reports
from proxy.problems.sheet import sheet_of
from proxy.store.gradings import KIND, Grading

routes = web.RouteTableDef()

ALL = f"{ONE}/submissions"
SUBMISSION = f"{ALL}/{{sid}}"
BODY = bodies.Allowance(8 * MIB, "the most for a submission")
TOKEN = re.compile(r"[0-9a-f-]{36}")
PER_PAGE, MAX_PER_PAGE = 100, 1000


async def find(request: web.Request, token: str, for_author: bool = False) -> Grading:
    def size_of(found: Grading | None) -> int:
        return 2 * (len(found.report or b"") + len(found.sent or b"")) if found else 0

    fetch = partial(request.app[SERVICE].gradings.find, request.match_info["id"], token, for_author)
    if not (TOKEN.fullmatch(token) and id_of(request) and (found := await request[ROOM].load(fetch, size_of))):
        raise RefusedError(404, "submission_not_found", "The problem has no submission with this id")
    return found


def _number(query: dict[str, str], name: str, default: int, most: int) -> int:
    text = query.get(name, str(default)).strip()
    if not (re.fullmatch(r"[0-9]{1,10}", text) and 1 <= int(text) <= most):
        raise InputError(f"`{name}` is a whole number from 1 to {most}")
    return int(text)


async def _store(request: web.Request, lane: Lane) -> str:
    service = request.app[SERVICE]
    _, revision = await current(request)
    body = await bodies.read(request, BODY)
    asked = await compute(lambda: decoded(body, NewSubmission), slow=bodies.is_large(request))
    service.catalogue.check_installed(language := service.catalogue.asked_for(asked.language))
    with naming("callback_url"):
        if asked.callback_url and not service.settings.judge0.enable_callbacks:
            raise InputError("ENABLE_CALLBACKS is off")
        if asked.callback_url:
            service.callbacks.targets.check_url(asked.callback_url)
    token = str(uuid.uuid4())
    job = Job(
        id=token,
        kind=KIND,
        caller=request[CALLER],
        user=user_of(asked.user),
        lane=lane,
        request=token,
        language=language.key,
        created_at=time.time(),
    )
    work = Work(**{field: getattr(asked, field) for field in Work.__struct_fields__})
    new = partial(service.grader.new, job, id_of(request), revision, work, asked.callback_url or None)
    async with service.drain.work():
        await service.queue.submit([await compute(new, slow=True)])
    return token


@routes.post(ALL)
async def create(request: web.Request) -> web.Response:
    service, query = request.app[SERVICE], query_of(request, "wait", "preview")
    wait, preview = flag_in(query, "wait", default=False), is_preview(request, query)
    token = await _store(request, Lane.AWAITED if wait else Lane.BACKGROUND)
    with service.watchers.watching(token) as change:
        found = await find(request, token, preview)
        with suppress(ShuttingDownError):  # it is stored, so its sender needs its id
            async with service.drain.work():
                while wait and found.summary.state != "done":
                    await change()
                    found = await find(request, token, preview)
    return json_reply(reports.reply_of(found), 200 if wait and found.summary.state == "done" else 202)


@routes.get(SUBMISSION, name="getSubmissionToProblem")
async def show(request: web.Request) -> web.Response:
    preview = is_preview(request, query_of(request, "preview"))
    return json_reply(reports.reply_of(await find(request, request.match_info["sid"].lower(), preview)))


@routes.get(ALL)
async def listing(request: web.Request) -> web.Response:
    check_author(request)
    service, problem, query = (
        request.app[SERVICE],
        id_of(request),
        query_of(request, "user", "format", "page", "per_page"),
    )
    user = user_of(query["user"]) if "user" in query else None
    if not await service.revisions.ever_existed(problem):
        raise NoSuchProblemError
    if choice_in(query, "format", "json", "csv") == "csv":
        query_of(request, "user", "format")
        sheet, name = await service.gradings.fold(problem, user, sheet_of), f'attachment; filename="{problem}.csv"'
        return web.Response(
            body=sheet, content_type="text/csv", charset="utf-8", headers={hdrs.CONTENT_DISPOSITION: name}
        )
    page, size = _number(query, "page", 1, 10**9), _number(query, "per_page", PER_PAGE, MAX_PER_PAGE)
    found, total = await service.gradings.page(problem, user, (page - 1) * size, size)
    return json_reply(SubmissionList(list(map(reports.summary_of, found)), page, size, total))


@routes.post(f"{ONE}/rejudge")
async def rejudge(request: web.Request) -> web.Response:
    check_author(request)
    query_of(request)
    await check_no_body(request)
    service, (number, revision) = request.app[SERVICE], await current(request)
    async with service.drain.work():
        return json_reply(
            RejudgeReply(number, await service.grader.rejudge(service.queue, id_of(request), revision)), 202
        )
