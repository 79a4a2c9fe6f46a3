"""What the routes of stored problems share in reading a request."""

import difflib
import re

from aiohttp import web

from contracts.errors import InputError, NoSuchProblemError
from proxy.api.context import CALLER, SERVICE
from proxy.api.faber import BASE
from proxy.api.replies import RefusedError
from proxy.problems.library import Revision
from proxy.store.blobs import BlobGoneError

ONE = f"{BASE}/problems/{{id}}"
ID = re.compile(r"(?!(?:\.+|starter|verify)\Z)[A-Za-z0-9._-]{1,100}")


def check_author(request: web.Request) -> None:
    if not request[CALLER].is_author:
        has_authors = request.app[SERVICE].settings.access.author_key
        advice = "Send one of AUTHOR_KEY" if has_authors else "This server has none: set AUTHOR_KEY, and send that key"
        raise RefusedError(403, "forbidden", f"This route needs an author's key. {advice}.")


def id_of(request: web.Request) -> str:
    if not ID.fullmatch(request.match_info["id"]):
        raise NoSuchProblemError
    return request.match_info["id"]


def query_of(request: web.Request, *names: str) -> dict[str, str]:
    """A parameter that would change nothing is refused."""
    for name in request.query.keys() - names:
        meant = "".join(f"Did you mean `{each}`? " for each in difflib.get_close_matches(name.lower(), names, n=1))
        raise InputError(f"{name[:40]!r} is not a parameter. {meant}This route takes: {', '.join(names) or 'none'}")
    return dict(request.query)


async def current(request: web.Request) -> tuple[int, Revision]:
    """With its number."""
    service = request.app[SERVICE]
    head = await service.revisions.current(id_of(request))
    try:
        return head.number, await service.library.revision(head.content_hash)
    except BlobGoneError:
        if head == await service.revisions.current(head.problem):
            raise
        return await current(request)
