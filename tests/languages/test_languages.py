"""Every language, under Judge0's default limits. programs/ has a file of sources for each."""

import base64
import re
import tomllib
from pathlib import Path

import pytest

from proxy.programs.archives import zipped
from tests.grading.client import stdio
from tests.support.judge0 import project, run
from tests.support.languages import LANGUAGES, in_language

PROGRAMS = {path.stem: tomllib.loads(path.read_text()) for path in Path(__file__).parent.glob("programs/*.toml")}
KINDS = ("hello", "syntax_error", "exception", "endless_loop", "memory_bomb")
WITH_PROGRAMS = [key for key, language in LANGUAGES.items() if language.kind in ("source", "java")]
ACCEPTED, TIME_LIMIT, COMPILATION_ERROR, NZEC = 3, 5, 6, 11


def each(kind):
    return [in_language(key, PROGRAMS[key][kind]) for key in PROGRAMS if kind in PROGRAMS[key]]


async def submit(server, key, source, **fields):
    language = LANGUAGES[key]
    base, number = ("", language.ids[0]) if language.ids else ("/extra", language.extra_ids[0])
    if language.kind == "project":
        source, fields["additional_files"] = None, base64.b64encode(zipped({"run": source.encode()})).decode()
    body = {"language_id": number, "source_code": source, **fields}
    return await server.call("POST", f"{base}/submissions?wait=true&fields=*", 201, json=body)


def assert_prints(reply, stdout):
    assert (reply["status_id"], reply["stdout"], reply["stderr"], reply["compile_output"]) == (
        ACCEPTED, stdout, None, None,
    ), reply  # fmt: skip


def test_every_language_has_a_program_of_each_kind():
    assert [(key, kind) for key in WITH_PROGRAMS for kind in KINDS if kind not in PROGRAMS.get(key, {})] == []


@pytest.mark.parametrize("key", [in_language(key) for key in LANGUAGES])
async def test_the_self_test_passes_with_no_noise_and_the_name_has_a_version(server, key):
    test = LANGUAGES[key].self_test
    reply = await submit(server, key, test.source, stdin=test.stdin)
    assert_prints(reply, test.stdout)
    assert key not in WITH_PROGRAMS or re.fullmatch(r"[^()]+ \([^(){}]*\d\.\d[^(){}]*\)", reply["language"]["name"])


@pytest.mark.parametrize(("key", "source"), each("hello"))
async def test_hello_world_as_windows_saves_it(server, key, source):
    assert_prints(await submit(server, key, "\ufeff" + source.replace("\n", "\r\n")), "hello, world\n")


@pytest.mark.parametrize(("key", "source"), each("syntax_error"))
async def test_a_syntax_error_is_reported_by_whatever_reads_the_source(server, key, source):
    reply = await submit(server, key, source)
    if LANGUAGES[key].compile:
        assert (reply["status_id"], bool(reply["compile_output"])) == (COMPILATION_ERROR, True), reply
    else:
        assert (reply["status_id"], bool(reply["stderr"] or reply["stdout"])) == (NZEC, True), reply


@pytest.mark.all
@pytest.mark.parametrize("key", [in_language("scala")])
async def test_a_source_that_both_of_scalas_syntaxes_refuse_has_the_errors_of_the_first_try(server, key):
    output = (await submit(server, key, 'object Main { def é() { val n: Int = "" } }'))["compile_output"]
    assert re.findall(r"(?m)^-- .*?(\w+) Error|^(\d+) errors? found", output) == [("Syntax", ""), ("", "1")], output
    assert "def é()" in output


@pytest.mark.parametrize(("key", "source"), each("exception"))
async def test_an_uncaught_exception_is_a_runtime_error(server, key, source):
    reply = await submit(server, key, source)
    assert reply["status_id"] == PROGRAMS[key].get("exception_status", NZEC), reply
    assert reply["message"] != "Memory limit exceeded"


@pytest.mark.parametrize(("key", "source"), each("endless_loop"))
async def test_an_endless_loop_exceeds_the_time_limit_and_keeps_what_it_printed(server, key, source):
    reply = await submit(server, key, source, cpu_time_limit=PROGRAMS[key].get("loop_seconds", 0.5), cpu_extra_time=0)
    assert (reply["status_id"], reply["message"]) == (TIME_LIMIT, "Time limit exceeded"), reply
    assert (reply["stdout"], reply["stderr"]) == (PROGRAMS[key].get("last_words"), None), reply


@pytest.mark.parametrize(("key", "source"), each("deep"))
async def test_a_graded_program_recurses_deep_and_knows_that_it_is_in_a_contest(server, key, source):
    reply = await stdio(
        server, source, ("", "100000J" if PROGRAMS[key].get("sees_contests") else "100000"), language=key
    )
    assert reply["verdict"] == "accepted", reply


@pytest.mark.parametrize(("key", "scripts"), each("project"))
async def test_a_multi_file_program_reaches_it_as_judge0_names_it(server, key, scripts):
    source, stdout = (
        (PROGRAMS[key]["deep"], "100000") if "deep" in PROGRAMS[key] else (PROGRAMS[key]["hello"], "hello, world")
    )
    files = scripts | {LANGUAGES[key].source_file: source}
    reply = await run(server, project(files, expected_output=stdout, **PROGRAMS[key].get("project_limits", {})))
    assert (reply["status_id"], reply["stderr"]) == (ACCEPTED, None), reply


@pytest.mark.parametrize(("key", "source"), each("suite"))
async def test_a_suite_prints_its_frameworks_report(server, key, source):
    reply = await submit(server, key, source)
    assert (reply["status_id"], reply["stderr"], reply["compile_output"]) == (ACCEPTED, None, None), reply
    assert PROGRAMS[key]["report"] in reply["stdout"]
    assert "\x1b" not in reply["stdout"]


@pytest.mark.parametrize("key", [in_language("typescript")])
async def test_typescript_reports_type_errors_and_is_strict_when_asked(server, key):
    source = 'const n: number = "1";\nconst twice = (m) => m * 2;'
    replies = [await submit(server, key, source, compiler_options=options) for options in ("", "--strict")]
    assert [
        re.findall(r"^script\.ts\((\d),\d+\): error (TS\d+)", each["compile_output"], re.M) for each in replies
    ] == [
        [("1", "TS2322")],
        [("1", "TS2322"), ("2", "TS7006")],
    ]


@pytest.mark.parametrize(("key", "source"), each("memory_bomb"))
async def test_a_memory_bomb_exceeds_the_memory_limit(server, key, source):
    reply = await submit(server, key, source)
    assert (reply["status_id"], reply["message"]) == (NZEC, "Memory limit exceeded"), reply


@pytest.mark.parametrize(
    ("key", "case"),
    [in_language(key, case, label=name) for key in PROGRAMS for name, case in PROGRAMS[key].get("also", {}).items()],
)
async def test_what_is_particular_to_a_language(server, key, case):
    """A table under `also` has a `source`, the `stdout` that it prints, and any fields of a submission."""
    fields = {name: value for name, value in case.items() if name != "stdout"}
    assert_prints(await submit(server, key, **fields), case["stdout"])


@pytest.mark.all
async def test_go_resolves_localhost_in_a_container_that_has_no_hosts_file(serve):
    source = 'package main\nimport ("fmt"; "net")\nfunc main() { fmt.Println(net.ResolveIPAddr("ip4", "localhost")) }'
    assert (await submit(await serve(SANDBOX_MODE="container"), "go", source))["stdout"] == "127.0.0.1 <nil>\n"
