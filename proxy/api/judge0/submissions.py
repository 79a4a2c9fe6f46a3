"""The /submissions routes."""

import math
import re
import time
import uuid
from collections.abc import Sequence
from functools import partial

from aiohttp import web

from contracts.jobs import Job, Lane
from contracts.judge0 import Record, Submission
from contracts.judge0_wire import FieldErrors, Paging, Token
from proxy.api import bodies, judge0
from proxy.api.context import CALLER, RATES, SERVICE
from proxy.api.jobs import user_of
from proxy.api.judge0 import params as parameters
from proxy.api.judge0 import path, showing
from proxy.api.judge0.params import Params
from proxy.api.judge0.validation import Validation
from proxy.api.replies import RefusedError, json_reply
from proxy.concurrency.threads import compute
from proxy.judge0 import fields
from proxy.store.jobs import New
from proxy.store.submissions import KIND

routes = web.RouteTableDef()

ONE = path("submissions/{token:[^/.]+}")
MAX_PER_PAGE = 10_000
QUICK_SUBMISSIONS = 50


def _bad_request(message: str) -> RefusedError:
    return RefusedError(400, "bad_request", message)


def _check_maintenance(request: web.Request) -> None:
    if (settings := judge0.settings_of(request)).maintenance_mode:
        raise RefusedError(503, "maintenance", settings.maintenance_message)


def _check_batch(request: web.Request, size: int) -> None:
    settings = judge0.settings_of(request)
    if not settings.enable_batched_submissions:
        raise _bad_request("batched submissions are not allowed")
    if size > (most := settings.max_submission_batch_size):
        raise _bad_request(f"number of submissions in a batch should be less than or equal to {most}")
    if not size:
        raise _bad_request("there should be at least one submission in a batch")


async def _validate(
    request: web.Request, params: Params, attributes: Sequence[Params], keep_executables: bool = False
) -> list[Submission | FieldErrors]:
    service, extra, encoded = request.app[SERVICE], judge0.is_extra(request), parameters.flag(params, "base64_encoded")

    def validate() -> list[Submission | FieldErrors]:
        checked = (Validation(service, extra, each, encoded) for each in attributes)
        return [each.errors or each.submission(request[CALLER].key, keep_executables) for each in checked]

    slow = bodies.is_large(request) or len(attributes) > QUICK_SUBMISSIONS
    slow = slow or any(each.get("additional_files") for each in attributes)
    return await compute(validate, slow=slow)


def _jobs(request: web.Request, sent: Sequence[tuple[object, Submission]], lane: Lane) -> list[New]:
    """For each user and submission."""
    tokens, now = [str(uuid.uuid4()) for _ in sent], time.time()
    job = partial(Job, kind=KIND, caller=request[CALLER], lane=lane, request=tokens[0][:18], created_at=now)
    return request.app[SERVICE].judge.new(
        [(job(id=token, user=user_of(user)), each) for token, (user, each) in zip(tokens, sent, strict=True)]
    )


