"""A step as a script for the runner, and the runner's replies as results."""

import copy
from collections.abc import Mapping, Sequence
from typing import Self

from msgspec.structs import replace

from contracts.plan import File, Joint, Stored, Task, TaskResult
from proxy.concurrency.threads import compute
from proxy.sandbox.protocol import outcome, outputs, seccomp, wire
from proxy.sandbox.protocol.console import WINDOW_PIECES, Console
from proxy.sandbox.protocol.link import Replies
from proxy.sandbox.protocol.wire import Operation, Reply

DEFAULT_ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "LSAN_OPTIONS": "detect_leaks=0",  # the leak check needs ptrace, and would wait for ever for its killed helper
}
QUICK_ITEMS, QUICK_ARCHIVE_BYTES = 1000, 64 * 1024
"""A step of more paths and strings than this, or with more files to bring back, is handled in a thread."""

Kept = Mapping[Stored, int]
"""The numbers under which a container has stored data."""


class Script:
    """Operations for one round trip. The runner's replies to each carry its tag."""

    def __init__(self) -> None:
        self._operations: list[tuple[Operation, int, wire.Parts]] = []
        self._tags = 0
        self.ends_plan = False
        self.console: Console | None = None
        """That of its live task."""
        self.meeting = 0
        """The number under which its joined task meets its peer."""

    def tag(self) -> int:
        self._tags += 1
        return self._tags - 1

    def add(self, kind: Operation, *body: bytes, tag: int | None = None) -> int:
        tag = self.tag() if tag is None else tag
        self._operations.append((kind, tag, wire.operation(kind, tag, *body)))
        return tag

    def only(self, kinds: set[Operation], tag: int | None = None) -> "Script":
        some = copy.copy(self)
        some._operations = [each for each in self._operations if each[0] in kinds and tag in (None, each[1])]
        return some

    def parts(self) -> wire.Parts:
        return [wire.numbers(self._tags), *(part for _, _, parts in self._operations for part in parts)]


def failure_in(replies: Replies, tag: int) -> tuple[str, str] | None:
    """The path at fault and the reason, if the operation failed."""
    if (Reply.FAILED, tag) not in replies:
        return None
    failed = replies[Reply.FAILED, tag].getvalue()
    (error,) = wire.NUMBER.unpack_from(failed)
    return failed[wire.NUMBER.size :].decode(errors="replace"), outcome.describe_file_error(error)


def _environment(variables: dict[str, str]) -> bytes:
    return wire.texts([f"{name}={value}" for name, value in (DEFAULT_ENVIRONMENT | variables).items()])


PLAIN_ENVIRONMENT = _environment({})
MOST_TURNS = 10_000
NO_JOINT = Joint()
GUESTS = {"guest": 0, "host": 1, "host_of_many": 2}


def _run_body(task: Task, deadline_ms: int, kept: Kept, meeting: int = 0) -> wire.Parts:
    limits, command, joint = task.limits, task.argv[0], task.joint or NO_JOINT
    columns, rows = (task.live and task.live.terminal) or (0, 0)
    folders = task.env.get("PATH", DEFAULT_ENVIRONMENT["PATH"]).split(":")
    candidates = [command] if "/" in command else [f"{folder or '.'}/{command}" for folder in folders]
    settings = wire.TaskSettings(
        wall_us=limits.wall_ms * 1000,
        cpu_us=limits.cpu_ms * 1000,
        deadline_us=deadline_ms * 1000,
        output_bytes=limits.output_bytes,
        memory_bytes=limits.memory_bytes,
        pids=limits.pids,
        cpu_quota_us=limits.cpu_quota_us,
        cpu_period_us=limits.cpu_period_us,
        file_bytes=limits.file_bytes,
        open_files=limits.open_files,
        stack_bytes=limits.stack_bytes,
        profile=seccomp.PROFILE_NUMBERS[task.profile],
        merge_stderr=task.merge_stderr,
        process_cpu_us=limits.process_cpu_ms * 1000,
        advised_memory_bytes=limits.process_memory_bytes or limits.memory_bytes,
        kept_input=kept[task.stored_stdin] if task.stored_stdin else 0,
        most_turns=MOST_TURNS if task.keeps_order else 0,
        live_pieces=WINDOW_PIECES if task.live else 0,
        columns=columns,
        rows=rows,
        joint=meeting if task.joint else 0,
        recorded_bytes=joint.recorded_bytes,
        peer_cpu_us=joint.peer_cpu_ms * 1000,
        guests=GUESTS[joint.role],
        dismissed_by=0 if joint.outlives is None else 2**64 - 1 - sum(1 << code for code in joint.outlives),
    )
    texts = wire.text(task.working_dir) + wire.texts(candidates) + wire.texts(task.argv)
    environment = _environment(task.env) if task.env else PLAIN_ENVIRONMENT
    return [b"".join((wire.numbers(*settings), texts, environment, wire.NUMBER.pack(len(task.stdin)))), task.stdin]


