"""A Judge0 submission as a plan, and that plan's results as Judge0 reports them."""

from collections.abc import Callable, Collection
from functools import partial

import msgspec

from contracts.jobs import Verdict
from contracts.judge0 import Filesystem, LeftOut, Result, Status, Submission
from contracts.languages import Language
from contracts.plan import KIB, Limits, Plan, TaskResult
from contracts.signals import SIGABRT, SIGFPE, SIGKILL, SIGSEGV, SIGSYS, SIGXFSZ
from proxy.answers.compare import same_lines
from proxy.programs import archives, program, projects
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of
from proxy.settings.judge0 import OPEN_FILES, Judge0Settings
from proxy.settings.limits import ClassLimits

SIGNAL_STATUS = {SIGSEGV: Status.SIGSEGV, SIGXFSZ: Status.SIGXFSZ, SIGFPE: Status.SIGFPE, SIGABRT: Status.SIGABRT}
Judged = tuple[Verdict, Result]
MOST_LEFT_OUT = 1000
NOT_FOUND = 127
NO_SUCH_COMMAND = (
    "A command was not found in the {} image. A multi-file program runs in the image of the language whose command "
    "its compile or run script calls by name, and /languages lists those that are installed."
)


def submitted_program(
    submission: Submission,
    language: Language,
    languages: Collection[Language],
    is_installed: Callable[[Language], bool],
) -> Program:
    # Its zip passed MAX_EXTRACT_SIZE when it came, and that may have been lowered since.
    files = archives.unzip(submission.additional_files, max_kb=2**31) if submission.additional_files else ()
    if language.kind == "project":
        language = projects.placed(language, files, languages, is_installed)
    options = program.words_of(submission.compiler_options)
    return program.program_of(language, submission.source_code or b"", files, options)


def _cpu_seconds(submission: Submission, settings: Judge0Settings) -> float:
    return submission.cpu_time_limit or settings.max_cpu_time_limit


def _limits(submission: Submission, settings: Judge0Settings) -> Limits:
    """A limit of 0, which is no limit in Judge0, gets the operator's maximum. So does the sum of all processes, where
    a limit is for each of them."""
    file_bytes = (submission.max_file_size or settings.max_max_file_size) * KIB
    cpu_ms, most_cpu_ms = (
        max(round((seconds + submission.cpu_extra_time) * 1000), 1)
        for seconds in (_cpu_seconds(submission, settings), settings.max_cpu_time_limit)
    )
    memory_bytes, most_memory_bytes = submission.memory_limit * KIB, settings.max_memory_limit * KIB
    time_for_each = submission.enable_per_process_and_thread_time_limit
    memory_for_each = submission.enable_per_process_and_thread_memory_limit
    return Limits(
        wall_ms=round(submission.wall_time_limit * 1000),
        cpu_ms=max(cpu_ms, most_cpu_ms) if time_for_each else cpu_ms,
        process_cpu_ms=cpu_ms if time_for_each else 0,
        memory_bytes=max(memory_bytes, most_memory_bytes) if memory_for_each else memory_bytes,
        process_memory_bytes=memory_bytes if memory_for_each else 0,
        pids=submission.max_processes_and_or_threads,
        output_bytes=file_bytes,
        file_bytes=file_bytes,
        stack_bytes=(submission.stack_limit or settings.max_stack_limit) * KIB,
        open_files=OPEN_FILES,
    )


def submission_plan(submission: Submission, code: Program, settings: Judge0Settings, limits: ClassLimits) -> Plan:
    arguments = () if code.language.kind == "project" else program.words_of(submission.command_line_arguments)
    run = msgspec.structs.replace(
        program.run_task(code, limits.capped(_limits(submission, settings)), arguments),
        stdin=submission.stdin or b"",
        merge_stderr=submission.redirect_stderr_to_stdout,
        all_outputs=True,
        skip_executables=bool(code.compile) and not submission.keep_executables,
        outputs_bytes=settings.max_extract_size * KIB + sum(len(file.content) for file in code.files),
    )
    network = settings.sandbox_network if submission.enable_network and settings.network_allowed else None
    # A multi-file program's compile script is the caller's own code, which gets no more than its run does.
    compile_limits = limits.capped(limits.compile) if code.language.kind == "project" else limits.compile
    return program.plan_of(code, compile_limits, run, submission.cache_scope, network)


