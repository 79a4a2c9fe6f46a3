"""`judgeport run`, on the shared server except where running by itself is the promise."""

import asyncio
import codecs
import os
import pty
import re
import signal
import socket
import subprocess

import pytest

from proxy.sandbox.container import OWNER_LABEL
from tests.support.server import JUDGEPORT, environment, eventually

SUM = "a, b = map(int, input().split())\nprint(a + b)\n"


@pytest.fixture
def run(tmp_path):
    """Writes the files, and runs the first of them. Gives the status, stdout and stderr."""

    def run(files, *arguments, stdin=b"", **values):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        ended = subprocess.run(
            [JUDGEPORT, "run", next(iter(files)), *map(str, arguments)],
            **{"input" if isinstance(stdin, bytes) else "stdin": stdin},
            env=environment(**values),
            cwd=tmp_path,
            capture_output=True,
            timeout=300,
        )
        assert b"Traceback" not in ended.stderr, ended.stderr
        return ended.returncode, ended.stdout, ended.stderr.decode()

    return run


def test_bytes_pass_in_and_out_untouched_and_the_verdict_goes_to_stderr(run, server):
    data = b"[bold]\xff[/red]\r\n\0"
    status, stdout, stderr = run({"Cat.SH": "cat; printf '[/x]' >&2"}, "--url", f"{server.url}/api/v1/", stdin=data)
    assert (status, stdout) == (0, data)
    assert re.fullmatch(r"\[/x\]\nAccepted, \d+ ms, [\d.]+ MiB\n", stderr)


def test_a_terminal_is_not_waited_on_when_the_output_goes_elsewhere(run, server):
    ours, theirs = pty.openpty()
    with os.fdopen(ours), os.fdopen(theirs) as terminal:
        assert run({"count.sh": "wc -c"}, "--url", server.url, stdin=terminal)[:2] == (0, b"0\n")


@pytest.mark.parametrize(
    ("files", "arguments", "status", "words"),
    [
        ({"a.txt": "exit 3"}, ["--language", "Bash"], 1, "Runtime Error (NZEC), Exited with error status 3"),
        ({"a.c": "oops", "c/1.in": "", "c/1.ans": ""}, ["--cases", "c"], 1, "| oops"),
        ({"a.sh": "while :; do :; done"}, ["--time-limit", "0.05"], 1, "Time Limit Exceeded"),
        ({"a.py": "'x' * 50_000_000"}, ["--memory-limit", "20M"], 1, "Memory Limit Exceeded"),
        ({"a.sh": "true"}, ["--time-limit", "99"], 2, "--time-limit must be less than or equal to 15.0"),
        ({"a.sh": "true"}, ["--time-limit", "nan"], 2, "expected from 0.001 to 86400"),
        ({"a.sh": "true"}, ["--key", "a\nb"], 2, "control character"),
        ({"a.pdf": "true"}, [], 2, "The extension of a.pdf is no language's"),
    ],
)
@pytest.mark.all
def test_the_exit_status_follows_the_verdict(run, server, files, arguments, status, words):
    ended = run(files, "--url", server.url, *arguments)
    assert ended[:2] == (status, b"")
    assert words in ended[2]


def test_cases_are_a_table_in_natural_order(run, server):
    files = {
        "sum.py": SUM,
        "c/10.in": "2 2\n",
        "c/10.out": "[red]5\n",
        "c/2.IN": codecs.BOM_UTF8 + b"1 2\r\n",
        "c/2.Ans": codecs.BOM_UTF8 + b"3\r\n",
        "c/[b]x.in": "1",
        "c/[b]x.ans": "1",
    }
    status, stdout, stderr = run(files, "--url", server.url, "--cases", "c")
    rows = [re.split(r"  +", re.sub(r" +\d+ ms +[\d.]+ MiB", "", line)) for line in stdout.decode().splitlines()]
    assert (status, stderr) == (1, "1 of 3 accepted\n")
    assert rows[1:3] == [["2", "Accepted"], ["10", "Wrong Answer", "Line 1: expected '[red]5', got '4'"]]
    assert rows[3][:2] == ["[b]x", "Runtime Error (NZEC)"]
    assert "ValueError" in rows[3][2]


def test_a_server_that_does_not_answer_is_no_verdict(run):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, stderr = run({"a.sh": "true"}, "--url", f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, "No result came from the server" in stderr) == (2, True)