class Step:
    """All files are written before any task starts, and read after all have ended, so the runner
    is never in the workspace together with a task."""

    def __init__(self, script: Script, tasks: Sequence[Task], deadline_ms: int, kept: Kept) -> None:
        self.tasks = {script.tag(): task for task in tasks}
        for tag, task in self.tasks.items():
            if files := (*task.files, *(File(path, b"") for path in task.stored_files)):
                script.add(Operation.PUT, *wire.pack(files), tag=tag)
            for path, stored in task.stored_files.items():
                script.add(Operation.FILL, wire.numbers(kept[stored]), wire.text(path), tag=tag)
        for tag, task in self.tasks.items():
            script.add(Operation.RUN, *_run_body(task, deadline_ms, kept, script.meeting), tag=tag)
        self._outputs: dict[int, int] = {}
        for tag, task in self.tasks.items():
            if task.all_outputs:
                collecting = wire.Collecting(task.outputs_bytes, skipped_modes=0o111 if task.skip_executables else 0)
                self._outputs[tag] = script.add(
                    Operation.COLLECT, wire.numbers(*collecting), wire.text(task.outputs_folder)
                )
            elif task.outputs:
                self._outputs[tag] = script.add(
                    Operation.GET, wire.numbers(task.outputs_bytes), wire.texts(task.outputs)
                )

    @classmethod
    async def added_to(cls, script: Script, tasks: Sequence[Task], deadline_ms: int, kept: Kept) -> Self:
        items = sum(sum(map(len, (task.files, task.stored_files, task.outputs, task.argv, task.env))) for task in tasks)
        return await compute(lambda: cls(script, tasks, deadline_ms, kept), slow=items > QUICK_ITEMS)

    async def results(self, replies: Replies) -> list[TaskResult]:
        archive_bytes = sum(replies[Reply.DATA, tag].tell() for tag in self._outputs.values())
        return await compute(
            lambda: [self._result(replies, tag, task) for tag, task in self.tasks.items()],
            slow=archive_bytes > QUICK_ARCHIVE_BYTES,
        )

    def _result(self, replies: Replies, tag: int, task: Task) -> TaskResult:
        if failed := failure_in(replies, tag):
            return outcome.failure("Cannot write the file {}: {}".format(*failed))
        report = wire.report_of(replies.take(Reply.REPORT, tag))
        result = outcome.result_of(task, report, replies.take(Reply.STDOUT, tag), replies.take(Reply.STDERR, tag))
        if task.keeps_order:
            result = replace(
                result, turns=tuple(at for (at,) in wire.NUMBER.iter_unpack(replies.take(Reply.TURN, tag)))
            )
        if task.joint:
            result = replace(result, pieces=tuple(wire.pieces_of(replies.take(Reply.PIECE, tag))))
        if tag not in self._outputs or result.error:
            return result
        archive = memoryview(replies.take(Reply.DATA, self._outputs[tag]))
        return outputs.with_all(result, archive) if task.all_outputs else outputs.with_named(result, archive)
