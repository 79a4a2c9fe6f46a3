"""Writes the fuzzer's first inputs, made by the server's own code: one for each layer in target.c."""

import stat
import sys
from pathlib import Path

from contracts.plan import File, Joint, Live, Stored, Task, Terminal
from proxy.sandbox.container import MASKED_PATHS
from proxy.sandbox.protocol import seccomp, wire
from proxy.sandbox.protocol.script import Script, Step, _run_body
from proxy.settings import load


def entry(mode, path, content=b""):
    return wire.numbers(mode, 1) + wire.text(path) + wire.numbers(len(content)) + content


def setup():
    """With one short filter, as the server's are longer than an input may be."""
    filters = wire.numbers(1, seccomp.ALLOW, seccomp.KILL, 2)
    filters += wire.text("clone3") + wire.numbers(seccomp.ENOSYS, 0)
    filters += wire.text("clone") + wire.numbers(seccomp.KILL, 1, 0, seccomp.MASKED_EQUAL, 1, 1)
    hosting = wire.Hosting(False, 2**20, 100, 2**30, 64, 2**29)
    paths = wire.texts(MASKED_PATHS) + wire.texts(["/", "/dev"])
    return wire.numbers(*wire.Configuration(False, 2**28)) + filters + wire.numbers(*hosting) + paths


def layers():
    files = (File("a/b/main.c", b"int main;"), File("run", b"", executable=True))
    limits = load().limits.task
    task = Task(argv=("./run", "x"), limits=limits, files=files, stdin=b"input", outputs=("a",))
    live = Task(argv=("cat",), limits=limits, live=Live(Terminal(80, 24)))
    joined = Task(argv=("cat",), limits=limits, joint=Joint(recorded_bytes=9), all_outputs=True, outputs_folder="a")
    script, stored = Script(), Stored("", 4)
    script.add(wire.Operation.KEEP, wire.numbers(1), b"data")
    Step(
        script,
        [task, live, joined, Task(argv=("cat",), limits=limits, stored_stdin=stored, stored_files={"in": stored})],
        1000,
        {stored: 1},
    )
    special = [entry(stat.S_IFLNK, "up", b".."), entry(stat.S_IFIFO, "a/fifo"), entry(stat.S_IFREG, "up/out")]
    special[:0] = entry(wire.HARD_LINK, "again", b"run"), entry(stat.S_IFDIR | 0o700, "a")
    order = wire.numbers(*wire.Order(16, 2, 80, 24, True)) + b"typed"
    frames = [
        wire.frame(wire.Command.CONFIGURE, tag=wire.PROTOCOL_VERSION, payload=setup()),
        *wire.script_frames(1, script.parts()),
        wire.frame(wire.Command.ORDER, 1, payload=order),
    ]
    collecting = [wire.numbers(*wire.Collecting(100, 0o111)), wire.text("a")]
    return frames, script.parts(), _run_body(live, 1000, {}), wire.pack(files) + special, [setup()], [order], collecting


if __name__ == "__main__":
    for number, parts in enumerate(layers()):
        Path(sys.argv[1], str(number)).write_bytes(bytes([number]) + b"".join(parts))
