"""SandboxFusion's request as a run, and the run's stages as its reply."""

import base64

from msgspec.structs import replace

from contracts.errors import InputError
from contracts.jobs import Verdict
from contracts.paths import check_distinct, workspace_path
from contracts.plan import MIB, File, TaskResult
from contracts.sandboxfusion import CommandResult, RunCodeReply, RunCodeRequest
from contracts.signals import SIGKILL
from proxy.api.sandboxfusion import languages
from proxy.api.sandboxfusion.languages import NotServedError
from proxy.api.single_runs import Run, Stages
from proxy.languages.catalogue import Catalogue
from proxy.programs import program
from proxy.programs.verdicts import failure_of
from proxy.settings import Settings

USUAL_MEMORY_BYTES, LEAST_MEMORY_BYTES = 1024 * MIB, 16 * MIB
LIMITS_HIT = {Verdict.MEMORY_LIMIT: "Memory limit exceeded", Verdict.OUTPUT_LIMIT: "Output limit exceeded"}


def _files(asked: RunCodeRequest) -> tuple[list[File], tuple[str, ...]]:
    given = {path: text for path, text in asked.files.items() if text is not None and "IGNORE_THIS_FILE" not in path}
    try:
        files = [File(workspace_path(path), base64.b64decode(text)) for path, text in given.items()]
        check_distinct([file.path for file in files])
        return files, tuple(dict.fromkeys(map(workspace_path, asked.fetch_files)))
    except (InputError, ValueError) as error:
        raise NotServedError(f"exception on running code: {error}") from None


def _ms(seconds: float, most_ms: int) -> int:
    return round(min(max(1, seconds * 1000), most_ms))


def run_of(asked: RunCodeRequest, catalogue: Catalogue, settings: Settings) -> Run:
    """Limits are clamped and never refused, as a trainer would count a refusal against its model."""
    language, (files, fetched) = languages.language_of(asked.language, asked.code, catalogue), _files(asked)
    code = languages.program_for(asked.language, language, asked.code, files)
    most = {name: maximum.most for name, maximum in settings.limits.problem_maxima.items()}
    wanted_bytes = max(asked.memory_limit_mb or 0, 0) * MIB or USUAL_MEMORY_BYTES
    memory_bytes = min(max(wanted_bytes, LEAST_MEMORY_BYTES), most["memory_bytes"])
    limits = replace(
        settings.limits.task,
        wall_ms=_ms(asked.run_timeout, most["wall_ms"]),
        cpu_ms=most["cpu_ms"],
        memory_bytes=memory_bytes,
        stack_bytes=memory_bytes // 4,
        output_bytes=most["output_bytes"],
    )
    task = replace(
        program.run_task(code, limits),
        stdin=(asked.stdin or "").encode(),
        profile=settings.faber.default_sandbox_profile,
        outputs=fetched,
        outputs_bytes=settings.faber.request_output_limit_bytes,
    )
    compiling = settings.limits.compile
    return Run(code, replace(compiling, wall_ms=_ms(asked.compile_timeout, compiling.wall_ms)), task)


def _command(run: Run, result: TaskResult) -> CommandResult:
    """A program that passed a limit never has the code 0, or it would be scored on part of its output."""
    failure, stderr = failure_of(run.code.language, result), result.stderr.decode(errors="replace")
    code = -result.signal if result.signal else result.exit_code or (-SIGKILL if failure else 0)
    return CommandResult(
        status="TimeLimitExceeded" if failure is Verdict.TIME_LIMIT else "Finished",
        execution_time=result.stats.wall_us / 1e6,
        cpu_time=result.stats.cpu_us / 1e6,
        return_code=None if failure is Verdict.TIME_LIMIT else code,
        stdout=result.stdout.decode(errors="replace"),
        stderr=f"{stderr}\n{LIMITS_HIT[failure]}".lstrip("\n") if failure in LIMITS_HIT else stderr,
    )


def reply_of(asked: RunCodeRequest, run: Run, stages: Stages) -> RunCodeReply:
    compiled = stages.compile and replace(
        stages.compile, stdout=b"", stderr=program.compile_output(run.code.language, stages.compile)
    )
    compile_result, run_result = (_command(run, result) if result else None for result in (compiled, stages.run))
    if asked.language in languages.NO_COMPILE_STAGE:
        compile_result, run_result = None, run_result or compile_result
    fetched = stages.run.files if stages.run else {}
    return RunCodeReply(
        status="Success" if run_result and run_result.return_code == 0 else "Failed",
        compile_result=compile_result,
        run_result=run_result,
        files={path: fetched[workspace_path(path)] for path in asked.fetch_files if workspace_path(path) in fetched},
    )
