"""A program's cases as submissions, and what came of each."""

from collections.abc import Awaitable, Callable, Sequence
from io import BytesIO

import aiohttp
import msgspec
from msgspec import Struct

from contracts.errors import InputError, SetupError
from contracts.judge0 import Result, Status
from contracts.languages import Language
from contracts.plan import KIB
from proxy.clients.retries import answer_to
from proxy.clients.run.files import Case
from proxy.concurrency.together import together
from proxy.settings.judge0 import Judge0Settings

AT_ONCE = 4
QUERY = {
    "wait": "true",
    "base64_encoded": "true",
    "fields": "status_id,stdout,stderr,compile_output,message,time,memory",
}
LIMITS = {
    "cpu_time_limit": "--time-limit {} s. The server's MAX_CPU_TIME_LIMIT raises that.",
    "memory_limit": "--memory-limit {} KB. The server's MAX_MEMORY_LIMIT raises that.",
    "max_file_size": "The room for an answer {} KB. The server's MAX_MAX_FILE_SIZE raises that.",
}


class Trial(Struct, frozen=True):
    language: Language
    source: bytes
    cases: Sequence[Case]
    cpu_seconds: float | None
    memory_kb: int | None
    files: dict[str, str] = {}
    """In place of `source`, with the one that it starts from first."""

    @property
    def output_kb(self) -> int | None:
        """Room for the longest answer and an eighth more, where the usual limit would not give that."""
        needed_kb = max(len(case.answer or b"") for case in self.cases) * 9 // 8 // KIB
        return needed_kb if needed_kb > Judge0Settings().max_file_size else None


RunCase = Callable[[aiohttp.ClientSession, str, Trial, Case, Callable[[str], None]], Awaitable[Result]]


class _Reply(Struct, frozen=True):
    status_id: Status
    stdout: bytes | None
    stderr: bytes | None
    compile_output: bytes | None
    message: bytes | None
    time: float | None
    memory: int | None


def refusal(status: int, body: bytes) -> Exception:
    if status == 401:
        return SetupError("The server needs a valid key. Pass --key, or set JUDGEPORT_KEY.")
    try:
        errors = msgspec.json.decode(body, type=dict[str, list[str] | str | int])
    except msgspec.DecodeError:
        errors = {}
    if status == 422 and errors:
        texts = {name: ", ".join(texts) if isinstance(texts, list) else texts for name, texts in errors.items()}
        return InputError("\n".join(LIMITS.get(name, "{}").format(text) for name, text in texts.items()))
    return SetupError(f"The server answered {status}: {errors.get('error') or errors.get('message') or body[:200]!r}")


async def submit(
    http: aiohttp.ClientSession, url: str, trial: Trial, case: Case, show: Callable[[str], None]
) -> Result:
    if not (ids := trial.language.ids or trial.language.extra_ids):
        raise InputError(f"{trial.language.key}.toml needs `ids`, as submissions name their language by an id")
    submission = {
        "language_id": ids[0],
        "source_code": trial.source,
        "stdin": case.stdin,
        "expected_output": case.answer,
        "cpu_time_limit": trial.cpu_seconds,
        "memory_limit": trial.memory_kb,
        "max_file_size": trial.output_kb,
    }
    route = f"{url}/submissions" if trial.language.ids else f"{url}/extra/submissions"
    data, headers = msgspec.json.encode(submission), {"Content-Type": "application/json"}
    try:
        status, body = await answer_to(
            lambda: http.post(route, params=QUERY, data=BytesIO(data), headers=headers, allow_redirects=False), show
        )
        if status != 201:
            raise refusal(status, body)
        fields = msgspec.structs.asdict(msgspec.json.decode(body, type=_Reply, strict=False))
    except (aiohttp.ClientError, msgspec.DecodeError, ValueError) as error:  # the last for a bad URL or key
        raise SetupError(f"No result came from the server: {error}") from None
    message = (fields.pop("message") or b"").decode(errors="replace")
    return Result(status=fields.pop("status_id"), message=message or None, **fields)


async def results_of(
    http: aiohttp.ClientSession, url: str, trial: Trial, run_case: RunCase, progress: Callable[[str], None]
) -> list[Result]:
    """One for each case, or just the first if the program does not compile. The rest share that one's compile."""
    results = {0: await run_case(http, url, trial, trial.cases[0], progress)}
    if results[0].status is Status.COMPILATION_ERROR:
        return [results[0]]
    waiting = iter(range(1, len(trial.cases)))

    async def submit_in_turn() -> None:
        for index in waiting:
            results[index] = await run_case(http, url, trial, trial.cases[index], progress)
            progress(f"{len(results)} of {len(trial.cases)} cases")

    await together(submit_in_turn() for _ in range(AT_ONCE))
    return [results[index] for index in range(len(trial.cases))]
