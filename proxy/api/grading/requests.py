"""What the grading routes share in reading a request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeVar

import msgspec
from aiohttp import web

from contracts.errors import InputError
from contracts.grading import (
    AssertionsRequest,
    FunctionProblem,
    FunctionRequest,
    ResolverRequest,
    StarterRequest,
    StdioRequest,
)
from contracts.languages import Language
from contracts.unit_tests import UnitTestsRequest
from proxy.api import bodies
from proxy.api.context import CALLER, ROOM, SERVICE
from proxy.api.grading import unknown_fields
from proxy.api.jobs import executing
from proxy.api.replies import RefusedError
from proxy.concurrency.threads import compute
from proxy.grading.session import RequestSession, Session

T = TypeVar("T")
Asked = StdioRequest | FunctionRequest | ResolverRequest | AssertionsRequest | UnitTestsRequest

MAX_VALUES = 8_000_000
"""For a function problem, whose values are built only in a child process."""
VALUES_WEIGHT = 8
VALUE_MARKS = (b",", b"[", b"{", rb"\u002", rb"\u005", rb"\u007")
"""What starts a value, as it is or escaped."""


def _check_queue(request: web.Request, shape: type) -> None:
    if shape is not StarterRequest:
        request.app[SERVICE].scheduler.in_request.check_request(request[CALLER].key)


def allowance_of(request: web.Request, weight: int = 3) -> bodies.Allowance:
    limit_bytes = request.app[SERVICE].settings.grading.grade_body_limit_bytes
    return bodies.Allowance(limit_bytes, "GRADE_BODY_LIMIT_BYTES", weight)


def decoded(body: bytes, shape: type[T]) -> T:
    max_values = MAX_VALUES if issubclass(shape, FunctionProblem) else bodies.MAX_VALUES
    try:
        return bodies.decode(body, msgspec.json.Decoder(shape), max_values)
    except InputError as error:
        raise InputError(unknown_fields.explained(str(error), shape)) from None


async def read(request: web.Request, shape: type[T]) -> T:
    """A request that the queue has no room for is refused unread, or else before it is decoded."""
    _check_queue(request, shape)
    body = await bodies.read(request, allowance_of(request, VALUES_WEIGHT if shape is FunctionRequest else 3))
    _check_queue(request, shape)
    return await compute(lambda: decoded(body, shape), slow=bodies.is_large(request))


def language_of(request: web.Request, name: str | int) -> Language:
    catalogue = request.app[SERVICE].catalogue
    catalogue.check_installed(language := catalogue.asked_for(name), here=True)
    return language


@asynccontextmanager
async def session_of(request: web.Request, kind: str, asked: Asked, language: Language) -> AsyncIterator[Session]:
    async with executing(request, kind, asked.user, language.key) as execution:
        parts = (request.app[SERVICE].bench, execution, language, asked.limits, asked.sandbox_profile)
        yield RequestSession(request[ROOM].for_loads, *parts)


def check_raw_editors(asked: FunctionProblem) -> None:
    """A side that is a string of JSON counts as one value of the body, and may hold millions."""
    sides = (side for case in asked.cases for side in (case.input, case.expected))
    texts = (bytes(side) for side in sides if bytes(memoryview(side)[:1]) == b'"')
    if sum(text.count(mark) for text in texts for mark in VALUE_MARKS) > MAX_VALUES:
        raise RefusedError(413, "payload_too_large", f"`cases` has more than {MAX_VALUES} JSON values")
