"""The /grade and /problems routes."""

import asyncio

from aiohttp import web

from contracts.grading import (
    AssertionsRequest,
    FunctionCase,
    FunctionRequest,
    ResolverRequest,
    StarterReply,
    StarterRequest,
    StdioRequest,
    VerifyReply,
)
from proxy.api.context import SERVICE
from proxy.api.faber import BASE
from proxy.api.grading.requests import language_of, read, session_of, with_cases_parsed
from proxy.api.replies import json_reply
from proxy.grading import assertions, function, function_harness, resolver, stdio, verify
from proxy.grading.assembly import Assembly
from proxy.judging.signatures import signature_of

routes = web.RouteTableDef()


@routes.post(f"{BASE}/grade/stdio")
async def grade_stdio(request: web.Request) -> web.Response:
    asked = await read(request, StdioRequest)
    language = language_of(request, asked.language)
    checks_in = language_of(request, asked.checker.language, "checker.language") if asked.checker else None
    async with request.app[SERVICE].drain.work():
        return json_reply(await stdio.grade(session_of(request, asked.sandbox_profile), asked, language, checks_in))


async def _function_problem(request: web.Request) -> tuple[FunctionRequest, function.Problem]:
    asked = await read(request, FunctionRequest)
    language = language_of(request, asked.language)
    return asked, await asyncio.to_thread(lambda: function.problem_of(with_cases_parsed(asked), language))


@routes.post(f"{BASE}/grade/function")
async def grade_function(request: web.Request) -> web.Response:
    asked, problem = await _function_problem(request)
    session = session_of(request, asked.sandbox_profile)
    async with request.app[SERVICE].drain.work():
        return json_reply(await function.grade(session, problem, asked.stop_on_failure, asked.preview))


@routes.post(f"{BASE}/problems/verify")
async def verify_problem(request: web.Request) -> web.Response:
    asked, problem = await _function_problem(request)
    session = session_of(request, asked.sandbox_profile)
    async with request.app[SERVICE].drain.work():
        report = await function.grade(session, problem, stop_on_failure=False, preview=True)
    findings = await asyncio.to_thread(list, verify.findings_of(problem, report))
    return json_reply(VerifyReply(not findings, findings, report))


@routes.post(f"{BASE}/problems/starter")
async def starter(request: web.Request) -> web.Response:
    asked = await read(request, StarterRequest)
    signature = signature_of(asked.function)
    skeleton = FunctionCase(
        input={param.name: param.type.empty() for param in signature.params},
        expected={} if signature.returns.kind == "void" else {"result": signature.returns.empty()},
    )
    language = language_of(request, asked.language, installed=False)
    return json_reply(StarterReply(function_harness.starter_of(language, signature), skeleton))


@routes.post(f"{BASE}/grade/resolver")
async def grade_resolver(request: web.Request) -> web.Response:
    asked = await read(request, ResolverRequest)
    session, language = session_of(request, asked.sandbox_profile), language_of(request, asked.language)
    problem = await asyncio.to_thread(resolver.Problem, session, asked, language)
    async with request.app[SERVICE].drain.work():
        output = await problem.grade()
    return (
        web.Response(body=output, content_type="application/json") if isinstance(output, bytes) else json_reply(output)
    )


@routes.post(f"{BASE}/grade/assertions")
async def grade_assertions(request: web.Request) -> web.Response:
    asked = await read(request, AssertionsRequest)
    session, language = session_of(request, asked.sandbox_profile), language_of(request, asked.language)
    assembly = await asyncio.to_thread(Assembly, asked, language)
    async with request.app[SERVICE].drain.work():
        return json_reply(await assertions.grade(session, asked, language, assembly))
