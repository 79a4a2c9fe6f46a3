"""Resolver problems: the author's own script writes the reply, or else the standard resolver makes it."""

import asyncio
import re

import msgspec

from contracts.grading import ResolverReply, ResolverRequest
from contracts.jobs import Verdict
from contracts.languages import Language
from proxy.grading import feedback, reports
from proxy.grading.resolver import custom_resolver, standard_resolver
from proxy.grading.resolver.resolver_harness import (
    NoProgramError,
    NoResultsError,
    Problem,
)
from proxy.grading.session import Session

UNREAD = "resolved"
"""For the log, as a custom resolver's reply is its own."""


def _explained(problem: Problem, error: str) -> str:
    """With what pasting did to the source, if anything, before it."""
    place = re.escape(problem.harness.student_file) + r"\D{1,8}(\d{1,9})"
    lines = list(map(int, re.findall(place, error)))
    cause = feedback.pasted(problem.source.decode(), failed_to_parse=bool(lines), error_lines=lines)
    return f"{cause}\n{error}" if cause else error


async def grade(session: Session, request: ResolverRequest, language: Language) -> bytes:
    """The reply's JSON. From a custom resolver, it is its file, byte for byte."""
    problem = await asyncio.to_thread(Problem, request, language)
    failure = Verdict.RUNTIME_ERROR
    try:
        if problem.resolver in problem.files:
            session.execution.verdict = UNREAD
            return await custom_resolver.grade(session, problem)
        reply = await standard_resolver.grade(session, problem)
    except NoResultsError as error:
        failure = Verdict.COMPILE_ERROR if isinstance(error, NoProgramError) else failure
        reply = ResolverReply([], 0.0, await asyncio.to_thread(_explained, problem, str(error)))
    session.execution.verdict = failure if reply.err else reports.right_if(reply.correct == 1)
    return msgspec.json.encode(reply)
