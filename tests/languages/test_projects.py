"""Which image a multi-file program runs in."""

import signal
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.plan import File
from proxy.programs.projects import placed
from proxy.programs.shell import commands_in
from tests.support.judge0 import COMPILE_ERROR, NZEC, PATIENT, PROCESSING, code, finished, project, run, submit, until
from tests.support.languages import LANGUAGES
from tests.support.server import JUDGEPORT, environment
from tests.support.store import sql

UNBUILT = """
name = "Unbuilt"
source_file = "a"
run = "unbuilt a"
commands = ["unbuilt"]
image = { prepare = "false" }
self_test = { source = "", stdout = "" }
"""


def image_of(script, others=None, installed=True):
    files = [File(path, text.encode()) for path, text in ({"run": script} | (others or {})).items()]
    return placed(LANGUAGES["project"], files, LANGUAGES.values(), lambda _: installed).image


@pytest.mark.parametrize(
    "script",
    [
        "go build",
        "\ufeffcd src &&\r\n  go build\r\n",
        "A=1 B='2 3' exec timeout -s 9 5s /usr/local/go-1.13.5/bin/go run . <in 2>&1",
        'GO=/usr/local/go-1.13.5/bin/go\n"$GO" build',
        'BUILD="go build"; ${BUILD} .',
        'echo "it is $(go version | cut -c 1)"',
        "echo `go version`",
        "if ! go vet; then exit 1; fi",
        "build() {\n go build\n}\nbuild",
        "case $1 in ruby|php) go build ;; (lua) ;; esac",
        "case $1 in\n a) ;;\nesac\ngo build",
        "bash -ec 'go build'",
        "cat <<-'END' >a\nruby's\n\tEND\n>log go build # it's not ruby",
        "echo a#b $# $((1 << n)); go build; python3 a.py | perl -pe 1",
        "find . -name '*.go' | xargs -n 1 \\\n gofmt",
    ],
)
def test_a_command_is_found_however_it_is_called(script):
    assert image_of(script, installed=False) == "go"


@pytest.mark.parametrize(
    "script",
    [
        "# go build\n./a.out # ; ruby",
        "echo go; echo 'a; ruby' \"b | php\n lua\" /usr/local/kotlin-1.3.70",
        "./go; build/ruby; cat >go <ruby",
        "go() { true; }; go\nfunction lua { true; }; lua",
        "cat <<END\ngo build\nEND",
        "for name in go ruby; do which go; command -v ruby; done",
        "names=(go ruby); (( R = 1 )); R=2",
        "python3 -c '\ngo = 1\nR = 2'",
    ],
)
def test_a_mere_word_is_no_command(script):
    assert image_of(script) == "core"


@pytest.mark.parametrize(
    ("script", "others", "image", "if_not_installed"),
    [
        ("./tools/a.sh", {"tools/a.sh": "sh b", "b": "rustc a.rs; . b"}, "rust", "rust"),
        ("./a", {"a": "#!/usr/bin/env ruby\ngo = 1"}, "ruby", "ruby"),
        ("mono a.exe", {}, "csharp-mono", "csharp-mono"),
        ("mono a.exe", {"compile.sh": "vbnc a.vb"}, "dotnet", "dotnet"),
        ("clang a.c; clang++ b.cpp", {}, "clang", "clang"),
        ("make", {"Makefile": "FC := gfortran\ngo: a.f90\n\t@$(FC) a.f90"}, "fortran", "core"),
        ("perl a.pl", {}, "perl", "core"),
        ("python3 a.py", {"a.py": "import b", "b.py": "from numpy import e"}, "python-ml", "core"),
        ("python3 a.py", {"a.py": "import numpy", "numpy/__init__.py": ""}, "core", "core"),
        ("go build; ruby a.rb", {}, "core", "core"),
    ],
)
def test_the_other_files_have_their_say(script, others, image, if_not_installed):
    assert (image_of(script, others), image_of(script, others, installed=False)) == (image, if_not_installed)


@given(st.lists(st.sampled_from([*"a \n\"'`$\\(){}<>;&|#=", "case a in ", "esac", "<<a", "$a"])).map("".join))
def test_any_text_can_be_read_as_a_script(script):
    assert all(commands_in(script))


async def test_a_program_that_cannot_run_is_told_what_to_do(serve, tmp_path):
    (tmp_path / "unbuilt.toml").write_text(UNBUILT)
    server = await serve(LANGUAGES_DIR=tmp_path)
    for script, advice in {
        "unbuilt a": "Unbuilt is not installed. To install it, run: judgeport images build unbuilt",
        "go build; ruby a.rb": "go (in the go image) and ruby (in the ruby image)",
        "/usr/local/fbc-1.07.1/bin/fbc main.bas": "FreeBASIC is not served",
    }.items():
        assert advice in (await run(server, project({"run": script}), 422))["additional_files"][0]
    in_run = await run(server, project({"run": "zig run a.zig"}))
    in_make = await run(server, project({"run": "true", "compile": "make", "Makefile": "a:\n\tzig build"}))
    assert (in_run["status_id"], in_make["status_id"]) == (NZEC, COMPILE_ERROR)
    assert all("A command was not found in the core image" in reply["message"] for reply in (in_run, in_make))


@pytest.mark.all
async def test_a_worker_runs_it_in_its_image_when_it_was_submitted_or_copied(serve, postgresql):
    in_lua = project({"run": "lua -e 'print(1)'"})
    old, url = await serve(COUNT=1, **PATIENT), postgresql.new_database()
    await until(old, sleeper := await submit(old, code("sleep 800")), "status_id", PROCESSING)
    copied = await submit(old, in_lua)
    await old.stop(signal.SIGKILL)
    subprocess.run([JUDGEPORT, "db", "copy", url, "--data-dir", old.data_dir], env=environment(), check=True)

    server = await serve(DATABASE_URL=url, COUNT=0)
    submitted = await submit(server, in_lua)
    sql(server, f"DELETE FROM judgeport_jobs WHERE token = '{sleeper}'")
    await serve(DATABASE_URL=url)
    assert [reply["stdout"] for reply in await finished(server, [copied, submitted])] == ["1\n"] * 2
