"""The many forms that clients send a request in, and what is refused."""

import asyncio
import base64
import io
import json
from urllib.parse import urlencode, urlsplit

import aiohttp
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from proxy.judge0 import fields
from tests.support import judge0 as j
from tests.support.judge0 import b64, code, run, zip_of

WAIT = "/submissions?wait=true&fields=stdout"
ECHO = code("cat", stdin="a+b &=%41\r\n")
AS_TEXT = {name: str(value) for name, value in ECHO.items()}
JSON, FORM = {"Content-Type": "application/json"}, {"Content-Type": "application/x-www-form-urlencoded"}
H2C = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAAAAIAAAAB"}


async def in_chunks(data):
    for at in range(0, len(data), 7):
        yield data[at : at + 7]


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(lambda: {"data": AS_TEXT}, id="form"),
        pytest.param(lambda: {"data": aiohttp.FormData(AS_TEXT, default_to_multipart=True)}, id="multipart"),
        pytest.param(lambda: {"params": AS_TEXT}, id="query"),
        pytest.param(lambda: {"data": in_chunks(json.dumps(ECHO).encode()), "headers": JSON}, id="chunked"),
        pytest.param(lambda: {"json": ECHO, "headers": H2C}, id="h2c"),
        pytest.param(lambda: {"data": in_chunks(json.dumps(ECHO).encode()), "headers": JSON | H2C}, id="chunked h2c"),
        pytest.param(lambda: {"json": ECHO, "compress": "gzip"}, id="gzip"),
        pytest.param(lambda: {"data": json.dumps(ECHO), "headers": FORM}, id="curl's label"),
        pytest.param(lambda: {"data": json.dumps(ECHO).encode("utf-8-sig"), "headers": JSON}, id="byte-order mark"),
        pytest.param(lambda: {"data": json.dumps(ECHO).encode("utf-8-sig"), "headers": FORM}, id="both of those"),
        pytest.param(
            lambda: {"json": ECHO | {"memory_limit": 128000.0, "compiler_options": "", "stack_limit": None, "x": [1]}},
            id="loose values",
        ),
    ],
)
async def test_a_body_may_come_in_any_form(server, options):
    for _ in range(2):  # the second finds the connection as the first left it
        assert await server.call("POST", WAIT, 201, **options()) == {"stdout": ECHO["stdin"]}


async def test_a_large_form_keeps_every_byte(server):
    stdin = bytes(range(256)) * 2000
    form = urlencode({"language_id": j.BASH, "source_code": "base64 -w0", "stdin": stdin})
    reply = await server.call("POST", WAIT, 201, data=io.BytesIO(form.encode()), headers=FORM)
    assert base64.b64decode(reply["stdout"]) == stdin


async def test_a_zip_may_be_uploaded_as_it_is(server):
    form = aiohttp.FormData({"language_id": str(j.PROJECT)})
    form.add_field("additional_files", zip_of({"run": "echo up"}), filename="files.zip")
    assert await server.call("POST", WAIT, 201, data=form) == {"stdout": "up\n"}