def _advice(language: Language, result: TaskResult) -> str | None:
    """make ends with a status of its own, and names that of its command."""
    if language.kind != "project":
        return None
    lost = result.exit_code == NOT_FOUND or any(b"] Error 127\n" in text for text in (result.stdout, result.stderr))
    return NO_SUCH_COMMAND.format(language.image) if lost else None


def _ending(submission: Submission, language: Language, run: TaskResult, settings: Judge0Settings) -> Judged:
    most_cpu_us = _cpu_seconds(submission, settings) * 1e6
    verdict = failure_of(language, run, most_cpu_us)
    ended = partial(Result, exit_code=run.exit_code, exit_signal=run.signal)
    match verdict:
        case None if submission.expected_output is None or same_lines(run.stdout, submission.expected_output):
            return Verdict.ACCEPTED, ended(status=Status.ACCEPTED)
        case None:
            return Verdict.WRONG_ANSWER, ended(status=Status.WRONG_ANSWER)
        case Verdict.TIME_LIMIT:
            message = "Time limit exceeded" if run.stats.cpu_us >= most_cpu_us else "Time limit exceeded (wall clock)"
            return verdict, Result(status=Status.TIME_LIMIT_EXCEEDED, message=message, exit_code=0)
        case Verdict.OUTPUT_LIMIT:
            message = f"Output limit exceeded: max_file_size is {_limits(submission, settings).file_bytes // KIB} KB"
            return verdict, Result(status=Status.SIGXFSZ, message=message, exit_code=128 + SIGXFSZ, exit_signal=SIGXFSZ)
        case Verdict.MEMORY_LIMIT:
            return verdict, Result(status=Status.NZEC, message="Memory limit exceeded", exit_code=128 + SIGKILL)
        case _ if run.signal:
            message = "Forbidden system call" if run.signal == SIGSYS else f"Caught fatal signal {run.signal}"
            return verdict, ended(status=SIGNAL_STATUS.get(run.signal, Status.OTHER), message=message)
        case _ if run.exec_failed and language.kind == "executable":
            return verdict, ended(status=Status.EXEC_FORMAT_ERROR, message=run.stderr.decode(errors="replace").strip())
    message = ". ".join(filter(None, [f"Exited with error status {run.exit_code}", _advice(language, run)]))
    return verdict, ended(status=Status.NZEC, message=message)


def _left_out(run: TaskResult) -> LeftOut:
    named = dict(sorted(run.file_errors.items())[:MOST_LEFT_OUT])
    return LeftOut(len(run.file_errors) + run.unnamed_file_errors, named)


def result_of(submission: Submission, language: Language, tasks: list[TaskResult], settings: Judge0Settings) -> Judged:
    *compiles, run = tasks
    compile_output = b"".join(program.compile_output(language, result) for result in compiles) or None
    if not all(result.succeeded for result in compiles):
        message = _advice(language, compiles[0])
        return Verdict.COMPILE_ERROR, Result(
            status=Status.COMPILATION_ERROR, compile_output=compile_output, message=message
        )
    verdict, ending = _ending(submission, language, run, settings)
    return verdict, msgspec.structs.replace(
        ending,
        stdout=run.stdout or None,
        stderr=run.stderr or None,
        compile_output=compile_output,
        time=run.stats.cpu_us / 1e6,
        wall_time=run.stats.wall_us / 1e6,
        memory=run.stats.memory_peak_bytes // KIB,
        left_out=_left_out(run),
    )


def average(runs: list[Result]) -> Result:
    """The last run's result, with the mean time and memory of all."""
    if len(runs) == 1 or runs[-1].time is None:
        return runs[-1]
    time, memory = sum(run.time or 0 for run in runs), sum(run.memory or 0 for run in runs)
    return msgspec.structs.replace(runs[-1], time=time / len(runs), memory=memory // len(runs))


def filesystem_of(code: Program, run: TaskResult) -> Filesystem:
    sent = {file.path: file.content for file in code.files}
    return {path: None if sent.get(path) == content else content for path, content in run.files.items()}


def zip_of(filesystem: Filesystem, code: Program) -> bytes:
    sent = {file.path: file.content for file in code.files}
    return archives.zipped({path: sent.get(path, b"") if kept is None else kept for path, kept in filesystem.items()})
