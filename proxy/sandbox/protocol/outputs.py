"""The files that a task brings back, and why any did not come. Such an entry has an errno in place of its mode."""

import stat

from msgspec.structs import replace

from contracts.plan import TaskResult
from proxy.sandbox.protocol import wire
from proxy.sandbox.protocol.outcome import describe_file_error

# Linux's numbers, as runner/walk.c uses them.
LEFT_OUT = {8: "it is executable", 36: "it is nested too deeply", 40: "it is a symbolic link"}
EMPTY_FOLDER = "it is an empty folder"
NAME_TAKEN = "its name is not UTF-8, and reads the same as another's"


def with_named(result: TaskResult, archive: memoryview) -> TaskResult:
    files, errors = {}, {}
    for path, mode, content in wire.unpack(archive):
        if stat.S_ISREG(mode):
            files[path.decode()] = content
        else:
            errors[path.decode()] = describe_file_error(mode)
    return replace(result, files=files, file_errors=errors)


def with_all(result: TaskResult, archive: memoryview) -> TaskResult:
    (unnamed,) = wire.NUMBER.unpack(archive[-wire.NUMBER.size :])
    entries = {entry[0]: entry for entry in wire.unpack(archive[: -wire.NUMBER.size])}
    parents = {path.rpartition(b"/")[0] for path in entries}
    files: dict[str, bytes] = {}
    errors = {}
    for path, mode, content in entries.values():
        name, exact_name = path.decode(errors="replace"), path.decode(errors="backslashreplace")
        if stat.S_ISDIR(mode):
            if path not in parents and not unnamed:  # or what it holds may be among the unnamed
                errors[exact_name] = EMPTY_FOLDER
        elif not stat.S_ISREG(mode):
            errors[exact_name] = LEFT_OUT.get(mode) or describe_file_error(mode)
        elif name != exact_name and (name in files or name.encode() in entries):
            errors[exact_name] = NAME_TAKEN
        else:
            files[name] = content
    return replace(result, files=files, file_errors=errors, unnamed_file_errors=unnamed)
