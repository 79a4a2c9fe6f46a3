"""Reading request bodies, so that one too large or too intricate is refused before it costs memory."""

import asyncio
import codecs
import io
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import BinaryIO, NamedTuple, TypeVar

import msgspec
from aiohttp import BodyPartReader, MultipartReader, StreamReader, hdrs, http_exceptions, web
from aiohttp.base_protocol import BaseProtocol
from aiohttp.compression_utils import BrotliDecompressor, DecompressionBaseHandler, ZLibDecompressor, ZSTDDecompressor

from contracts.errors import InputError
from contracts.plan import KIB, MIB
from proxy.api.admission.budget import SMALL_BYTES
from proxy.api.admission.deadlines import extended
from proxy.api.context import ROOM, SERVICE
from proxy.api.replies import RefusedError

T = TypeVar("T")

MAX_DEPTH = 200
MAX_VALUES = 200_000
MAX_PARTS = 100
QUICK_BYTES = 100_000
PIECE_BYTES = 256 * KIB
NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
DEPTH_CHANGE = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


class Allowance(NamedTuple):
    limit_bytes: int
    setting: str
    weight: int = 3
    """The most bytes that the route holds for each byte of body."""
    framing_bytes: int = 0
    """What the body may have beside the limit."""

    def check(self, size: int) -> None:
        if size > self.limit_bytes + self.framing_bytes:
            message = f"The request is too large: {self.setting} is {self.limit_bytes}"
            raise RefusedError(413, "payload_too_large", message)


@contextmanager
def _malformed(what: str) -> Iterator[None]:
    try:
        yield
    except (
        *(web.RequestPayloadError, http_exceptions.HttpProcessingError, ConnectionError),
        *(ValueError, LookupError, AssertionError, RuntimeError),  # aiohttp's multipart reader
    ) as error:
        raise RefusedError(400, "malformed_body", f"The body is not {what}: {error}") from None


async def _received(request: web.Request, allowance: Allowance) -> AsyncIterator[bytes]:
    """Only the time spent waiting for the client counts against it."""
    content, loop = request.content, asyncio.get_running_loop()
    left = seconds = request.app[SERVICE].settings.server.client_timeout_ms / 1000
    while not content.at_eof():
        deadline = loop.time() + left
        try:
            with _malformed("whole"):
                if not (piece := content.read_nowait()):
                    async with asyncio.timeout_at(deadline):
                        piece = await content.readany()
        except TimeoutError:
            message = f"The body came too slowly: CLIENT_TIMEOUT_MS is {round(seconds * 1000)}"
            raise RefusedError(408, "request_timeout", message) from None
        left = extended(deadline - loop.time(), len(piece), seconds)
        allowance.check(content.total_bytes)
        if piece:
            yield piece


def _decompressor(encoding: str, first_byte: int) -> DecompressionBaseHandler:
    if encoding in ("gzip", "deflate"):  # some clients leave out the zlib header that deflate should have
        return ZLibDecompressor(encoding, suppress_deflate_header=encoding == "deflate" and first_byte & 0xF != 8)
    return BrotliDecompressor() if encoding == "br" else ZSTDDecompressor()


async def _inflated(pieces: AsyncIterator[bytes], encoding: str) -> AsyncIterator[bytes]:
    decompressor, broken = None, RefusedError(400, "malformed_body", f"The body cannot be inflated as {encoding}")
    async for piece in pieces:
        while piece or (decompressor and decompressor.data_available):
            try:
                decompressor = decompressor or _decompressor(encoding, piece[0])
                inflated, piece = decompressor.decompress_sync(piece, SMALL_BYTES), b""
            except Exception:  # each library has its own
                raise broken from None
            yield inflated
            await asyncio.sleep(0)
    if encoding == "deflate" and isinstance(decompressor, ZLibDecompressor) and not decompressor.eof:
        raise broken