@routes.post(path("submissions"))
async def create(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    _check_maintenance(request)
    params = await parameters.read(request)
    wait = parameters.flag(params, "wait")
    if wait and not judge0.settings_of(request).enable_wait_result:
        raise _bad_request("wait not allowed")
    names = showing.requested_fields(params)
    (submission,) = await _validate(request, params, [params], fields.FILESYSTEM in names)
    if not isinstance(submission, Submission):
        return json_reply(submission, 422)
    lane, encoded = Lane.AWAITED if wait else Lane.BACKGROUND, parameters.flag(params, "base64_encoded")
    user = params.get("user")
    del params  # this and the submission may be large, and the wait long
    news = await compute(partial(_jobs, request, [(user, submission)], lane), slow=bodies.is_large(request))
    entry, kept = news[0].entry, submission if showing.parts_for(names).submission else None
    del submission
    async with service.drain.work():
        if not wait:
            await service.queue.submit(news)
            return json_reply(Token(entry.job.id), 201)
        record = await service.judge.record_of(entry, await service.queue.submit_and_wait(news.pop()), kept)
    return json_reply(await showing.one(request, record, names, encoded, is_new=True), 201)


@routes.post(path("submissions/batch"))
async def create_batch(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    _check_maintenance(request)
    params = await parameters.read(request)
    sent = params["submissions"] if isinstance(params.get("submissions"), list) else []
    _check_batch(request, len(sent))
    keep_executables = fields.FILESYSTEM in parameters.text_of(params.get("fields"))
    sent = [each if isinstance(each, dict) else {} for each in sent]
    checked = await _validate(request, params, sent, keep_executables)
    users = (each.get("user", params.get("user")) for each in sent)
    if not (valid := [(user, each) for user, each in zip(users, checked, strict=True) if isinstance(each, Submission)]):
        return json_reply(checked, 422)
    news = await compute(partial(_jobs, request, valid, Lane.BACKGROUND), slow=bodies.is_large(request))
    async with service.drain.work():
        await service.queue.submit(news)
    request[RATES].count(request[CALLER], time.monotonic(), len(news) - 1)
    tokens = (new.entry.job.id for new in news)
    return json_reply([Token(next(tokens)) if isinstance(each, Submission) else each for each in checked], 201)


@routes.get(path("submissions/batch"))
async def read_batch(request: web.Request) -> web.Response:
    params = await parameters.read(request)
    listed = (request.headers.get("tokens") or parameters.text_of(params.get("tokens"))).strip().rstrip(",")
    _check_batch(request, listed.count(",") + 1 if listed else 0)
    tokens = [token.strip().lower() for token in listed.split(",")]
    names = showing.requested_fields(params)
    return await showing.many(request, tokens, names, parameters.flag(params, "base64_encoded"))


async def _find(request: web.Request, names: list[str]) -> Record:
    token = request.match_info["token"].lower()
    if not (record := (await showing.find(request, [token], showing.parts_for(names))).get(token)):
        raise web.HTTPNotFound
    return record


@routes.get(ONE)
async def read(request: web.Request) -> web.Response:
    params = await parameters.read(request)
    names = showing.requested_fields(params)
    record = await _find(request, names)
    return json_reply(await showing.one(request, record, names, parameters.flag(params, "base64_encoded")))


@routes.delete(ONE)
async def delete(request: web.Request) -> web.Response:
    judge0.authorize(request)
    _check_maintenance(request)
    names = showing.requested_fields(await parameters.read(request))
    if not judge0.settings_of(request).enable_submission_delete:
        raise _bad_request("delete not allowed")
    record = await _find(request, names)
    if not (status := record.result.status).finished:
        raise _bad_request(f"submission cannot be deleted because its status is {status} ({status.description})")
    await request.app[SERVICE].submissions.delete([record.token])
    return json_reply(await showing.one(request, record, names, encoded=True))


def _leading_integer(params: Params, name: str, default: int) -> int:
    """As Ruby reads one: text that does not start with a number is 0."""
    if name not in params:
        return default
    match = re.match(r"\s*([-+]?\d{1,12})", parameters.text_of(params[name]) or str(params[name]))
    return int(match[1]) if match else 0


@routes.get(path("submissions"))
async def index(request: web.Request) -> web.Response:
    judge0.authorize(request)
    params = await parameters.read(request)
    names = showing.requested_fields(params)
    page, size = _leading_integer(params, "page", 1), _leading_integer(params, "per_page", 20)
    if page < 1:
        raise _bad_request(f"invalid page: {page}")
    if size < 0:
        raise _bad_request(f"invalid per_page: {size}")
    size = min(size, MAX_PER_PAGE)
    tokens, total = await request.app[SERVICE].submissions.page((page - 1) * size, size)
    pages = max(math.ceil(total / size), 1) if size else 1
    meta = Paging(
        current_page=page,
        next_page=page + 1 if page < pages else None,
        prev_page=page - 1 or None,
        total_pages=pages,
        total_count=total,
    )
    return await showing.many(request, tokens, names, parameters.flag(params, "base64_encoded"), meta)
