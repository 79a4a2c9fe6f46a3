"""A plan's limit on the output of all its tasks together."""

import msgspec

from contracts.plan import TOO_LARGE, Outcome, TaskResult


def fit(result: TaskResult, room_bytes: int) -> TaskResult:
    """The result with no more output than there is room for: stdout first, then stderr, then files."""
    if result.size_bytes <= room_bytes:
        return result
    stdout = result.stdout[:room_bytes]
    stderr = result.stderr[: room_bytes - len(stdout)]
    room_bytes -= len(stdout) + len(stderr)
    files, errors = {}, dict(result.file_errors)
    for path, content in result.files.items():
        if len(content) <= room_bytes:
            files[path] = content
            room_bytes -= len(content)
        else:
            errors[path] = TOO_LARGE
    stdout_cut, stderr_cut = stdout != result.stdout, stderr != result.stderr
    over = (stdout_cut or stderr_cut) and result.outcome is not Outcome.TIMED_OUT
    return msgspec.structs.replace(
        result,
        outcome=Outcome.OUTPUT_LIMIT if over else result.outcome,
        stdout=stdout,
        stderr=stderr,
        stdout_truncated=result.stdout_truncated or stdout_cut,
        stderr_truncated=result.stderr_truncated or stderr_cut,
        files=files,
        file_errors=errors,
    )
