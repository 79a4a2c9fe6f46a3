"""The file store."""

import hashlib
import secrets
import signal
from datetime import UTC, datetime

import pytest

from tests.support.faber import EXECUTE, FILE, TRUE, shell, upload
from tests.support.server import eventually
from tests.support.store import sql

A, B = ({"Authorization": key} for key in ("key-a", "key-b"))
MULTIPART = {"Content-Type": "multipart/form-data; boundary=B"}


def part(disposition, *headers):
    return b"\r\n".join([b"--B", b"Content-Disposition: form-data; " + disposition, *headers, b"", b"text", b""])


async def ids(server, headers=None):
    return [file["id"] for file in (await server.call("GET", FILE, headers=headers))["files"]]


def age(server, seconds):
    """Moves every file's last use back, in place of waiting."""
    sql(server, f"UPDATE judgeport_files SET used_at = used_at - {seconds:d}")


async def test_a_file_is_stored_once_listed_sent_back_and_deleted(server):
    content, started = secrets.token_bytes(700_000), datetime.now(UTC)
    file_id = hashlib.sha256(content).hexdigest()
    stored = {"file_id": file_id, "size": len(content), "already_exists": False}
    assert await upload(server, content, "é 1.html", "text/html") == stored
    assert await upload(server, content, "other") == stored | {"already_exists": True}

    (listed,) = [file for file in (await server.call("GET", FILE))["files"] if file["id"] == file_id]
    assert started <= datetime.fromisoformat(listed.pop("created_at")) <= datetime.now(UTC)
    assert listed == {"id": file_id, "filename": "é 1.html", "content_type": "text/html", "size": len(content)}
    async with server.http.get(f"{FILE}/{file_id.upper()}") as reply:
        assert await reply.read() == content
        assert (reply.content_disposition.type, reply.content_disposition.filename) == ("attachment", "é 1.html")
        assert (reply.content_type, reply.headers["X-Content-Type-Options"]) == ("text/html", "nosniff")

    await server.call("DELETE", f"{FILE}/{file_id}", 204)
    assert file_id not in await ids(server)


@pytest.mark.parametrize("method", ["GET", "DELETE"])
@pytest.mark.parametrize("file_id", ["0" * 64, "nonsense", "%00", "%ff", "..%2Fid"])
async def test_an_unknown_file_is_a_404(server, method, file_id):
    assert (await server.call(method, f"{FILE}/{file_id}", 404))["code"] == "file_not_found"


async def test_a_task_takes_an_upload_as_stdin_or_as_a_file(server):
    file_id = (await upload(server, secrets.token_bytes(3_000_000)))["file_id"]
    task = shell("sha256sum - in", stdin={"file_id": file_id}, files={"in": {"file_id": file_id.upper()}})
    (result,) = await server.execute(task)
    assert result["stdout"].split() == [file_id, "-", file_id, "in"]


async def test_an_upload_named_many_times_counts_each_time(tight):
    blob = {"file_id": (await upload(tight, bytes(600_000)))["file_id"]}
    refusal = await tight.call("POST", EXECUTE, 413, json=[TRUE | {"files": {"a": blob, "b": blob}}])
    assert "WORKSPACE_MAX_BYTES is 1048576" in refusal["error"]


async def test_an_upload_may_be_empty_or_as_large_as_the_limit(tight):
    assert (await upload(tight, b""))["size"] == 0
    assert (await upload(tight, bytes(614_400)))["size"] == 614_400
    assert "UPLOAD_FILE_LIMIT_BYTES is 614400" in (await upload(tight, bytes(614_401), expect=413))["error"]


