"""A request's work as a job."""

import time
from contextlib import AbstractAsyncContextManager

from aiohttp import web

from contracts.jobs import MAX_USER_LENGTH, Job, Lane
from proxy.api.context import CALLER, REQUEST_ID, SERVICE
from proxy.jobs.execution import Execution


def user_of(value: object) -> str:
    """Any value will do, as the dialects' originals ignore this field. It goes to the operator's terminal."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else "" if value is None else str(value)
    return "".join(filter(str.isprintable, text[:MAX_USER_LENGTH])).strip()


def executing(
    request: web.Request, kind: str, user: object, language: str = "", lane: Lane = Lane.AWAITED
) -> AbstractAsyncContextManager[Execution]:
    """For a job that ends with its request, and has its id."""
    job = Job(
        id=request[REQUEST_ID],
        kind=kind,
        caller=request[CALLER],
        user=user_of(user),
        lane=lane,
        request=request[REQUEST_ID],
        language=language,
        created_at=time.time(),
    )
    return request.app[SERVICE].executing(job)
