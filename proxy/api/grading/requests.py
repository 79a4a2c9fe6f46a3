"""What the grading routes share in reading a request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeVar

import msgspec
from aiohttp import web

from contracts.errors import InputError
from contracts.grading import FunctionRequest, GradeRequest, ResolverRequest, StarterRequest
from contracts.languages import Language
from proxy.api import bodies
from proxy.api.context import CALLER, ROOM, SERVICE
from proxy.api.faber.requests import allowed_profile
from proxy.api.grading import unknown_fields
from proxy.api.jobs import executing
from proxy.api.replies import RefusedError
from proxy.concurrency.threads import compute
from proxy.grading.limits import SessionLimits
from proxy.grading.session import Session

T = TypeVar("T")

MAX_VALUES = 8_000_000
"""For a function problem, whose values are built only in a child process."""
VALUES_WEIGHT = 8
VALUE_MARKS = (b",", b"[", b"{", rb"\u002", rb"\u005", rb"\u007")
"""What starts a value, as it is or escaped."""


def _check_queue(request: web.Request, shape: type) -> None:
    if shape is not StarterRequest:
        request.app[SERVICE].scheduler.in_request.check_request(request[CALLER].key)


async def read(request: web.Request, shape: type[T]) -> T:
    """A request that the queue has no room for is refused unread, or else before it is decoded."""
    limit_bytes = request.app[SERVICE].settings.grading.grade_body_limit_bytes
    weight, max_values = (VALUES_WEIGHT, MAX_VALUES) if shape is FunctionRequest else (3, bodies.MAX_VALUES)
    _check_queue(request, shape)
    body = await bodies.read(request, bodies.Allowance(limit_bytes, "GRADE_BODY_LIMIT_BYTES", weight))
    _check_queue(request, shape)
    decoder = msgspec.json.Decoder(shape)
    try:
        return await compute(lambda: bodies.decode(body, decoder, max_values), slow=bodies.is_large(request))
    except InputError as error:
        raise InputError(unknown_fields.explained(str(error), shape)) from None


def language_of(request: web.Request, name: str | int, field: str = "language", installed: bool = True) -> Language:
    catalogue = request.app[SERVICE].catalogue
    language = catalogue.named(name)
    if not language or language.kind == "project":
        names = ", ".join(sorted(key for key, each in catalogue.by_key.items() if each.kind != "project"))
        raise InputError(f"`{field}`: {str(name).strip().lower()[:40]!r} is not a Judge0 id or one of: {names}")
    if installed:
        catalogue.check_installed(language, here=True)
    return language


@asynccontextmanager
async def session_of(
    request: web.Request, kind: str, asked: GradeRequest | ResolverRequest, language: Language
) -> AsyncIterator[Session]:
    service = request.app[SERVICE]
    profile = allowed_profile(asked.sandbox_profile, service.settings.faber, "sandbox_profile")
    limits = SessionLimits(asked.limits, language, service.catalogue, service.settings.limits)
    async with executing(request, kind, asked.user, language.key) as execution:
        yield Session(execution, service.processes, service.settings, limits, profile, request[ROOM].for_loads)


def check_raw_editors(asked: FunctionRequest) -> None:
    """A side that is a string of JSON counts as one value of the body, and may hold millions."""
    sides = (side for case in asked.cases for side in (case.input, case.expected))
    texts = (bytes(side) for side in sides if bytes(memoryview(side)[:1]) == b'"')
    if sum(text.count(mark) for text in texts for mark in VALUE_MARKS) > MAX_VALUES:
        raise RefusedError(413, "payload_too_large", f"`cases` has more than {MAX_VALUES} JSON values")
