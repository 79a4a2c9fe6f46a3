"""SandboxFusion's routes, as its own client and verl use them."""

import asyncio
import base64

import pytest

from tests.support.faber import metrics
from tests.support.languages import in_language
from tests.support.server import eventually

AS_VERL = {"compile_timeout": 10, "run_timeout": 10, "memory_limit_MB": 1024, "files": {}, "fetch_files": []}


async def run_code(server, code, language="python", expect=200, **fields):
    return await server.call("POST", "/run_code", expect, json={"code": code, "language": language, **fields})


async def verls_result(server, code, language="python", expected="", **fields):
    reply = await run_code(server, code, language, **AS_VERL | {"stdin": None} | fields)
    compiled, run = reply["compile_result"], reply["run_result"]
    if reply["status"] == "Success" and run["status"] == "Finished":
        return run["stdout"].rstrip("\n") == expected
    if reply["status"] != "Failed":
        return -1
    if compiled and compiled["return_code"] != 0:
        return -4
    return -3 if run["status"] == "TimeLimitExceeded" else -2 if run["return_code"] != 0 else -1


@pytest.mark.parametrize(
    ("code", "fields", "result"),
    [
        (
            "import sys; print(repr(sys.stdin.read()), file=sys.stdout)",
            {"stdin": "a\r\nb", "expected": r"'a\r\nb'"},
            True,
        ),
        ("import sys; print('oh', file=sys.stderr)", {}, True),
        (
            "f = lambda n: n and 1 + f(n - 1)\nimport sys; sys.setrecursionlimit(10**6); f(10**5)",
            {"run_timeout": 1e9},
            True,
        ),
        ("print(1)", {"expected": "2"}, False),
        ("1 / 0", {}, -2),
        ("kept = b'x' * 2**27", {"memory_limit_MB": 64}, -2),
        ("print('x' * 17 * 2**20)", {}, -2),
        ("import time; time.sleep(15)", {"run_timeout": 0.2}, -3),
        ("import time; time.sleep(15)", {"run_timeout": "nan"}, -3),
        ("int main() { oops }", {"language": "cpp"}, -4),
    ],
)
async def test_verl_gets_the_results_in_its_table(server, code, fields, result):
    assert await verls_result(server, code, **fields) is result


async def test_files_go_in_and_come_back_even_after_a_timeout(server):
    files = {"in/a.bin": base64.b64encode(b"\xff").decode(), "none": None, "IGNORE_THIS_FILE": "?"}
    script = "cp in/a.bin b; ls | xargs; sleep 9"
    reply = await run_code(server, script, "bash", files=files, fetch_files=["./b", "in", "missing"], run_timeout=0.3)
    run = reply.pop("run_result")
    assert (run["status"], run["return_code"], run["stdout"]) == ("TimeLimitExceeded", None, "b in script.sh\n")
    assert reply == {
        "status": "Failed",
        "message": "",
        "compile_result": None,
        "executor_pod_name": None,
        "files": {"./b": "/w=="},
    }
    assert (await run_code(server, "kill -11 $$", "bash"))["run_result"]["return_code"] == -11


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"language": "julia"}, "julia"),
        ({"language": "jest"}, "jest"),
        ({"files": {"a": "A"}}, "exception on running code"),
        ({"files": {"../a": ""}}, "'..'"),
        ({"fetch_files": ["/mnt/b"]}, "absolute"),
    ],
)
async def test_what_cannot_be_run_is_a_sandbox_error_that_names_it(server, fields, named):
    reply = await run_code(server, "", **fields)
    assert (reply["status"], reply["run_result"], named in reply["message"]) == ("SandboxError", None, True)


@pytest.mark.parametrize(("fields", "named"), [({"language": "klingon"}, "klingon"), ({"stdin": 1}, "stdin")])
async def test_an_invalid_request_is_a_422_in_fastapis_shape(server, fields, named):
    (detail,) = (await run_code(server, "", expect=422, **fields))["detail"]
    assert (detail.keys(), named in detail["msg"]) == ({"type", "loc", "msg"}, True)


