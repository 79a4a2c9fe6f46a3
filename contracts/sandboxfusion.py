"""SandboxFusion's API on the wire. docs/sandboxfusion.md describes it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

MAX_FILES = 1000


class RunCodeRequest(Struct, frozen=True):
    code: str
    language: str
    stdin: str | None = None
    compile_timeout: float = 10
    run_timeout: float = 10
    memory_limit_mb: int | None = field(default=None, name="memory_limit_MB")
    files: Annotated[dict[str, str | None], Meta(max_length=MAX_FILES)] = {}
    fetch_files: Annotated[list[str], Meta(max_length=MAX_FILES)] = []
    user: str | int | None = None


class CommandResult(Struct, frozen=True, kw_only=True):
    status: Literal["Finished", "TimeLimitExceeded"]
    execution_time: float
    cpu_time: float
    return_code: int | None
    stdout: str
    stderr: str


class RunCodeReply(Struct, frozen=True, kw_only=True):
    status: Literal["Success", "Failed", "SandboxError"]
    message: str = ""
    compile_result: CommandResult | None = None
    run_result: CommandResult | None = None
    executor_pod_name: str | None = None
    files: dict[str, bytes] = {}


class Detail(Struct, frozen=True):
    type: str
    loc: list[str]
    msg: str


class RunCodeError(Struct, frozen=True):
    detail: list[Detail] | str
