"""What the routes of stored problems share in reading a request."""

import difflib
import re

from aiohttp import web

from contracts.errors import InputError, NoSuchProblemError
from contracts.plan import KIB
from proxy.api import bodies
from proxy.api.context import CALLER, SERVICE
from proxy.api.faber import BASE
from proxy.api.replies import RefusedError
from proxy.problems.library import Revision
from proxy.store.blobs import BlobGoneError

ONE = f"{BASE}/problems/{{id}}"
ID = re.compile(r"(?!(?:\.+|starter|verify)\Z)[A-Za-z0-9._-]{1,100}")
NO_BODY = bodies.Allowance(64 * KIB, "the most for a route that takes no body")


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


def choice_in(query: dict[str, str], name: str, *choices: str) -> str:
    """The first is the default."""
    if (chosen := query.get(name, choices[0]).strip().lower()) not in choices:
        raise InputError(f"`{name}` is one of: {', '.join(choices)}")
    return chosen


def flag_in(query: dict[str, str], name: str, default: bool) -> bool:
    return choice_in(query, name, "true", "1", "false", "0") in ("true", "1") if name in query else default


def is_preview(request: web.Request, query: dict[str, str]) -> bool:
    """With no keys everyone is an author, and a frontend must still be able to pass a reply on as it is."""
    if preview := flag_in(query, "preview", default=request[CALLER].is_author and bool(request[CALLER].label)):
        check_author(request)
    return preview


async def check_no_body(request: web.Request) -> None:
    """Some clients send an empty value with every POST."""
    if b"".join((await bodies.read(request, NO_BODY)).split()) not in (b"", b"{}", b"null"):
        raise InputError("This route takes no body, so its fields would change nothing")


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
