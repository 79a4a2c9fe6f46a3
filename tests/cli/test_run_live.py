"""`judgeport run` at a terminal, which is a pty here."""

import asyncio
import os
import pty
import re
import signal
import termios
from contextlib import suppress

import pytest

from tests.support.server import JUDGEPORT, environment, eventually

ASKS = '#include <stdio.h>\nint main() { char s[99]; printf("Name? "); scanf("%98s", s); printf("Hi, %s!", s); }'
STATS = r", \d+ ms, [\d.]+ MiB"


class Terminal:
    def __init__(self, folder):
        self.folder, self.shown, self.command = folder, b"", None
        self.ours, self.theirs = pty.openpty()
        os.set_blocking(self.ours, False)
        termios.tcsetwinsize(self.ours, (30, 100))
        self.modes = termios.tcgetattr(self.theirs)

    async def run(self, name, source, *arguments, stdout=None, **values):
        (self.folder / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        self.shown = b""
        self.command = await asyncio.create_subprocess_exec(
            *("setsid", "--ctty", JUDGEPORT, "run", name, *map(str, arguments)),
            env=environment(TERM="dumb", **values),
            cwd=self.folder,
            stdin=self.theirs,
            stdout=stdout or self.theirs,
            stderr=self.theirs,
        )

    def text(self):
        with suppress(BlockingIOError):
            while True:
                self.shown += os.read(self.ours, 65536)
        return self.shown.decode(errors="replace")

    async def shows(self, text):
        async def is_there():
            ended = self.command.returncode is not None
            found = text in self.text()
            assert found or not ended, self.shown
            return found

        await eventually(is_there, 300)

    async def answer(self, prompt, keys):
        await self.shows(prompt)
        os.write(self.ours, keys.encode())

    async def end(self):
        """The status and all that was shown, after checking that the terminal is as it was."""

        async def has_ended():
            self.text()
            return self.command.returncode is not None

        await eventually(has_ended, 300)
        assert (termios.tcgetattr(self.theirs), os.get_blocking(self.theirs)) == (self.modes, True)
        assert "Traceback" not in self.text()
        return self.command.returncode, self.text()


@pytest.fixture
async def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    if terminal.command and terminal.command.returncode is None:
        terminal.command.terminate()
        await terminal.command.wait()
    os.close(terminal.ours)
    os.close(terminal.theirs)


@pytest.mark.parametrize("has_server", [True, pytest.param(False, marks=pytest.mark.all)])
async def test_a_prompt_shows_before_its_answer_is_typed(terminal, server, has_server):
    options = ["--url", server.url] if has_server else ["--time-limit", 99, "--memory-limit", "1G"]
    await terminal.run("a.c", ASKS, *options)
    await terminal.answer("Name? ", "Zoë\r")
    status, shown = await terminal.end()
    assert status == 0
    assert re.fullmatch(f"Name\\? Zoë\r\nHi, Zoë!\r\nAccepted{STATS}\r\n", re.sub(r"\x1b\[\d+m", "", shown))


async def test_the_program_learns_the_size_and_gets_ctrl_c(terminal, server):
    """Without its own trap, bash goes on after a Ctrl+C that comes just as a command has ended."""
    source = "trap 'stty size' WINCH; trap 'trap - INT; kill -INT $$' INT; stty size; while :; do sleep 0.05; done"
    await terminal.run("a.sh", source, "--url", server.url)
    await terminal.shows("30 100")
    termios.tcsetwinsize(terminal.ours, (20, 61))
    await terminal.answer("20 61", "\x03")
    assert (await terminal.end())[0] == 130


@pytest.mark.parametrize("way", ["keys", "signal"])
async def test_a_program_that_ignores_ctrl_c_can_be_left(terminal, server, way):
    await terminal.run("a.sh", r"trap '' INT; printf '\e[?25lready'; sleep 1000", "--url", server.url)
    await terminal.shows("ready")
    os.write(terminal.ours, b"\x03" * 3) if way == "keys" else terminal.command.send_signal(signal.SIGTERM)
    status, shown = await terminal.end()
    assert (status, "\x1b[?25h" in shown.partition("ready")[2]) == (130, True)


@pytest.mark.parametrize(
    ("name", "source", "options", "status", "pattern"),
    [
        ("a.sh", "exit 3", [], 1, rf"Runtime Error \(NZEC\), Exited with error status 3{STATS}"),
        ("a.c", "oops", [], 1, r"\| oops.*Compilation Error"),
        ("a.sh", "while :; do :; done", ["--time-limit", 0.05], 1, r"Time Limit Exceeded.*, \d\d\d? ms"),
        ("a.py", "'x' * 50_000_000", ["--memory-limit", "20M"], 1, f"Memory Limit Exceeded{STATS}"),
        ("a.sh", b"wc -c # \xff", [], 0, r"0\r\n.*got no input.*not UTF-8"),
    ],
)
@pytest.mark.all
async def test_it_ends_as_it_does_on_piped_input(terminal, server, name, source, options, status, pattern):
    await terminal.run(name, source, "--url", server.url, *options)
    ended, shown = await terminal.end()
    assert (ended, bool(re.search(pattern, shown, re.DOTALL))) == (status, True), shown


@pytest.mark.all
async def test_several_files_run_live(terminal, server, tmp_path):
    (tmp_path / "main.py").write_text("import greet\ngreet.hello(input('Name? '))")
    await terminal.run("greet.py", "def hello(name): print(f'Hi, {name}!')", "main.py", "--url", server.url)
    await terminal.answer("Name? ", "Zoë\r")
    status, shown = await terminal.end()
    assert (status, "Hi, Zoë!" in shown) == (0, True), shown
