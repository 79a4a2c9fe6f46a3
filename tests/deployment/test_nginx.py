"""The server behind deploy/nginx.conf. tests/api/test_forwarding.py has the client's address."""

import asyncio
import uuid

import pytest

from tests.problems.client import stored
from tests.support.faber import FILE, upload
from tests.support.judge0 import code, read, submit
from tests.support.live import live
from tests.support.nginx import nginx
from tests.support.ports import free_port
from tests.support.server import configured, eventually

pytestmark = pytest.mark.all
CONFIG = """
AUTHOR_KEY = "the-secret"
UPLOAD_FILE_LIMIT_BYTES = "2M"
MAX_SUBMISSION_BATCH_SIZE = 1600
WALL_TIMEOUT_MS = 600000
SHUTDOWN_TIMEOUT_MS = 0
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("nginx")


@pytest.fixture(scope="module")
async def front(folder):
    async with configured(folder, CONFIG) as server, nginx(folder, server.url) as front:
        front.http.headers["Authorization"] = "the-secret"
        yield front


async def test_the_longest_batch_read_passes(front):
    token = await submit(front, code("true"))
    found = await read(front, [*(str(uuid.uuid4()) for _ in range(1599)), token], "token")
    assert found == [None] * 1599 + [{"token": token}]


@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_the_server_judges_a_bodys_size_and_its_key_before_it_is_sent(front):
    assert (await upload(front, bytes(2**21)))["file_id"]
    assert "UPLOAD_FILE_LIMIT_BYTES" in (await upload(front, bytes(2**22), expect=413))["error"]

    reader, writer = await asyncio.open_connection("127.0.0.1", front.port, ssl=front.tls)
    writer.write(f"POST {FILE} HTTP/1.1\r\nHost: judge.test\r\nContent-Length: {2**31}\r\n\r\n".encode())
    async with asyncio.timeout(30):
        assert await reader.readline() == b"HTTP/1.1 401 Unauthorized\r\n"
    writer.transport.abort()


async def test_a_live_run_is_a_dialogue(front):
    async with live(front, "echo name?; read name; echo hello $name", "bash") as client:
        await client.until("name?")
        await client.type("ann\n")
        await client.until("hello ann")
        assert (await client.ending())["code"] == 0


async def test_an_event_comes_while_the_grading_goes_on(front):
    cases = [{"stdin": seconds, "expected": ""} for seconds in ("0", "600")]
    problem = await stored(front, {"kind": "stdio", "cases": cases, "limits": {"wall_ms": 600_000}})
    events = problem.events(await problem.submit("sleep $(cat)", language="bash"))
    async with asyncio.timeout(60):
        assert [(await anext(events))[1] for _ in range(2)] == ["compile", "case"]
    await events.aclose()


async def test_no_log_has_a_key_from_a_url_even_with_the_server_down(front, folder, tmp_path):
    async def logs_after(front, folder, status):
        for path in ("/key/the-secret/api/v2/runtimes", "/languages?X-Auth-Token=the-secret"):
            async with front.http.get(path, headers={"Referer": path, "X-Request-Id": "marked"}) as reply:
                assert reply.status == status
        async with front.http.options("/"):  # the last line that the log will get
            pass

        async def logged():
            text = "".join(log.read_text() for log in folder.glob("*.log"))
            return " OPTIONS " in text and text

        return await eventually(logged)

    async with nginx(tmp_path, f"http://127.0.0.1:{free_port()}") as alone:
        served, failed = await logs_after(front, folder, 200), await logs_after(alone, tmp_path, 502)
    assert (served.count(" id=marked\n"), failed.count(" GET 502 ")) == (2, 2)
    assert "the-secret" not in served + failed
