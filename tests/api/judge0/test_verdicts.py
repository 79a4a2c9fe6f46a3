"""Where Judge0's verdict is wrong or says too little, and programs with large input."""

import asyncio
import base64

import pytest

from tests.support import judge0 as j
from tests.support.judge0 import b64, code, run

JAVA_MAIN = 'public static void main(String[] a) { System.out.print("%s"); }'


@pytest.mark.parametrize(
    ("body", "status", "exit_code", "signal"),
    [
        ("*(volatile int *)0 = 1;", j.SIGSEGV, 139, 11),
        ("raise(SIGXFSZ);", j.SIGXFSZ, 153, 25),
        ("raise(SIGFPE);", j.SIGFPE, 136, 8),
        ("abort();", j.SIGABRT, 134, 6),
        ("raise(SIGKILL);", j.OTHER, 137, 9),
        ("return 139;", j.NZEC, 139, None),
    ],
)
async def test_a_signal_has_its_documented_status(server, body, status, exit_code, signal):
    result = await run(server, code(f"#include <signal.h>\n#include <stdlib.h>\nint main() {{ {body} }}", j.C))
    assert (result["status_id"], result["exit_code"], result["exit_signal"]) == (status, exit_code, signal)


@pytest.mark.parametrize(
    ("submission", "message"),
    [
        (code("x = b'x' * 10**9", j.PYTHON), "Memory limit exceeded"),
        (code("void main() { IO.print(new long[99999999]); }", j.JAVA), "Memory limit exceeded"),
        (code("exit 137"), "Exited with error status 137"),
    ],
    ids=["python", "java", "exit"],
)
async def test_out_of_memory_is_told_from_exit_137(server, submission, message):
    result = await run(server, submission)
    assert (result["status_id"], result["exit_code"], result["message"]) == (j.NZEC, 137, message)


async def test_runaway_output_keeps_its_prefix_and_names_the_limit(server):
    result = await run(server, code("yes", max_file_size=2))
    assert (result["status_id"], result["stdout"]) == (j.SIGXFSZ, "y\n" * 1024)
    assert result["message"] == "Output limit exceeded: max_file_size is 2 KB"


async def test_output_is_text_in_plain_mode_and_exact_and_unwrapped_in_base64(server):
    plain = await run(server, code(r"printf '→\xff%0100d'"), fields="stdout")
    assert plain["stdout"] == "→\ufffd" + "0" * 100
    exact = await server.call("GET", f"/submissions/{plain['token']}?base64_encoded=true")
    assert exact["stdout"] == b64("→".encode() + b"\xff" + b"0" * 100)


async def test_the_compilers_quotes_are_text(server):
    result = await run(server, code("int main() { return naïve; }", j.C))
    assert result["status_id"] == j.COMPILE_ERROR
    assert "naïve" in result["compile_output"]


@pytest.mark.parametrize(
    "source",
    [
        "public class Solution { %s }",
        "\ufeffpackage edu.school.one;\r\n// public class Old {\r\npublic final class Été { %s }",
        'class Other { String s = "public class No {"; } /* class Main { */ class Runner { %s }',
    ],
)
async def test_a_java_class_may_have_any_name(server, source):
    result = await run(server, code(source % (JAVA_MAIN % "ok"), j.JAVA))
    assert result["stdout"] == "ok", result


@pytest.mark.all
async def test_40_java_programs_at_once_are_all_accepted(server):
    programs = [code(f"public class Main {{ {JAVA_MAIN % n} }}", j.JAVA, expected_output=str(n)) for n in range(40)]
    results = await j.finished(server, await asyncio.gather(*(j.submit(server, program) for program in programs)))
    assert [result["status_id"] for result in results] == [j.ACCEPTED] * 40


@pytest.mark.parametrize(("source", "stdout"), [("wc -c", "8000000\n"), ("echo unread", "unread\n")])
async def test_8_mb_of_stdin_works_whether_or_not_it_is_read(server, source, stdout):
    result = await run(server, code(source, stdin="1234567\n" * 1_000_000), fields="stdout,status_id")
    assert result == {"stdout": stdout, "status_id": j.ACCEPTED}


async def test_stdin_is_not_the_programs_memory(server):
    source = '#include <stdio.h>\nint main() { long n = 0; while (getchar() != EOF) n++; printf("%ld", n); }'
    submission = code(source, j.C, stdin="x" * 20_000_000, memory_limit=16000)
    result = await run(server, submission, fields="stdout,status_id,memory")
    assert (result["status_id"], result["stdout"]) == (j.ACCEPTED, "20000000")
    assert result["memory"] < 8000


@pytest.mark.parametrize(("last", "status"), [(100_000, j.ACCEPTED), (100_001, j.WRONG_ANSWER)])
async def test_a_long_output_is_compared_to_its_end(server, last, status):
    expected = "".join(f"{n} \r\n" for n in [*range(1, 100_000), last])
    assert await run(server, code("seq 100000", expected_output=expected), fields="status_id") == {"status_id": status}


async def test_an_executable_runs_from_base64(server):
    built = await run(server, j.project({"run": "cat /usr/bin/echo"}), fields="stdout", base64_encoded="true")
    submission = code(built["stdout"], j.EXECUTABLE, command_line_arguments="hi")
    assert base64.b64decode((await run(server, submission, base64_encoded="true"))["stdout"]) == b"hi\n"
