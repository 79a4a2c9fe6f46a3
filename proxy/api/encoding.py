"""JSON for a large reply. One call to the encoder holds the event loop even from a thread, so this makes many."""

import io

import msgspec
from msgspec import UNSET, Struct

from contracts.plan import KIB
from proxy.concurrency.threads import compute

ENCODER = msgspec.json.Encoder()
PIECE_LENGTH = 256 * KIB


def _write(value: object, out: io.BytesIO) -> None:
    if isinstance(value, Struct):
        value = dict(zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True))
    if isinstance(value, str) and len(value) > PIECE_LENGTH:
        out.write(b'"')
        for at in range(0, len(value), PIECE_LENGTH):
            out.write(ENCODER.encode(value[at : at + PIECE_LENGTH])[1:-1])
        out.write(b'"')
    elif isinstance(value, dict):
        out.write(b"{")
        for at, name in enumerate(name for name in value if value[name] is not UNSET):
            out.write(b"%b%b:" % (b"," if at else b"", ENCODER.encode(name)))
            _write(value[name], out)
        out.write(b"}")
    elif isinstance(value, list):
        out.write(b"[")
        for at, item in enumerate(value):
            out.write(b"," if at else b"")
            _write(item, out)
        out.write(b"]")
    else:
        out.write(value if isinstance(value, msgspec.Raw) else ENCODER.encode(value))


def _in_pieces(value: object) -> bytes:
    _write(value, out := io.BytesIO())
    return out.getvalue()


async def encoded(value: object, size_bytes: int) -> bytes:
    """`size_bytes` is about how much text it has. Its keys are strings."""
    slow = size_bytes > 4 * PIECE_LENGTH
    return await compute(lambda: _in_pieces(value) if slow else ENCODER.encode(value), slow=slow)
