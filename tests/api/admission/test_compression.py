"""Compressed bodies."""

import gzip
import io
import json
import zlib

import pytest

from contracts.plan import MIB
from tests.support.faber import EXECUTE, FILE, HEALTH
from tests.support.sockets import connected, head, status_of

STDIN = "".join(map(str, range(200_000)))
BODY = json.dumps([{"cmd": "wc", "args": ["-c"], "stdin": STDIN}]).encode()


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        pytest.param("GZip", gzip.compress(BODY), id="gzip"),
        pytest.param("gzip", gzip.compress(BODY[:500_000]) + gzip.compress(BODY[500_000:]), id="two members"),
        pytest.param("deflate", zlib.compress(BODY), id="deflate"),
        pytest.param("deflate", zlib.compress(BODY, wbits=-15), id="raw deflate"),
        pytest.param("identity", BODY, id="identity"),
    ],
)
async def test_a_compressed_body_is_read_whole(server, encoding, body):
    (result,) = await server.call("POST", EXECUTE, data=io.BytesIO(body), headers={"Content-Encoding": encoding})
    assert int(result["stdout"]) == len(STDIN)


async def test_a_compressed_upload_is_stored_inflated(server):
    form = b'--B\r\nContent-Disposition: form-data; name="file"\r\n\r\n%b\r\n--B--\r\n' % BODY
    headers = {"Content-Encoding": "gzip", "Content-Type": "multipart/form-data; boundary=B"}
    stored = await server.call("POST", FILE, data=gzip.compress(form), headers=headers)
    assert await server.call("GET", f"{FILE}/{stored['file_id']}") == BODY.decode()


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "br", "zstd"])
async def test_a_body_that_is_not_as_it_says_is_a_400(server, encoding):
    body = zlib.compress(b"language_id=46&source_code=true")[:-6]
    reply = await server.call("POST", "/submissions", 400, data=body, headers={"Content-Encoding": encoding})
    assert encoding in reply["error"]


async def test_a_refused_body_is_not_inflated(serve):
    """Inflating each would take seconds of CPU time, and its broken end would close the connection."""
    server = await serve(API_KEY="a", EXECUTE_BODY_LIMIT_BYTES="8M", RATE_LIMIT_PER_MINUTE=3, MAINTENANCE_MODE="true")
    bomb, key = gzip.compress(bytes(50 * MIB)) * 100 + b"broken", {"Authorization": "a"}
    refusals = [(EXECUTE, {}, 401), ("/nowhere", key, 404), ("/submissions", key, 503)]
    async with connected(server) as (reader, writer):
        for path, headers, status in [*refusals, (EXECUTE, key, 413), (EXECUTE, key, 429)]:
            writer.write(head("POST", path, headers | {"Content-Encoding": "gzip", "Content-Length": len(bomb)}) + bomb)
            writer.write(head("GET", HEALTH))
            assert (await status_of(reader), await status_of(reader)) == (status, 200)
