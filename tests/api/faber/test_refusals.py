"""Bad input gets a 4xx that names the field and the limit."""

import gzip
import io
import json
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.faber import EXECUTE, FILE, TRUE

MIB = 2**20


def short(value):
    return repr(value)[:40]


async def refusal(server, status, body, **options):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    reply = await server.call("POST", EXECUTE, status, data=io.BytesIO(data), **options)
    assert set(reply) == {"code", "error"}
    return f"{reply['code']}: {reply['error']}"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        *((body, 400, "no_steps: `steps`") for body in ([], {}, {"steps": []}, {"steps": None}, TRUE)),
        *((body, 400, "malformed_json") for body in (b"", b"[{", b'[{"cmd": "true"},]', b'[{"cmd": "\xff"}]')),
        (b'[{"cmd": "\\ud800"}]', 400, "malformed_json"),
        ('[{"cmd": "true"}]'.encode("utf-16"), 400, "UTF-8"),
        (7, 422, "got `int`"),
        ({"steps": "ls"}, 422, "`$.steps`"),
        ({"steps": [TRUE], "stop_on_failure": "yes"}, 422, "`$.stop_on_failure`"),
        ([{"args": []}], 422, "`cmd` - at `$[0]`"),
        ([[[TRUE]]], 422, "`$[0][0]`"),
        ([TRUE, []], 422, "`steps[1]` has no tasks"),
        ([TRUE, [TRUE, {"cmd": ""}]], 422, "`steps[1][1].cmd` is empty"),
        ([TRUE] * 6, 422, "too_many_steps: `steps` has 6 steps; MAX_STEPS_PER_REQUEST is 5"),
        ([TRUE, [TRUE] * 5], 422, "step_too_wide: `steps[1]` has 5 tasks; MAX_PARALLEL_TASKS is 4"),
        ([[TRUE] * 4], 422, "step_too_wide: `steps[0]` has 4 tasks; MAX_CONCURRENCY is 3"),
        ([TRUE | {"outputs": ["a"] * 10_001}] * 2, 422, "20002 `files` and `outputs`; the most is 20000"),
    ],
    ids=short,
)
async def test_a_faulty_request_is_named(tight, body, status, words):
    assert words in await refusal(tight, status, body)


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"cmd": ["ls"]}, 422, "`$[0].cmd`"),
        ({"cmd": "a\0"}, 422, "`steps[0].cmd` has a NUL"),
        ({"cmd": "a" * 256}, 422, "`steps[0].cmd` has a value of 256 bytes; the most is 255"),
        ({"cmd": "/" * 4001}, 422, "`steps[0].cmd` has a value of 4001 bytes; the most is 4000"),
        ({"args": [1]}, 422, "`$[0].args[0]`"),
        ({"args": ["a\0"]}, 422, "`steps[0].args` has a NUL"),
        ({"args": ["é" * 65_536]}, 422, "`steps[0].args` has a value of 131072 bytes; the most is 131071"),
        ({"args": ["a" * 120_000] * 9}, 422, "`steps[0].args` and `env` take 1080081 bytes; the most is 1048576"),
        ({"env": {"A": 1}}, 422, "`$[0].env[...]`"),
        *(({"env": env}, 422, "`steps[0].env`") for env in ({"": "a"}, {"A=": "a"}, {"A": "\0"}, {"\0": ""})),
        ({"env": {"PATH": ":" * 4001}}, 422, "`steps[0].env.PATH` has a value of 4001 bytes; the most is 4000"),
        ({"working_dir": "\0"}, 422, "`steps[0].working_dir` has a NUL"),
        ({"stdin": {}}, 422, "exactly one of `base64` and `file_id` - at `$[0].stdin`"),
        ({"stdin": {"base64": "", "file_id": ""}}, 422, "exactly one of"),
        ({"stdin": {"base64": "?"}}, 422, "`$[0].stdin.base64`"),
        ({"stdin": {"file_id": "0" * 64}}, 404, "file_not_found: `steps[0].stdin`"),
        ({"files": {"a": {"file_id": "\0"}}}, 404, "file_not_found: `steps[0].files`"),
        ({"files": {str(n): {"file_id": f"{n:064}"} for n in range(20_000)}}, 404, "file_not_found"),
        ({"files": {"a": "", "./a": ""}}, 422, "`steps[0].files`: the path 'a' is given twice"),
        ({"files": {"a/b/c": "", "a.b": "", "a": ""}}, 422, "the path 'a' is both a file and a folder"),
        ({"stdin": "x" * MIB, "files": {"a": "x"}}, 413, "WORKSPACE_MAX_BYTES is 1048576"),
        ({"sandbox_profile": "open"}, 422, "`steps[0].sandbox_profile`: the profiles are compile_v2 and native_v2"),
        ({"sandbox_profile": "compile_v1"}, 422, "compile_v2 is not in ALLOWED_SANDBOX_PROFILES"),
    ],
    ids=short,
)
async def test_a_faulty_field_is_named(tight, fields, status, words):
    assert words in await refusal(tight, status, [TRUE | fields])


