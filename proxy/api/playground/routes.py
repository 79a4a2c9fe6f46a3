"""The page and its files. They hold nothing of the server's, and so need no key."""

from pathlib import Path

from aiohttp import hdrs, web

routes = web.RouteTableDef()

STATIC = Path(__file__).with_name("static")
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}
FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in TYPES}
PAGE = FILES.pop("index.html")
HEADERS = {
    "Cache-Control": "no-cache",  # or an upgrade could leave a browser with modules of two versions
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "style-src-attr 'unsafe-inline'",  # Chromium writes one when a selection in the editor is typed over
}


def _reply(path: Path) -> web.FileResponse:
    return web.FileResponse(path, headers=HEADERS | {"Content-Type": f"{TYPES[path.suffix]}; charset=utf-8"})


@routes.get("/", name="playground")
async def page(request: web.Request) -> web.FileResponse:
    return _reply(PAGE)


@routes.get("", name="playground_without_slash")
async def without_slash(request: web.Request) -> web.Response:
    """`/classes/NAME`. The page's links are relative, and so is this one, as a proxy may have added to the path."""
    return web.Response(status=302, headers={hdrs.LOCATION: f"./{request.url.raw_name}/"})


@routes.get("/docs/", name="playground_to_reference")
async def to_reference(request: web.Request) -> web.Response:
    return web.Response(status=302, headers={hdrs.LOCATION: "../docs"})


@routes.get("/playground/{name:.+}", name="playground_file")
async def file(request: web.Request) -> web.FileResponse:
    if not (path := FILES.get(request.match_info["name"])):
        raise web.HTTPNotFound
    return _reply(path)
