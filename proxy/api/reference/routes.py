"""GET /openapi.json and /docs. Each is made when it is first asked for, so that a start does not pay for it."""

import asyncio
from functools import cache

import msgspec
from aiohttp import web

from proxy.api.context import SERVICE
from proxy.api.reference.script import POLICY
from proxy.settings.server import AccessSettings

routes = web.RouteTableDef()


@cache
def _document(base: str, access: AccessSettings) -> bytes:
    from proxy.api.reference.document import document_of

    return msgspec.json.encode(document_of(base, access.authn_header, access.authz_header))


@cache
def _page(base: str, access: AccessSettings) -> str:
    from proxy.api.reference.page import page_of

    return page_of(msgspec.json.decode(_document(base, access)))


def _asked(request: web.Request) -> tuple[str, AccessSettings]:
    return request.path.rpartition("/")[0], request.app[SERVICE].settings.access


@routes.get("/openapi.json", name="openapi")
async def openapi(request: web.Request) -> web.Response:
    return web.Response(body=await asyncio.to_thread(_document, *_asked(request)), content_type="application/json")


@routes.get("/docs", name="reference")
async def reference(request: web.Request) -> web.Response:
    return web.Response(text=await asyncio.to_thread(_page, *_asked(request)), content_type="text/html", headers=POLICY)