@pytest.mark.parametrize("field", ["files", "outputs"])
@pytest.mark.parametrize(
    ("path", "words"),
    [
        *((path, "is empty, or names a folder") for path in ("", ".", "a/")),
        *((path, "has '..' in it") for path in ("..", "../a", "a/../b")),
        ("/faber/a", "is absolute"),
        ("a\0", "has a NUL"),
        ("é" * 128, "longer than 255 bytes"),
        ("a/" * 64 + "a", "more than 64 folders deep"),
        (("a" * 200 + "/") * 6 + "a", "longer than 1024 bytes"),
    ],
    ids=short,
)
async def test_a_path_must_stay_in_the_workspace(tight, field, path, words):
    error = await refusal(tight, 422, [TRUE | {field: {path: ""} if field == "files" else [path]}])
    assert f"`steps[0].{field}`" in error
    assert words in error


async def test_a_body_may_be_as_large_as_the_limit_however_it_is_sent(tight):
    async def chunks():
        yield over

    fits = b'[{"cmd": "true"}]'.ljust(2 * MIB)
    over, words = fits + b" ", "EXECUTE_BODY_LIMIT_BYTES is 2097152"
    await tight.call("POST", EXECUTE, data=io.BytesIO(fits))
    assert words in await refusal(tight, 413, over)
    assert words in await refusal(tight, 413, gzip.compress(over), headers={"Content-Encoding": "gzip"})
    assert words in (await tight.call("POST", EXECUTE, 413, data=chunks()))["error"]


async def test_brackets_and_commas_in_a_string_are_not_structure(server):
    text = '[{\\",\\\\' * 100_000
    assert (await server.execute({"cmd": "cat", "stdin": text}))[0]["stdout"] == text


async def test_an_intricate_body_is_refused_before_it_becomes_objects(serve):
    server = await serve()
    with Path(f"/proc/{server.process.pid}/status").open() as status:

        def peak_bytes():
            status.seek(0)
            return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))

        before = peak_bytes()
        for start, unit, code, words in [
            (b"", b"[", 422, "nested more than 200 levels"),
            (b'[{"cmd": "true", "unknown": ', b'{"a":', 422, "nested more than 200 levels"),
            (b"[", b"[],", 413, "more than 200000 JSON values"),
            (b"[", b'{"cmd":"a"},', 413, "more than 200000 JSON values"),
            (b'[{"cmd": "true", "args": [', b'"ab",', 413, "more than 200000 JSON values"),
        ]:
            assert words in await refusal(server, code, start + unit * (30 * MIB // len(unit)))
        assert peak_bytes() - before < 200 * MIB  # as objects, the last alone would take over 300 MB


TEXT = st.text(max_size=8) | st.sampled_from(["", ".", "..", "/", "a", "a/b", "\0", "\ud800", "é" * 200, "native_v2"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
CONTENT = TEXT | st.dictionaries(st.sampled_from(["base64", "file_id"]), TEXT, max_size=2)
FIELDS = {
    **dict.fromkeys(["args", "outputs"], st.lists(TEXT, max_size=3)),
    **dict.fromkeys(["working_dir", "sandbox_profile"], TEXT),
    "env": st.dictionaries(TEXT | st.just("PATH"), TEXT, max_size=2),
    "files": st.dictionaries(TEXT, CONTENT, max_size=3),
    "stdin": CONTENT,
    "cache": st.booleans(),
}
FIELD = st.sampled_from(sorted(FIELDS)).flatmap(lambda name: st.tuples(st.just(name), FIELDS[name] | JSON))
TASK = st.builds(lambda cmd, fields: {"cmd": cmd, **dict(fields)}, st.just("true") | TEXT, st.lists(FIELD, max_size=3))
STEPS = st.lists(TASK | st.lists(TASK, min_size=1, max_size=2), min_size=1, max_size=2)
BODY = (STEPS | st.fixed_dictionaries({"steps": STEPS}, optional={"stop_on_failure": JSON}) | JSON).map(
    lambda value: json.dumps(value).encode()
)
FORM = b'--B\r\nContent-Disposition: form-data; name="file"; filename="a"\r\nContent-Type: a/b\r\n\r\nx\r\n--B--\r\n'


@st.composite
def damaged(draw, bodies):
    body = draw(bodies)
    start = draw(st.integers(0, len(body)))
    return body[:start] + draw(st.binary(max_size=4)) + body[start + draw(st.integers(0, 4)) :]


def answer(server, path, body, content_type):
    request = urllib.request.Request(server.url + path, body, {"Content-Type": content_type})
    try:
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.load(reply)


@settings(max_examples=500)
@given(body=st.one_of(BODY, BODY, damaged(BODY)))
def test_no_request_gets_a_5xx(server, body):
    status, reply = answer(server, EXECUTE, body, "application/json")
    assert status == 200 or (status in {400, 404, 422} and set(reply) == {"code", "error"})


@settings(max_examples=200)
@given(body=damaged(st.just(FORM)))
def test_no_upload_gets_a_5xx(tight, body):
    status, reply = answer(tight, FILE, body, "multipart/form-data; boundary=B")
    assert status == 200 or (status, reply["code"]) == (400, "malformed_body")