async def read(request: web.Request, allowance: Allowance) -> bytes:
    """A large body waits for room once its start has come, so a client that only promises one holds none. If its
    length is not known, it takes room for the longest, and gives back the rest."""
    room, content, length = request[ROOM], request.content, request.content_length
    allowance.check(length or 0)
    encoding = request.headers.get(hdrs.CONTENT_ENCODING, "").lower()
    if content.is_eof() and not encoding and length and length <= SMALL_BYTES:
        await room.for_body(length, allowance.weight)
        return content.read_nowait()
    pieces, body = _received(request, allowance), io.BytesIO()
    if encoding in ("gzip", "deflate", "br", "zstd"):
        pieces, length = _inflated(pieces, encoding), None
    async for piece in pieces:
        allowance.check(size := body.tell() + len(piece))
        if body.tell() <= SMALL_BYTES < size:
            await room.for_body(length or max(allowance.limit_bytes, size), allowance.weight)
        body.write(piece)
    await room.for_body(body.tell(), allowance.weight)
    return body.getvalue()


async def save(request: web.Request, allowance: Allowance, file: BinaryIO) -> None:
    """For a body that is too large to hold, and is compressed already."""
    allowance.check(request.content_length or 0)
    if request.headers.get(hdrs.CONTENT_ENCODING, "identity").lower() != "identity":
        raise RefusedError(400, "malformed_body", "Send a zip with no Content-Encoding")
    await request[ROOM].for_body(SMALL_BYTES, allowance.weight)
    async for piece in _received(request, allowance):
        await asyncio.to_thread(file.write, piece)


def is_large(request: web.Request) -> bool:
    """Whether work on the body that has been read should move off the event loop."""
    return request.content.total_bytes > QUICK_BYTES or hdrs.CONTENT_ENCODING in request.headers


async def parts(request: web.Request, allowance: Allowance) -> list[tuple[BodyPartReader, bytes]]:
    """The limit is on what the parts hold."""
    with _malformed("multipart/form-data"):
        if request.content_type != "multipart/form-data":
            raise ValueError(f"its Content-Type is {request.content_type[:80]}")
    body = await read(request, allowance._replace(framing_bytes=MIB))
    stream = StreamReader(BaseProtocol(asyncio.get_running_loop()), sys.maxsize)
    for at in range(0, len(body), PIECE_BYTES):
        stream.feed_data(body[at : at + PIECE_BYTES])
        await asyncio.sleep(0)
    stream.feed_eof()
    del body
    found: list[tuple[BodyPartReader, bytes]] = []
    with _malformed("multipart/form-data"):
        async for part in MultipartReader(request.headers, stream):
            if len(found) == MAX_PARTS or not isinstance(part, BodyPartReader):
                raise ValueError(f"expected at most {MAX_PARTS} plain parts")
            _ = part.name, part.filename  # parsed on first use, which can fail
            content = io.BytesIO()
            while not part.at_eof():
                content.write(await part.read_chunk(PIECE_BYTES))
                await asyncio.sleep(0)
            found.append((part, content.getvalue()))
    allowance.check(sum(len(content) for _, content in found))
    return found


def _check_shape(body: bytes, max_values: int) -> None:
    """A few bytes of JSON can become a large object, so values are counted before any is made. It goes a piece at
    a time, as a thread gives way to the event loop only between calls."""
    if len(body) <= min(max_values, PIECE_BYTES) and body.count(b"[") + body.count(b"{") <= MAX_DEPTH:
        return
    quotes = commas = brackets = depth = 0
    escape = b""
    for at in range(0, len(body), PIECE_BYTES):
        piece = escape + body[at : at + PIECE_BYTES]
        if b"\\" in piece:
            piece = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if piece.endswith(b"\\") else b""
        between = piece.split(b'"')
        structure = b"".join(between[quotes % 2 :: 2])
        depths = list(accumulate(map(DEPTH_CHANGE.__getitem__, structure.translate(None, NOT_BRACKETS)), initial=depth))
        if max(depths) > MAX_DEPTH:
            raise InputError(f"The body is nested more than {MAX_DEPTH} levels deep")
        quotes += len(between) - 1
        commas += structure.count(b",")
        brackets, depth = brackets + len(depths) - 1, depths[-1]
        if quotes > 2 * min(max_values, 2_000_000) or commas + brackets // 2 > max_values:
            raise RefusedError(413, "payload_too_large", f"The body has more than {max_values} JSON values")


def decode(body: bytes, decoder: msgspec.json.Decoder[T], max_values: int = MAX_VALUES) -> T:
    _check_shape(body, max_values)
    try:
        return decoder.decode(memoryview(body)[3:] if body.startswith(codecs.BOM_UTF8) else body)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise RefusedError(400, "malformed_json", f"The body is not JSON in UTF-8: {error}") from None