@pytest.mark.all
async def test_a_server_gets_its_key_and_says_how_to_install_a_language(run, serve, tmp_path):
    (tmp_path / "unbuilt.toml").write_text(
        'name = "AWK"\nids = [1001]\nsource_file = "a.awk"\nrun = "awk -f a.awk"\n'
        'image.apt = ["never-built"]\nself_test = {source = "", stdout = ""}'
    )
    server = await serve(AUTHN_TOKEN="secret", AUTHN_HEADER="X-Other", LANGUAGES_DIR=tmp_path)
    refused = run({"a.sh": "true"}, "--url", server.url)
    assert refused == (2, b"", "Error: The server needs a valid key. Pass --key, or set JUDGEPORT_KEY.\n")
    missing = run({"a.awk": "{}"}, "--url", server.url, JUDGEPORT_KEY="secret", LANGUAGES_DIR=tmp_path)
    assert missing == (2, b"", "Error: AWK is not installed. To install it, run: judgeport images build unbuilt\n")


def test_by_itself_it_uses_nothing_of_a_servers_and_allows_the_limits_asked_for(run, server, tmp_path):
    files = {"many.py": "print('x' * 5_000_000)", "c/1.in": "", "c/1.ans": "x" * 5_000_000}
    of_a_server = {
        "DATA_DIR": server.data_dir,
        "PORT": server.url.rpartition(":")[2],
        "DATABASE_URL": f"postgresql:///none?host={tmp_path}",
        "API_KEY": "secret",
        "MAINTENANCE_MODE": True,
        "COUNT": 0,
    }
    status, _, stderr = run(files, "--cases", "c", "--time-limit", 99, "--memory-limit", "1G", **of_a_server)
    assert (status, stderr) == (0, "1 of 1 accepted\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
@pytest.mark.all
async def test_interrupted_it_leaves_no_container_and_no_file(tmp_path_factory, docker, number):
    folder = tmp_path_factory.mktemp("run")
    (folder / "slow.sh").write_text("sleep 1000")
    command = await asyncio.create_subprocess_exec(
        *("env", "--ignore-signal=INT"),  # as in a shell's background
        *(JUDGEPORT, "run", folder / "slow.sh", "--time-limit", "1000"),
        env=environment(TMPDIR=folder),
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )

    async def sockets():
        assert command.returncode is None
        return list(folder.glob("*/socket"))

    try:
        private = (await eventually(sockets, 300))[0].parent
        its_own = {"label": [f"{OWNER_LABEL}={(private / 'id').read_text().strip()}"]}
        assert private.stat().st_mode & 0o777 == 0o700
        assert await docker.containers.list(all=True, filters=its_own)
    finally:
        command.send_signal(number)
    async with asyncio.timeout(120):
        assert (await command.stderr.read(), await command.wait()) == (b"", 130)

    async def gone():
        return not await docker.containers.list(all=True, filters=its_own)

    await eventually(gone)
    assert [path.name for path in folder.iterdir()] == ["slow.sh"]


PARTS = {
    "p/add.c": '#include "lib/add.h"\nint add(int a, int b) { return a + b; }',
    "p/lib/add.h": "int add(int, int);",
    "p/sum.c": '#include <stdio.h>\n#include "lib/add.h"\n'
    'int main() { int a; scanf("%d", &a); printf("%d", add(a, 2)); }',
}


def test_several_files_are_one_program(run, server):
    status, stdout, stderr = run(PARTS, "p/lib", "p/sum.c", "--url", server.url, stdin=b"40")
    assert (status, stdout) == (0, b"42"), stderr


@pytest.mark.all
def test_a_folder_is_one_program_with_the_usual_verdicts(judgeport, server, tmp_path):
    files = {
        "m/a.py": "import b\nprint(b.f(input()))",
        "m/b.py": "def f(n):\n  while n == '3': pass\n  return 4 // int(n)",
    }
    files |= {f"m/cases/{n}.{side}": text for n in "0123" for side, text in (("in", n), ("ans", "4"))}
    for name, text in (files | PARTS | {"p/add.c": "int add("}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    status, printed = judgeport("run", "m", "--cases", "m/cases", "--time-limit", 0.3)
    verdicts = re.findall(r"^\d +([A-Z][a-z]+)", printed, re.M)
    assert (status, verdicts) == (1, ["Runtime", "Accepted", "Wrong", "Time"]), printed
    status, printed = judgeport("run", "p", "--cases", "m/cases", "--url", server.url)
    assert (status, "add.c:1" in printed, printed.endswith("Compilation Error\n")) == (1, True, True), printed
    status, printed = judgeport("run", "m", "--cases", "m/cases", "--time-limit", 999, "--url", server.url)
    assert (status, "cannot exceed" in printed) == (2, True), printed
