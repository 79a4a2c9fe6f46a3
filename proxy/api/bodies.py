"""Reading request bodies, so that one too large or too intricate is refused before it costs memory."""

import codecs
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import TypeVar

import msgspec
from aiohttp import BodyPartReader, http_exceptions, web

from contracts.errors import InputError
from proxy.api.replies import RefusedError

T = TypeVar("T")

MAX_DEPTH = 200
MAX_VALUES = 200_000
MAX_PARTS = 100
QUICK_BYTES = 100_000
NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
DEPTH_CHANGE = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


class Allowance:
    """The bytes that a body may still have."""

    def __init__(self, limit_bytes: int, setting: str) -> None:
        self._left = limit_bytes
        self._message = f"The request is too large: {setting} is {limit_bytes}"

    def check(self, size: int) -> None:
        if size > self._left:
            raise RefusedError(413, "payload_too_large", self._message)

    def spend(self, chunk: bytes) -> bytes:
        self.check(len(chunk))
        self._left -= len(chunk)
        return chunk


@contextmanager
def _malformed(what: str) -> Iterator[None]:
    try:
        yield
    except (
        *(web.RequestPayloadError, http_exceptions.HttpProcessingError, ConnectionError),
        *(ValueError, LookupError, AssertionError, RuntimeError),  # aiohttp's multipart reader
    ) as error:
        raise RefusedError(400, "malformed_body", f"The body is not {what}: {error}") from None


async def read(request: web.Request, allowance: Allowance) -> bytes:
    allowance.check(request.content_length or 0)
    with _malformed("whole"):
        return b"".join([allowance.spend(chunk) async for chunk in request.content.iter_any()])


def is_large(request: web.Request) -> bool:
    """Whether work on the body that has been read should move off the event loop."""
    return request.content.total_bytes > QUICK_BYTES


async def parts(request: web.Request, allowance: Allowance) -> AsyncIterator[tuple[BodyPartReader, bytes]]:
    with _malformed("multipart/form-data"):
        if request.content_type != "multipart/form-data":
            raise ValueError(f"its Content-Type is {request.content_type[:80]}")
        count = 0
        async for part in await request.multipart():
            count += 1
            if count > MAX_PARTS or not isinstance(part, BodyPartReader):
                raise ValueError(f"expected at most {MAX_PARTS} plain parts")
            _ = part.name, part.filename  # parsed on first use, which can fail
            chunks = []
            while not part.at_eof():
                chunks.append(allowance.spend(await part.read_chunk(2**18)))
            yield part, b"".join(chunks)


def _check_shape(body: bytes, max_values: int) -> None:
    """A few bytes of JSON can become a large object, so values are counted before any is made."""
    if len(body) <= max_values and body.count(b"[") + body.count(b"{") <= MAX_DEPTH:
        return
    max_strings = min(max_values, 2_000_000)
    pieces = body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', 2 * max_strings + 1)
    structure = b"".join(pieces[::2])
    brackets = structure.translate(None, NOT_BRACKETS)
    too_many = len(pieces) > 2 * max_strings + 1 or structure.count(b",") + len(brackets) // 2 > max_values
    if any(depth > MAX_DEPTH for depth in accumulate(map(DEPTH_CHANGE.__getitem__, brackets[: 2 * max_values]))):
        raise InputError(f"The body is nested more than {MAX_DEPTH} levels deep")
    if too_many:
        raise RefusedError(413, "payload_too_large", f"The body has more than {max_values} JSON values")


def decode(body: bytes, decoder: msgspec.json.Decoder[T], max_values: int = MAX_VALUES) -> T:
    body = body.removeprefix(codecs.BOM_UTF8)
    _check_shape(body, max_values)
    try:
        return decoder.decode(body)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise RefusedError(400, "malformed_json", f"The body is not JSON in UTF-8: {error}") from None
