"""Writes the fuzzer's first inputs, made by the server's own code: one for each layer in target.c."""

import stat
import sys
from pathlib import Path

from contracts.plan import File, Stored, Task
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.script import Script, Step, _run_body
from proxy.settings import load


def entry(mode, path, content=b""):
    return wire.numbers(mode, 1) + wire.text(path) + wire.numbers(len(content)) + content


def layers():
    files = (File("a/b/main.c", b"int main;"), File("run", b"", executable=True))
    limits = load().limits.task
    task = Task(argv=("./run", "x"), limits=limits, files=files, stdin=b"input", outputs=("a",))
    script, stored = Script(), Stored("", 4)
    script.add(wire.Operation.KEEP, wire.numbers(1), b"data")
    Step(
        script,
        [task, Task(argv=("cat",), limits=limits, stored_stdin=stored, stored_files={"in": stored})],
        1000,
        {stored: 1},
    )
    special = [entry(stat.S_IFLNK, "up", b".."), entry(stat.S_IFIFO, "a/fifo"), entry(stat.S_IFREG, "up/out")]
    special[:0] = entry(wire.HARD_LINK, "again", b"run"), entry(stat.S_IFDIR | 0o700, "a")
    return wire.script_frames(1, script.parts()), script.parts(), _run_body(task, 1000, {}), wire.pack(files) + special


if __name__ == "__main__":
    for number, parts in enumerate(layers()):
        Path(sys.argv[1], str(number)).write_bytes(bytes([number]) + b"".join(parts))
