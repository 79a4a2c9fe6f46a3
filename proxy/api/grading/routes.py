"""The /grade and /problems routes."""

import asyncio

from aiohttp import web
from msgspec import Raw

from contracts.grading import (
    AssertionsRequest,
    FunctionCase,
    FunctionRequest,
    ResolverRequest,
    StarterReply,
    StarterRequest,
    StdioRequest,
)
from proxy.api import bodies
from proxy.api.context import SERVICE
from proxy.api.faber import BASE
from proxy.api.grading.requests import check_raw_editors, language_of, read, session_of
from proxy.api.replies import ENCODER, json_reply
from proxy.concurrency.threads import compute
from proxy.grading.assertions import assertions
from proxy.grading.assertions.assembly import Assembly
from proxy.grading.function import function, function_harness, verify
from proxy.grading.function.signatures import signature_of
from proxy.grading.resolver import resolver
from proxy.grading.session import Session
from proxy.grading.stdio import stdio

routes = web.RouteTableDef()


@routes.post(f"{BASE}/grade/stdio")
async def grade_stdio(request: web.Request) -> web.Response:
    asked = await read(request, StdioRequest)
    language = language_of(request, asked.language)
    checks_in = language_of(request, asked.checker.language, "checker.language") if asked.checker else None
    async with request.app[SERVICE].drain.work():
        return json_reply(await stdio.grade(session_of(request, asked.sandbox_profile), asked, language, checks_in))


async def _function_problem(request: web.Request) -> tuple[FunctionRequest, Session, function.Problem]:
    asked = await read(request, FunctionRequest)
    session, language = session_of(request, asked.sandbox_profile), language_of(request, asked.language)
    await compute(lambda: check_raw_editors(asked), slow=bodies.is_large(request))
    return asked, session, await function.problem_of(session, asked, language)


@routes.post(f"{BASE}/grade/function")
async def grade_function(request: web.Request) -> web.Response:
    async with request.app[SERVICE].drain.work():
        asked, session, problem = await _function_problem(request)
        return json_reply(await function.grade(session, problem, asked.stop_on_failure, asked.preview))


@routes.post(f"{BASE}/problems/verify")
async def verify_problem(request: web.Request) -> web.Response:
    async with request.app[SERVICE].drain.work():
        asked, session, problem = await _function_problem(request)
        return json_reply(await verify.verify(session, asked, problem))


@routes.post(f"{BASE}/problems/starter")
async def starter(request: web.Request) -> web.Response:
    asked = await read(request, StarterRequest)
    signature = signature_of(asked.function)
    given = {param.name: param.type.empty() for param in signature.params}
    expected = {} if signature.returns.kind == "void" else {"result": signature.returns.empty()}
    skeleton = FunctionCase(input=Raw(ENCODER.encode(given)), expected=Raw(ENCODER.encode(expected)))
    language = language_of(request, asked.language, installed=False)
    return json_reply(StarterReply(function_harness.starter_of(language, signature), skeleton))


@routes.post(f"{BASE}/grade/resolver")
async def grade_resolver(request: web.Request) -> web.Response:
    asked = await read(request, ResolverRequest)
    session, language = session_of(request, asked.sandbox_profile), language_of(request, asked.language)
    async with request.app[SERVICE].drain.work():
        return web.Response(body=await resolver.grade(session, asked, language), content_type="application/json")


@routes.post(f"{BASE}/grade/assertions")
async def grade_assertions(request: web.Request) -> web.Response:
    asked = await read(request, AssertionsRequest)
    session, language = session_of(request, asked.sandbox_profile), language_of(request, asked.language)
    assembly = await asyncio.to_thread(Assembly, asked, language)
    async with request.app[SERVICE].drain.work():
        return json_reply(await assertions.grade(session, asked, language, assembly))
