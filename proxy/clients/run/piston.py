"""A program on Piston's routes, which take several files, as Judge0's do not, and run it live."""

from collections.abc import Callable
from io import BytesIO

import aiohttp
import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import asdict, replace

from contracts.errors import InputError, SetupError
from contracts.judge0 import Result, Status
from contracts.piston import ExecutionReply
from contracts.plan import KIB
from proxy.answers.compare import same_lines
from proxy.clients.retries import answer_to
from proxy.clients.run.client import Trial, refusal
from proxy.clients.run.files import Case

SIGNAL_STATUS = {each.name: each for each in (Status.SIGSEGV, Status.SIGXFSZ, Status.SIGFPE, Status.SIGABRT)}
LIMIT_STATUS = dict.fromkeys(("cpu_time", "wall_time", "idle_time"), Status.TIME_LIMIT_EXCEEDED) | {
    "output": Status.SIGXFSZ
}


class Message(Struct, frozen=True):
    """Any of the server's."""

    type: str
    stage: str | None = None
    data: str = ""
    message: str | None = None
    code: int | None = None
    signal: str | None = None
    limit: str | None = None
    cpu_time: float = 0
    memory: int = 0


def request_of(trial: Trial) -> dict[str, object]:
    """With `tty`, a limit above the server's is refused and not lowered. Raises UnicodeDecodeError."""
    language = trial.language
    files = [{"name": path, "content": text} for path, text in trial.files.items()]
    limits = {
        "run_cpu_time": trial.cpu_seconds and round(trial.cpu_seconds * 1000),
        "run_memory_limit": trial.memory_kb and trial.memory_kb * KIB,
    }
    return {
        "language": str(language.ids[0]) if language.ids else language.key,
        "version": "*",
        "files": files or [{"content": trial.source.decode()}],
        "tty": True,
    } | {name: limit for name, limit in limits.items() if limit}


def result_of(end: Message) -> Result:
    """In Judge0's terms, so that it is reported as a submission is."""
    if end.stage == "compile":
        return Result(status=Status.COMPILATION_ERROR, message=end.limit and end.message)
    message = end.message
    if end.limit == "memory":
        status, message = Status.NZEC, "Memory limit exceeded"
    elif end.limit:
        status = LIMIT_STATUS.get(end.limit, Status.OTHER)
    elif end.signal:
        status = SIGNAL_STATUS.get(end.signal, Status.OTHER)
    else:
        status, message = (Status.NZEC, f"Exited with error status {end.code}") if end.code else (Status.ACCEPTED, None)
    return Result(status=status, message=message, time=end.cpu_time / 1000, memory=end.memory // KIB)


def _judged(reply: ExecutionReply, case: Case) -> Result:
    compiled = None if reply.compile is UNSET else reply.compile
    stage = "compile" if compiled and (compiled.code != 0 or compiled.limit) else "run"
    result = result_of(msgspec.convert(asdict(reply.run) | {"type": "exit", "stage": stage}, Message))
    result = replace(result, compile_output=compiled.output.encode() if compiled else None)
    if stage == "compile":
        return result
    stdout = reply.run.stdout.encode()
    is_wrong = result.status is Status.ACCEPTED and case.answer is not None and not same_lines(stdout, case.answer)
    status = Status.WRONG_ANSWER if is_wrong else result.status
    return replace(result, status=status, stdout=stdout, stderr=reply.run.stderr.encode())


async def execute(
    http: aiohttp.ClientSession, url: str, trial: Trial, case: Case, show: Callable[[str], None]
) -> Result:
    try:
        data = msgspec.json.encode(request_of(trial) | {"stdin": case.stdin.decode()})
    except UnicodeDecodeError:
        raise InputError(f"A program of several files takes only UTF-8 as input, which {case.name} is not") from None
    route, headers = f"{url}/api/v2/execute", {"Content-Type": "application/json"}
    try:
        status, body = await answer_to(
            lambda: http.post(route, data=BytesIO(data), headers=headers, allow_redirects=False), show
        )
        if status != 200:
            raise refusal(status, body)
        return _judged(msgspec.json.decode(body, type=ExecutionReply), case)
    except (aiohttp.ClientError, msgspec.DecodeError, ValueError) as error:  # the last for a bad URL or key
        raise SetupError(f"No result came from the server: {error}") from None
