"""Piston's routes over plain HTTP."""

from itertools import pairwise
from typing import Any
from urllib.parse import parse_qs

import msgspec
from aiohttp import web
from msgspec import UNSET
from msgspec.structs import asdict, replace

from contracts.errors import InputError
from contracts.piston import ExecutionReply, Package, StageReply
from contracts.plan import TaskResult
from proxy.api import bodies, single_runs
from proxy.api.context import SERVICE
from proxy.api.encoding import encoded
from proxy.api.piston import path_of, runtimes
from proxy.api.piston.endings import ending_of
from proxy.api.piston.requests import MAX_FILES, MAX_WORDS, run_of, text_of
from proxy.api.replies import RefusedError, json_reply
from proxy.api.single_runs import Run, Stages
from proxy.concurrency.threads import compute
from proxy.programs import program
from proxy.service.service import Service

routes = web.RouteTableDef()
DECODER = msgspec.json.Decoder(dict[str, Any])


@routes.get(path_of("runtimes"))
async def list_runtimes(request: web.Request) -> web.Response:
    catalogue = request.app[SERVICE].catalogue
    return json_reply([runtimes.runtime_of(language, catalogue) for language in runtimes.installed(catalogue)])


@routes.get(path_of("packages"))
async def list_packages(request: web.Request) -> web.Response:
    catalogue = request.app[SERVICE].catalogue
    known = {
        each.key: runtimes.runtime_of(each, catalogue) for each in catalogue.by_key.values() if each.kind != "project"
    }
    here = {language.key for language in runtimes.installed(catalogue)}
    return json_reply([Package(each.language, each.version, key in here) for key, each in known.items()])


@routes.post(path_of("packages"))
@routes.delete(path_of("packages"))
async def change_packages(request: web.Request) -> web.Response:
    raise RefusedError(403, "forbidden", "Languages are installed on the server, with: judgeport images build")


def _form(sent: bytes) -> dict[str, Any]:
    try:
        fields = parse_qs(sent.decode(), keep_blank_values=True, errors="strict", max_num_fields=MAX_FILES + MAX_WORDS)
    except ValueError as error:
        raise InputError(f"The form cannot be read: {error}") from None
    return {name: values if name in ("files", "args") else values[-1] for name, values in fields.items()}


def _asked(sent: bytes, content_type: str, service: Service) -> tuple[object, Run]:
    """The user, and the run. `curl -d` calls its JSON a form."""
    is_form = content_type == "application/x-www-form-urlencoded" and b"{" not in sent[:100].partition(b"=")[0]
    body = _form(sent) if is_form else bodies.decode(sent, DECODER)
    run = run_of(body, service.catalogue, service.settings, service.settings.limits.task)
    stdin = "" if body.get("stdin") is None else text_of(body["stdin"])
    task = replace(run.task, stdin=stdin.removesuffix("\n").encode() + b"\n", keeps_order=True)
    return body.get("user"), run._replace(task=task)


def _in_order(result: TaskResult) -> bytes:
    """The streams take turns, stdout first. Each turn ends where its stream had got to by then."""
    streams = result.stdout, result.stderr
    ends = [0, 0, *result.turns, *(len(streams[(len(result.turns) + more) % 2]) for more in (0, 1))]
    spans = {side: list(pairwise(ends[side::2])) for side in (0, 1)}
    return b"".join(streams[at % 2][slice(*spans[at % 2][at // 2])] for at in range(len(ends) - 2))


def _reply(run: Run, stages: Stages, service: Service) -> ExecutionReply:
    """A compiler's messages go in `stderr`, where editors look. After a failed compile, `run` is a copy of it."""
    language, replies = run.code.language, []
    if result := stages.compile:
        said = program.compile_output(language, result).decode(errors="replace")
        ending = ending_of(language, run.compile_limits, result)
        replies.append(StageReply(stdout="", stderr=said, output=said, **asdict(ending)))
    if result := stages.run:
        stdout, stderr, output = (
            text.decode(errors="replace") for text in (result.stdout, result.stderr, _in_order(result))
        )
        ending = ending_of(language, run.task.limits, result)
        replies.append(StageReply(stdout=stdout, stderr=stderr, output=output, **asdict(ending)))
    runtime = runtimes.runtime_of(language, service.catalogue)
    return ExecutionReply(runtime.language, runtime.version, replies[-1], replies[0] if stages.compile else UNSET)


@routes.post(path_of("execute"))
async def execute(request: web.Request) -> web.Response:
    service, sent = request.app[SERVICE], await single_runs.body_of(request)
    user, run = await compute(lambda: _asked(sent, request.content_type, service), slow=bodies.is_large(request))
    stages = await single_runs.stages_of(request, "piston", user, run)
    reply = await compute(lambda: _reply(run, stages, service), slow=stages.size_bytes > bodies.QUICK_BYTES)
    return json_reply(await encoded(reply, 2 * stages.size_bytes))
