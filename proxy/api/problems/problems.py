"""The routes that store, show, verify and delete a problem."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, Literal, get_args

import msgspec
import structlog
from aiohttp import web

from contracts.errors import InputError
from contracts.grading import ProblemLimits
from contracts.plan import MIB
from contracts.problems import MAX_PACKAGE_BYTES
from contracts.problems_wire import FunctionUpload, ProblemList, ProblemSummary, Upload, VerificationReply
from proxy.api import bodies
from proxy.api.context import ROOM, SERVICE
from proxy.api.faber import BASE
from proxy.api.grading.requests import MAX_VALUES, VALUES_WEIGHT, allowance_of, check_raw_editors, decoded
from proxy.api.jobs import executing
from proxy.api.problems.requests import ID, ONE, check_author, check_no_body, current, id_of, is_preview, query_of
from proxy.api.replies import RefusedError, json_reply
from proxy.packages.reading import read_package
from proxy.problems import reports, uploading
from proxy.problems.spool import Spool
from proxy.problems.uploading import Draft
from proxy.problems.verifying import Jury

log = structlog.get_logger()
routes = web.RouteTableDef()

UNSTATED = "application/octet-stream"
"""Also that of a request with no Content-Type, as `curl -T` sends."""
ZIP_TYPES = ("application/zip", "application/x-zip-compressed", UNSTATED)
ZIP = bodies.Allowance(MAX_PACKAGE_BYTES, "the most for a package", framing_bytes=64 * MIB)
FOR_AUTHORS = ("solutions", "outline")
SHAPES = {get_args(shape.__annotations__["kind"])[0]: shape for shape in get_args(Upload)}


class _OfKind(msgspec.Struct):
    kind: Literal["stdio", "function", "resolver", "assertions", "tests"]


@contextmanager
def _scratch() -> Iterator[BinaryIO]:
    """It has no name, so a crash leaves nothing behind."""
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except ConnectionError:
        raise
    except OSError as error:
        log.error("upload_failed", cause=str(error), folder=tempfile.gettempdir())
        raise RefusedError(507, "store_full", "The server has no room in TMPDIR to unpack this") from None


def _of_json(request: web.Request, body: bytes, spool: Spool) -> Draft:
    if body.startswith(b"PK"):
        raise RefusedError(400, "malformed_json", "The body is a zip. Send it with Content-Type: application/zip")
    upload = decoded(body, SHAPES[bodies.decode(body, msgspec.json.Decoder(_OfKind), MAX_VALUES).kind])
    if isinstance(upload, FunctionUpload):
        check_raw_editors(upload)
    return uploading.of_json(upload, spool, request.app[SERVICE].catalogue)


async def _draft(request: web.Request, spool: Spool) -> Draft:
    service, allowance = request.app[SERVICE], allowance_of(request, VALUES_WEIGHT)
    if request.content_type not in ZIP_TYPES:
        return await asyncio.to_thread(_of_json, request, await bodies.read(request, allowance), spool)
    with _scratch() as archive:
        await bodies.save(request, ZIP, archive)
        maxima, size = service.settings.limits.problem_maxima, archive.tell()
        archive.seek(0)
        if request.content_type == UNSTATED and not archive.read(2).startswith(b"PK"):
            allowance.check(size)
            await request[ROOM].for_body(size, allowance.weight)
            archive.seek(0)
            return await asyncio.to_thread(lambda: _of_json(request, archive.read(), spool))
        package = await asyncio.to_thread(read_package, archive, spool.keep, service.catalogue, maxima)
    if not isinstance(package, bytes):
        return uploading.of_package(package)
    allowance.check(len(package))
    await request[ROOM].for_body(len(package), allowance.weight)
    return await asyncio.to_thread(_of_json, request, package, spool)


@routes.put(ONE)
async def put(request: web.Request) -> web.Response:
    check_author(request)
    query_of(request)
    if not ID.fullmatch(problem := request.match_info["id"]):
        raise InputError("An id is up to 100 letters, digits, '.', '_' and '-', and is not `starter` or `verify`")
    service, jobs = request.app[SERVICE], partial(executing, request, "upload", None)
    with _scratch() as file:
        draft = await _draft(request, spool := Spool(file))
        reply, replaces = await uploading.upload(service.bench, service.revisions, jobs, problem, draft, spool)
    return json_reply(reply, 200 if replaces else 201)


@routes.get(f"{BASE}/problems")
async def listing(request: web.Request) -> web.Response:
    query_of(request)
    heads = await request.app[SERVICE].revisions.listing()
    found = [ProblemSummary(id=head.problem, revision=head.number, kind=head.kind, title=head.title) for head in heads]
    return json_reply(ProblemList(found))


@routes.get(ONE)
async def show(request: web.Request) -> web.Response:
    service, preview = request.app[SERVICE], is_preview(request, query_of(request, "preview"))
    number, shown = await request[ROOM].load(
        partial(service.revisions.shown, id_of(request)), lambda found: len(found[1])
    )
    fields = reports.FIELDS.decode(shown)
    if not preview:
        fields = {name: value for name, value in fields.items() if name not in FOR_AUTHORS}
    limits = uploading.limits_in_force(service.bench, msgspec.json.decode(fields["limits"], type=ProblemLimits))
    return json_reply(fields | {"revision": number, "limits": limits})


@routes.delete(ONE)
async def delete(request: web.Request) -> web.Response:
    check_author(request)
    query_of(request)
    await request.app[SERVICE].revisions.delete(id_of(request))
    return web.Response(status=204)


@routes.post(f"{ONE}/verify")
async def verify(request: web.Request) -> web.Response:
    check_author(request)
    name = query_of(request, "solution").get("solution")
    await check_no_body(request)
    number, revision = await current(request)
    if not (solutions := [each for each in revision.solutions if name in (None, each.name)]):
        raise InputError("The problem has no solution of this name" if name else "The problem has no `solutions`")
    jury = Jury(request.app[SERVICE].bench, partial(executing, request, "verify", None))
    replies = [await jury.verified(revision, solution) for solution in solutions]
    return json_reply(VerificationReply({reply.ok for reply in replies} - {None} == {True}, number, replies))
