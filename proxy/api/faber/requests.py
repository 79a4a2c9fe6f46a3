"""An /execute request as a plan."""

import posixpath
from collections.abc import Iterable, Mapping

from contracts.errors import InputError, naming
from contracts.faber import Blob, ExecuteRequest, TaskRequest
from contracts.paths import MAX_ENTRIES, MAX_NAME_BYTES, check_count, check_distinct, workspace_path
from contracts.plan import KIB, MIB, File, Limits, Plan, Task
from proxy.api.replies import RefusedError
from proxy.settings import Settings
from proxy.settings.faber import FaberSettings, allowed_profile

WORKSPACE = "/faber"
MAX_FILES = 20_000
"""For the `files` and `outputs` of a whole request."""
MAX_ARGUMENT_BYTES = 128 * KIB - 1
"""The kernel's limit on one argument or variable."""
MAX_ARGUMENTS_BYTES = MIB
MAX_PATH_BYTES = 4000
"""For the command, the working directory and PATH, each of which goes into a path."""


def steps_of(request: ExecuteRequest, settings: FaberSettings) -> list[list[TaskRequest]]:
    if not request.steps:
        raise RefusedError(400, "no_steps", "`steps` is missing or empty")
    if len(request.steps) > (most := settings.max_steps_per_request):
        message = f"`steps` has {len(request.steps)} steps; MAX_STEPS_PER_REQUEST is {most}"
        raise RefusedError(422, "too_many_steps", message)
    steps = [step if isinstance(step, list) else [step] for step in request.steps]
    widths = {"MAX_PARALLEL_TASKS": settings.max_parallel_tasks, "MAX_CONCURRENCY": settings.max_concurrency}
    for index, step in enumerate(steps):
        if not step:
            raise InputError(f"`steps[{index}]` has no tasks")
        for setting, most in widths.items():
            if len(step) > most:
                raise RefusedError(422, "step_too_wide", f"`steps[{index}]` has {len(step)} tasks; {setting} is {most}")
    if (count := sum(len(task.files or ()) + len(task.outputs or ()) for step in steps for task in step)) > MAX_FILES:
        raise InputError(f"The request has {count} `files` and `outputs`; the most is {MAX_FILES}")
    return steps


def file_ids(steps: Iterable[Iterable[TaskRequest]]) -> set[str]:
    contents = (content for step in steps for task in step for content in (task.stdin, *(task.files or {}).values()))
    return {content.file_id for content in contents if isinstance(content, Blob) and content.file_id is not None}


def _check_strings(field: str, values: Iterable[str], max_bytes: int = MAX_ARGUMENT_BYTES) -> int:
    """Returns the room that they take in a new process."""
    total = 0
    for value in values:
        if "\0" in value:
            raise InputError(f"`{field}` has a NUL in it")
        if (size := len(value.encode())) > max_bytes:
            raise InputError(f"`{field}` has a value of {size} bytes; the most is {max_bytes}")
        total += size + 9
    return total


def _check_command(task: TaskRequest, at: str) -> None:
    environment = task.env or {}
    if not task.cmd:
        raise InputError(f"`{at}.cmd` is empty")
    if any(not name or "=" in name for name in environment):
        raise InputError(f"`{at}.env` has a name that is empty or has '=' in it")
    # A bare name is joined to each folder in PATH, which would multiply a long one.
    _check_strings(f"{at}.cmd", [task.cmd], MAX_PATH_BYTES if "/" in task.cmd else MAX_NAME_BYTES)
    _check_strings(f"{at}.working_dir", [task.working_dir or ""], MAX_PATH_BYTES)
    _check_strings(f"{at}.env.PATH", [environment.get("PATH", "")], MAX_PATH_BYTES)
    size = _check_strings(f"{at}.args", task.args or ())
    size += _check_strings(f"{at}.env", map("=".join, environment.items()))
    if size > MAX_ARGUMENTS_BYTES:
        raise InputError(f"`{at}.args` and `env` take {size} bytes; the most is {MAX_ARGUMENTS_BYTES}")


def _content(content: str | Blob | None, uploads: Mapping[str, bytes], field: str) -> bytes:
    if not isinstance(content, Blob):
        return (content or "").encode()
    if content.file_id is None:
        return content.base64 or b""
    if content.file_id not in uploads:
        raise RefusedError(404, "file_not_found", f"`{field}`: no file has the id {content.file_id[:80]!r}")
    return uploads[content.file_id]


def _task(task: TaskRequest, at: str, settings: Settings, limits: Limits, uploads: Mapping[str, bytes]) -> Task:
    _check_command(task, at)
    files: tuple[File, ...] = ()
    outputs: tuple[str, ...] = ()
    # Files and variables are sorted, so that a client whose maps have no fixed order still hits the cache.
    if task.files:
        with naming(f"{at}.files"):
            files = tuple(
                File(workspace_path(path), _content(content, uploads, f"{at}.files"))
                for path, content in sorted(task.files.items())
            )
            check_distinct([file.path for file in files], MAX_ENTRIES)
    if task.outputs:
        with naming(f"{at}.outputs"):
            outputs = tuple(dict.fromkeys(map(workspace_path, task.outputs)))
    stdin = _content(task.stdin, uploads, f"{at}.stdin")
    if len(stdin) + sum(len(file.content) for file in files) > (most := settings.server.workspace_max_bytes):
        message = f"`{at}`: `files` and `stdin` are too large; WORKSPACE_MAX_BYTES is {most}"
        raise RefusedError(413, "payload_too_large", message)
    return Task(
        argv=(task.cmd, *(task.args or ())),
        limits=limits,
        working_dir=posixpath.join(WORKSPACE, task.working_dir) if task.working_dir else WORKSPACE,
        env=dict(sorted(task.env.items())) if task.env else {},
        stdin=stdin,
        files=files,
        profile=allowed_profile(task.sandbox_profile, settings.faber, f"{at}.sandbox_profile"),
        cache=bool(task.cache),
        outputs=outputs,
        outputs_bytes=min(settings.faber.request_output_limit_bytes, most),
    )


def execute_plan(request: ExecuteRequest, settings: Settings, uploads: Mapping[str, bytes], caller: str) -> Plan:
    limits = settings.limits.task
    steps = [
        tuple(_task(task, f"steps[{at}][{place}]", settings, limits, uploads) for place, task in enumerate(step))
        if isinstance(step, list)
        else (_task(step, f"steps[{at}]", settings, limits, uploads),)
        for at, step in enumerate(request.steps or ())
    ]
    with naming("steps"):
        check_count(file.path for step in steps for task in step for file in task.files)
    return Plan(
        steps=tuple(steps),
        deadline_ms=settings.faber.overall_timeout_ms,
        stop_on_failure=bool(request.stop_on_failure),
        output_bytes=settings.faber.request_output_limit_bytes,
        cache_scope=caller,
    )
