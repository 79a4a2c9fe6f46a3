"""Stored submissions as replies, with the fields that were asked for."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

import msgspec
from aiohttp import web

from contracts.judge0 import Record
from contracts.judge0_wire import Paging
from proxy.api import encoding
from proxy.api.bodies import QUICK_BYTES
from proxy.api.context import ROOM, SERVICE
from proxy.api.judge0.params import Params, text_of
from proxy.api.replies import RefusedError
from proxy.concurrency.threads import compute
from proxy.judge0 import fields
from proxy.store.submissions import GROUP_BYTES, Parts

Shown = dict[str, object]
MAX_FIELD_NAMES = 100
GROUP_TOKENS = 500
QUICK_FIELDS = 2000
COPIES = 3
"""Of a record: as the store gives it, as it is shown, and encoded."""


def requested_fields(params: Params) -> list[str]:
    if "fields" not in params:
        return list(fields.DEFAULT)
    names = [name for word in text_of(params.get("fields")).split(",", MAX_FIELD_NAMES) if (name := word.strip())]
    if invalid := [name[:80] for name in names if name != "*" and name not in fields.KNOWN]:
        raise RefusedError(400, "bad_request", f"invalid fields: [{', '.join(invalid)}]")
    wanted = {*names, *(fields.ALL if "*" in names else ())} or set(fields.DEFAULT)
    return [name for name in fields.KNOWN if name in wanted]


def parts_for(names: list[str]) -> Parts:
    return Parts(submission=not fields.OF_SUBMISSION.isdisjoint(names), filesystem=fields.FILESYSTEM in names)


def _size_of(record: Record) -> int:
    result, sent = record.result, record.submission
    large = [result.stdout, result.stderr, result.compile_output, *(record.filesystem or {}).values()]
    if sent:
        large += sent.source_code, sent.stdin, sent.expected_output, sent.additional_files
    return sum(map(len, filter(None, large)))


def _room_for(records: dict[str, Record]) -> int:
    return COPIES * sum(map(_size_of, records.values()))


async def find(request: web.Request, tokens: Sequence[str], parts: Parts) -> dict[str, Record]:
    store, room = request.app[SERVICE].submissions, request[ROOM]
    if not parts.filesystem:
        return await room.load(partial(store.find, tokens, parts), _room_for)
    await room.for_stored(COPIES * sum((await store.sizes(tokens, parts)).values()))
    return await store.find(tokens, parts)


async def _shown(request: web.Request, records: Sequence[Record], names: list[str], encoded: bool) -> list[Shown]:
    def show() -> list[Shown]:
        return [fields.show(record, names, encoded, request.app[SERVICE].judge.zip_of) for record in records]

    large = len(records) * len(names) > QUICK_FIELDS or sum(map(_size_of, records)) > QUICK_BYTES
    return await compute(show, slow=large or fields.FILESYSTEM in names)


async def one(request: web.Request, record: Record, names: list[str], encoded: bool, is_new: bool = False) -> bytes:
    (shown,) = await _shown(request, [record], names, encoded)
    # Judge0 answers text that is not ASCII with the token, asked for or not, so that the client
    # can read the exact bytes in base64. That way stays open.
    if is_new and any(isinstance(value, str) and not value.isascii() for value in shown.values()):
        shown["token"] = record.token
    return await encoding.encoded(shown, _size_of(record))


async def many(
    request: web.Request, tokens: Sequence[str], names: list[str], encoded: bool, meta: Paging | None = None
) -> web.Response:
    """An unknown token is a null. A large reply is sent a group at a time, and is never whole in memory."""
    store, parts, room = request.app[SERVICE].submissions, parts_for(names), request[ROOM]
    few = len(tokens) <= GROUP_TOKENS and not parts.filesystem
    small = await room.load(partial(store.find_small, tokens, parts), _room_for) if few else {}
    all_small = small.keys() >= set(tokens)  # as with nearly every poll, which so costs one query
    groups = [list(tokens)]
    if not all_small:
        small.clear()
        slices = (tokens[at : at + GROUP_TOKENS] for at in range(0, len(tokens), GROUP_TOKENS))
        groups = [group for some in slices for group in await store.in_groups(some, parts)]
    if len(groups) > 1:
        await room.for_loads(COPIES * GROUP_BYTES)

    async def pieces() -> AsyncIterator[bytes | memoryview]:
        for number, group in enumerate(groups):
            found = small if all_small else await find(request, group, parts)
            shown = dict(zip(found, await _shown(request, list(found.values()), names, encoded), strict=True))
            yield b"," if number else b'{"submissions":['
            size_bytes = sum(_size_of(found[token]) for token in group if token in found)
            yield memoryview(await encoding.encoded([shown.get(token) for token in group], size_bytes))[1:-1]
        yield b'],"meta":%b}' % msgspec.json.encode(meta) if meta else b"]}"

    body = pieces() if len(groups) > 1 else b"".join([piece async for piece in pieces()])
    return web.Response(body=body, content_type="application/json", charset="utf-8")