@pytest.mark.parametrize(
    ("headers", "body", "cause"),
    [
        ({}, b"text", "Content-Type is application/octet-stream"),
        ({"Content-Type": "multipart/form-data"}, b"text", "boundary"),
        (MULTIPART, b"text", "boundary"),
        (MULTIPART, part(b'name="other"') + b"--B--\r\n", "named `file`, got 0"),
        (MULTIPART, part(b'name="file"') * 2 + b"--B--\r\n", "named `file`, got 2"),
        (MULTIPART, part(b'name="other"') * 101 + b"--B--\r\n", "at most 100"),
        (MULTIPART, part(b'name="file"'), "multipart"),
        (MULTIPART, part(b'name="file"', b"Content-Type: multipart/mixed; boundary=C") + b"--B--\r\n", "plain parts"),
        (MULTIPART, part(b'name="file"; filename*0*=a\'b') + b"--B--\r\n", "multipart"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_a_malformed_upload_is_a_400_with_the_cause(server, headers, body, cause):
    assert cause in (await server.call("POST", FILE, 400, data=body, headers=headers))["error"]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        (b"filename*=UTF-8''a%0D%0AX-Evil%3A%20%22", 'aX-Evil: "'),
        (b'filename="a\xffb"', "ab"),
        (b'filename="' + b"n" * 300 + b'"', "n" * 255),
        (b"other=1", "file"),
        (b"filename*0*=unknown-charset''%41", "file"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_files_name_stays_text(server, sent, kept):
    body = part(b'name="file"; ' + sent) + b"--B--\r\n"
    path = f"{FILE}/{(await server.call('POST', FILE, data=body, headers=MULTIPART))['file_id']}"
    async with server.http.get(path) as reply:
        await server.call("DELETE", path, 204)
        assert (reply.content_disposition.filename, "X-Evil" in reply.headers) == (kept, False)


async def test_a_full_store_refuses_until_a_file_is_deleted_or_expires(serve_on_each):
    server = await serve_on_each(FABER_STORE_MAX_ENTRIES=2, FABER_STORE_MAX_TOTAL_BYTES=10)
    first = await upload(server, b"123456")
    assert "FABER_STORE_MAX_TOTAL_BYTES is 10" in (await upload(server, b"12345", expect=507))["error"]
    await upload(server, b"1234")
    assert "FABER_STORE_MAX_ENTRIES is 2" in (await upload(server, b"", expect=507))["error"]
    assert (await upload(server, b"1234"))["already_exists"] is True
    await server.call("DELETE", f"{FILE}/{first['file_id']}", 204)
    await upload(server, b"12345")
    age(server, 3601)
    assert [(await upload(server, b"0123456789"))["file_id"]] == await ids(server)


@pytest.mark.all
async def test_files_outlive_a_killed_server_and_expire_only_when_unused(serve_on_each):
    server = await serve_on_each(FABER_STORE_TTL_SECS=1000)
    used, unused = [(await upload(server, content))["file_id"] for content in (b"used", b"unused")]
    await server.stop(signal.SIGKILL)
    await server.start()
    age(server, 600)
    assert await ids(server) == [used, unused]
    assert (await server.execute({"cmd": "cat", "stdin": {"file_id": used}}))[0]["stdout"] == "used"
    age(server, 600)
    assert await ids(server) == [used]
    await server.call("GET", f"{FILE}/{unused}", 404)
    await server.call("POST", EXECUTE, 404, json=[TRUE | {"stdin": {"file_id": unused}}])


async def test_a_key_neither_sees_nor_touches_nor_crowds_out_anothers_uploads(serve_on_each):
    server = await serve_on_each(API_KEY="key-a,key-b", FABER_STORE_MAX_ENTRIES=1, FABER_STORE_MAX_TOTAL_BYTES=6)
    stored = await upload(server, b"secret", "of-a", headers=A)
    file_id, named = stored["file_id"], {"file_id": stored["file_id"]}
    await upload(server, b"", expect=507, headers=A)

    assert await ids(server, B) == []
    for method in ("GET", "DELETE"):
        refusal = await server.call(method, f"{FILE}/{file_id}", 404, headers=B)
        assert refusal == await server.call(method, f"{FILE}/{'0' * 64}", 404, headers=B)
    for use in ({"stdin": named}, {"files": {"in": named}}):
        await server.call("POST", EXECUTE, 404, json=[TRUE | use], headers=B)

    age(server, 3000)
    assert await upload(server, b"secret", "of-b", headers=B) == stored
    for headers, name in ((A, "of-a"), (B, "of-b")):
        assert [file["filename"] for file in (await server.call("GET", FILE, headers=headers))["files"]] == [name]
    assert (await server.execute({"cmd": "cat", "stdin": named}, headers=B))[0]["stdout"] == "secret"
    age(server, 1000)
    assert (await ids(server, A), await ids(server, B)) == ([], [file_id])

    assert await upload(server, b"secret", headers=A) == stored
    await server.call("DELETE", f"{FILE}/{file_id}", 204, headers=B)
    assert (await ids(server, A), await ids(server, B)) == ([file_id], [])
    assert "key-a" not in str(sql(server, "SELECT * FROM judgeport_files"))


async def test_an_expired_files_bytes_are_deleted_though_nothing_more_is_uploaded(serve):
    server = await serve(FABER_STORE_TTL_SECS=1)
    await upload(server, b"brief")

    async def deleted():
        return not sql(server, "SELECT id FROM judgeport_files")

    await eventually(deleted)