@pytest.mark.parametrize(
    ("key", "name", "code", "stages"),
    [
        in_language(key, *rest, label=key)
        for key, *rest in [
            ("javascript", "nodejs", "console.log(42)", 1),
            (
                "java",
                "java",
                "class Main { public static void main(String[] a) { int n = 0; assert (n = 42) > 0; "
                "System.out.println(n); } }",
                2,
            ),
            ("typescript", "typescript", "const n: string = 42; console.log(n)", 1),
            ("php", "php", "\n echo 42;", 1),
            ("r", "R", "cat(42)", 1),
            ("d", "D_ut", 'import std.stdio; unittest { write("42"); } void main() {}', 2),
            ("kotlin", "kotlin_script", "import kotlin.math.abs\nfun f() = abs(-42)\nprintln(f())", 1),
            ("scala", "scala", "object Any { def main(a: Array[String]): Unit = println(42) }", 2),
            ("python-ml", "python", "import numpy; print(numpy.prod([6, 7]))", 1),
        ]
    ],
)
async def test_a_language_runs_as_it_does_there(server, key, name, code, stages):
    reply = await run_code(server, code, name, compile_timeout=60)
    assert (reply["status"], reply["run_result"]["stdout"].strip()) == ("Success", "42"), reply
    assert 1 + bool(reply["compile_result"]) == stages


JUNIT = (
    "import org.junit.jupiter.api.*; public class SumTest { @Test void adds() { Assertions.assertEquals(%s, %s); } }"
)
IN_FILES = {"Two.java": base64.b64encode(b"class Two { static int two = 2; }").decode(), "two.py": "dHdvID0gMg=="}


@pytest.mark.all
@pytest.mark.parametrize(
    ("name", "code", "files", "status", "said"),
    [
        ("pytest", "from two import two\ndef test_adds(): assert two == 2", {}, "Success", "1 passed"),
        ("pytest", "def test_adds(): assert 1 == 2", {}, "Failed", "1 failed"),
        ("junit", JUNIT % (2, "Two.two"), {}, "Success", "1 tests successful"),
        ("junit", "", {"SumTest.java": JUNIT % (1, 2)}, "Failed", "1 tests failed"),
    ],
)
async def test_in_a_test_mode_the_frameworks_exit_code_decides(server, name, code, files, status, said):
    files = IN_FILES | {path: base64.b64encode(text.encode()).decode() for path, text in files.items()}
    reply = await run_code(server, code, name, files=files)
    assert (reply["status"], said in reply["run_result"]["stdout"]) == (status, True), reply
    assert bool(reply["compile_result"]) == (name == "junit")


async def test_the_official_client_carries_a_key_in_its_url(serve):
    from sandbox_fusion import RunCodeRequest, run_code, run_code_async

    server, request = await serve(API_KEY="s3cret"), RunCodeRequest(code="print(input())", language="python", stdin="é")
    assert await server.call("GET", "/v1/ping") == "pong"
    assert "/key/KEY" in (await server.call("POST", "/run_code", 401, json={}))["detail"]
    for url in (f"{server.url}/key/s3cret", server.url.replace("//", "//x:s3cret@")):
        replies = await asyncio.to_thread(run_code, request, url, 1), await run_code_async(request, url, 1)
        assert [reply.run_result.stdout for reply in replies] == ["é\n"] * 2
    assert "s3cret" not in server.log_path.read_text()


@pytest.mark.all
async def test_load_is_shed_with_the_status_that_clients_retry(serve):
    server = await serve(MAX_CONCURRENCY=1, GRADE_QUEUE_SIZE=1, GRADE_TIMEOUT_MS=3000)

    async def gauge_is_one(name):
        return (await metrics(server))[name,] == 1

    async with asyncio.TaskGroup() as group:
        for gauge in ("faber_execution_slots_in_use", "judgeport_gradings_waiting"):
            group.create_task(run_code(server, "sleep 9", "bash", 504, **AS_VERL))
            await eventually(lambda gauge=gauge: gauge_is_one(gauge))
        async with server.http.post("/run_code", json={"code": "", "language": "bash"}) as reply:
            assert (reply.status, reply.headers["Retry-After"]) == (504, "1")


@pytest.mark.all
async def test_a_thousand_cases_sent_256_at_once_are_all_right_with_one_compile(serve):
    server, at_once = await serve(), asyncio.Semaphore(256)
    code = '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d", 2 * n); }'

    async def case(number):
        async with at_once:
            return await verls_result(server, code, "cpp", str(2 * number), stdin=str(number))

    assert await asyncio.gather(*map(case, range(1000))) == [True] * 1000
    assert (await metrics(server))["faber_cache_hits_total",] == 999
