"""The /grade and /problems routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from msgspec import Raw
from msgspec.structs import astuple

from contracts.grading import (
    AssertionsRequest,
    FunctionRequest,
    GradeReply,
    ResolverRequest,
    StarterReply,
    StarterRequest,
    StdioRequest,
    VerifyReply,
)
from contracts.unit_tests import UnitTestsRequest
from proxy.api import bodies
from proxy.api.context import SERVICE
from proxy.api.encoding import encoded
from proxy.api.faber import BASE
from proxy.api.grading.requests import check_raw_editors, language_of, read, session_of
from proxy.api.replies import json_reply
from proxy.concurrency.threads import compute
from proxy.grading.assertions import assertions
from proxy.grading.assertions.assembly import Assembly
from proxy.grading.function import function, function_harness, verify
from proxy.grading.function.function_cases import skeleton_of
from proxy.grading.function.signatures import signature_of
from proxy.grading.resolver import resolver
from proxy.grading.session import Session
from proxy.grading.stdio import sent, stdio
from proxy.grading.unit_tests import frameworks, marking, unit_tests

routes = web.RouteTableDef()


async def _reply(session: Session, reply: GradeReply | VerifyReply) -> web.Response:
    report = reply.report if isinstance(reply, VerifyReply) else reply
    session.execution.verdict = report.verdict
    shown = (value for case in report.cases for value in astuple(case))
    return json_reply(await encoded(reply, sum(len(value) for value in shown if isinstance(value, str | Raw))))


@routes.post(f"{BASE}/grade/stdio")
async def grade_stdio(request: web.Request) -> web.Response:
    asked = await read(request, StdioRequest)
    language = language_of(request, asked.language)
    catalogue, slow = request.app[SERVICE].catalogue, bodies.is_large(request)
    problem = await compute(lambda: sent.problem_of(asked, catalogue), slow=slow)
    async with session_of(request, "stdio", asked, language) as session:
        marked = await stdio.grade(session, problem, sent.sources_of(language.key, asked.source, {}), language)
        return await _reply(session, marked.report(asked.preview))


@asynccontextmanager
async def _function_problem(
    request: web.Request, kind: str
) -> AsyncIterator[tuple[FunctionRequest, Session, function.Problem]]:
    asked = await read(request, FunctionRequest)
    language = language_of(request, asked.language)
    await compute(lambda: check_raw_editors(asked), slow=bodies.is_large(request))
    async with session_of(request, kind, asked, language) as session:
        yield asked, session, await function.problem_of(session, asked, asked.source, language, {})


@routes.post(f"{BASE}/grade/function")
async def grade_function(request: web.Request) -> web.Response:
    async with _function_problem(request, "function") as (asked, session, problem):
        return await _reply(session, (await function.grade(session, asked, problem)).report(asked.preview))


@routes.post(f"{BASE}/problems/verify")
async def verify_problem(request: web.Request) -> web.Response:
    async with _function_problem(request, "verify") as (asked, session, problem):
        return await _reply(session, await verify.verify(session, asked, problem))


@routes.post(f"{BASE}/problems/starter")
async def starter(request: web.Request) -> web.Response:
    asked = await read(request, StarterRequest)
    signature, language = signature_of(asked), request.app[SERVICE].catalogue.asked_for(asked.language)
    return json_reply(StarterReply(function_harness.starter_of(language, signature), skeleton_of(signature)))


@routes.post(f"{BASE}/grade/resolver")
async def grade_resolver(request: web.Request) -> web.Response:
    asked = await read(request, ResolverRequest)
    language = language_of(request, asked.language)
    async with session_of(request, "resolver", asked, language) as session:
        return web.Response(body=await resolver.grade(session, asked, language), content_type="application/json")


@routes.post(f"{BASE}/grade/assertions")
async def grade_assertions(request: web.Request) -> web.Response:
    asked = await read(request, AssertionsRequest)
    language = language_of(request, asked.language)
    assembly = await asyncio.to_thread(Assembly, asked, language)
    async with session_of(request, "assertions", asked, language) as session:
        return await _reply(session, await assertions.grade(session, asked, language, assembly))


@routes.post(f"{BASE}/grade/tests")
async def grade_unit_tests(request: web.Request) -> web.Response:
    asked = await read(request, UnitTestsRequest)
    frameworks.check_language(asked.framework, language := request.app[SERVICE].catalogue.asked_for(asked.language))
    slow = bodies.is_large(request)
    sources = await compute(lambda: sent.sources_of(language.key, asked.source, asked.files), slow=slow)
    async with session_of(request, "tests", asked, language) as session:
        marked = await unit_tests.grade(session, asked, sources, asked.preview)
        return await _reply(session, marking.report_of(marked, asked.preview))