async def test_every_field_is_judge0s_35_and_ours_come_only_by_name(server):
    assert len(await run(server, code("true"))) == 35
    assert (await run(server, code("true"), fields="*,callback_status")).keys() == {*fields.ALL, "callback_status"}


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"command_line_arguments": "'open"}, "quote that is not closed"),
        ({"additional_files": "not base64!"}, "is not valid base64"),
        ({"additional_files": b64(b"plain text")}, "is not a readable zip archive"),
        ({"additional_files": b64(zip_of({"a": bytes(11 * 2**20)}))}, "MAX_EXTRACT_SIZE is 10240"),
        ({"additional_files": b64(zip_of({"../a": ""}))}, "has '..' in it"),
        ({"callback_url": "ftp://localhost/"}, "is not an http or https URL"),
        ({"callback_url": "http://localhost/" + "a" * 5000}, "at most 4096 characters"),
        ({"cpu_time_limit": "nan"}, "is not a number"),
        ({"cpu_time_limit": 15.1}, "less than or equal to 15.0"),
        ({"memory_limit": 10**400}, "is not a number"),
        ({"language_id": 5}, "is archived"),
        ({"language_id": 1e30}, "doesn't exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_attribute_is_a_422_with_its_cause(server, attributes, cause):
    ((name, (message,)),) = (await run(server, code("true") | attributes, 422)).items()
    assert name in attributes
    assert cause in message


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b"1", JSON, 422, "Expected `object | array`"),
        (b'{"stdin": "\xff"}', JSON, 400, "not JSON in UTF-8"),
        (b'{"a":' + b"[" * 100_000, JSON, 422, "nested more than"),
        (b'{"submissions":[' + b"{}," * 300_000 + b"{}]}", JSON, 413, "JSON values"),
        (b'{"fields":"' + b"," * 1_000_000 + b'"}', JSON, 400, "invalid fields"),
        (b"a=1&" * 2000, FORM, 422, "more than 1000 fields"),
        (b"no parts", {"Content-Type": "multipart/form-data; boundary=x"}, 400, "not multipart/form-data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_body_is_refused_with_its_cause(server, body, headers, status, cause):
    reply = await server.call("POST", "/submissions", status, data=io.BytesIO(body), headers=headers)
    assert cause in reply["error"]
    assert len(reply["error"]) < 300


@pytest.mark.parametrize(
    ("request_head", "status"),
    [
        (b"GET /submissions/x?fields=\xff HTTP/1.1", b"400"),
        (b"GET /submissions/%ff%00 HTTP/1.1", b"404"),
        (b"GET /submissions/batch HTTP/1.1\r\ntokens: " + b"\xff" * 36, b"200"),
        (b"GET /about HTTP/1.1\r\nOrigin: http://\xff", b"403"),
        (b"POST /submissions HTTP/1.1\r\nContent-Length: 70000000", b"413"),
    ],
)
async def test_a_strange_request_is_never_a_500(server, request_head, status):
    url = urlsplit(server.url)
    reader, writer = await asyncio.open_connection(url.hostname, url.port)
    writer.write(request_head + b"\r\nHost: localhost\r\n\r\n")
    line = await reader.readline()
    writer.close()
    assert line.split()[1] == status


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)
ATTRIBUTES = [name for name in fields.ALL if name in fields.OF_SUBMISSION and name != "callback_url"]


@settings(max_examples=200, suppress_health_check=[HealthCheck.too_slow])
@given(st.dictionaries(st.sampled_from(ATTRIBUTES), JSON_VALUES, min_size=1, max_size=2))
def _collect(drawn, attributes):
    drawn.append(attributes)


async def test_any_values_are_refused_or_judged(server):
    _collect(drawn := [])
    for attributes in drawn:
        async with server.http.post("/submissions?wait=true&fields=*", json=code("x", j.TEXT) | attributes) as reply:
            assert reply.status in (201, 422), attributes
            assert (await reply.json()).get("status_id") != j.INTERNAL_ERROR, attributes


async def test_a_batch_may_have_500_and_no_more(server):
    async with server.http.post("/submissions/batch", json={"submissions": [{}] * 500}) as reply:
        assert (reply.status, len(await reply.json())) == (422, 500)
    refusal = await server.call("POST", "/submissions/batch", 400, json={"submissions": [{}] * 501})
    assert refusal == {"error": "number of submissions in a batch should be less than or equal to 500"}


async def test_a_large_read_is_streamed_in_the_order_asked(server):
    tokens = await j.submit_batch(server, [code("true", stdin=letter * 5_000_000) for letter in "abc"])
    asked = [tokens[2], j.UNKNOWN_TOKEN, tokens[0].upper(), tokens[2], tokens[1]]
    async with server.http.get("/submissions/batch", params={"tokens": ",".join(asked), "fields": "stdin"}) as reply:
        shown = (await reply.json())["submissions"]
    assert reply.headers["Transfer-Encoding"] == "chunked"
    assert shown == [{"stdin": letter * 5_000_000} if letter else None for letter in ("c", None, "a", "c", "b")]
    await j.finished(server, tokens, "token")


async def test_a_batch_sent_as_a_bare_array_is_an_empty_one_as_in_judge0(server):
    refusal = await server.call("POST", "/submissions/batch", 400, json=[code("true")])
    assert refusal == {"error": "there should be at least one submission in a batch"}
    assert (await server.call("POST", "/submissions", 422, json=[code("true")]))["source_code"] == ["can't be blank"]


async def test_an_empty_callback_url_or_additional_files_comes_back_empty(server):
    reply = await run(server, code("true", callback_url="", additional_files=""))
    assert (reply["status_id"], reply["callback_url"], reply["additional_files"]) == (3, "", "")
