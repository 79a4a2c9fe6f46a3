"""The file store's routes."""

import re
from collections.abc import Collection
from urllib.parse import quote

from aiohttp import hdrs, web

from contracts.faber import FileListing, StoredFile
from proxy.api import bodies
from proxy.api.context import CALLER, ROOM, SERVICE
from proxy.api.faber import BASE
from proxy.api.replies import RefusedError, json_reply
from proxy.store.files import NOBODY

routes = web.RouteTableDef()

BINARY = "application/octet-stream"
MAX_LABEL = 255


def owner_of(request: web.Request) -> str:
    return request[CALLER].key if request[CALLER].label else NOBODY


async def fetch(request: web.Request, ids: Collection[str]) -> dict[str, tuple[StoredFile, bytes]]:
    return await request.app[SERVICE].files.fetch(owner_of(request), ids, request[ROOM].for_stored)


def _label(text: str | None, default: str) -> str:
    """A name or type that is safe to store, and to send back in a header."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "", text or "")[:MAX_LABEL] or default


def _not_found() -> RefusedError:
    return RefusedError(404, "file_not_found", "No file has this id. It may have expired: FABER_STORE_TTL_SECS")


@routes.post(f"{BASE}/file")
async def upload(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    allowance = bodies.Allowance(service.settings.faber.upload_file_limit_bytes, "UPLOAD_FILE_LIMIT_BYTES")
    sent = [(part, content) for part, content in await bodies.parts(request, allowance) if part.name == "file"]
    if len(sent) != 1:
        raise RefusedError(400, "malformed_body", f"Expected one multipart field named `file`, got {len(sent)}")
    ((part, content),) = sent
    content_type = _label(part.headers.get(hdrs.CONTENT_TYPE), BINARY)
    filename = _label(part.filename, "file")
    async with service.drain.work():
        return json_reply(await service.files.add(owner_of(request), content, filename, content_type))


@routes.get(f"{BASE}/file")
async def listing(request: web.Request) -> web.Response:
    return json_reply(FileListing(await request.app[SERVICE].files.listing(owner_of(request))))


@routes.get(f"{BASE}/file/{{id}}")
async def download(request: web.Request) -> web.Response:
    file_id = request.match_info["id"]
    if not (found := (await fetch(request, [file_id])).get(file_id)):
        raise _not_found()
    details, content = found
    name = quote(details.filename, safe="")
    disposition = f"attachment; filename=\"{name}\"; filename*=UTF-8''{name}"
    return web.Response(
        body=content, headers={"Content-Type": details.content_type, "Content-Disposition": disposition}
    )


@routes.delete(f"{BASE}/file/{{id}}")
async def delete(request: web.Request) -> web.Response:
    if not await request.app[SERVICE].files.delete(owner_of(request), request.match_info["id"]):
        raise _not_found()
    return web.Response(status=204)
