"""A source in a language, as the tasks that compile and run it."""

import codecs
import re
import shlex
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache

import msgspec

from contracts.errors import InputError
from contracts.languages import Language
from contracts.plan import KIB, MIB, File, Limits, Outcome, Plan, Task, TaskResult
from proxy.programs import java

OPTIONS, ARGUMENTS = "{options}", "{arguments}"
PLACEHOLDER = re.compile(r"\{(source_file|main_class|memory_mb|heap_mb|stack_kb|quarter_stack_bytes)\}")
DEADLINE_FACTOR = 20
"""Waiting for a CPU does not count toward a wall limit, so a plan's deadline leaves room for it."""


class Program(msgspec.Struct, frozen=True):
    language: Language
    files: tuple[File, ...]
    compile: tuple[str, ...]
    """With placeholders, as is `run`. Empty if there is nothing to compile."""
    run: tuple[str, ...]
    options: tuple[str, ...] = ()
    names: dict[str, str] = {}
    words: dict[str, tuple[str, ...]] = {}
    """What stands for a word of its commands, such as all its sources for `main.cpp`."""
    own: dict[str, str] = {}
    """The paths of the submission's code, each with the name that it came under. Empty for a source by itself."""
    authors_alone: "Program | None" = None
    """Compiles the author's sources, without the submission."""


@lru_cache(1024)
def words_of(command: str | None) -> tuple[str, ...]:
    return tuple(shlex.split(command or ""))


def clean(source: bytes) -> bytes:
    """Many toolchains trip on a byte-order mark, and shells on CRLF."""
    return source.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def in_a_contest(language: Language) -> Language:
    if not (language.contest_launcher and language.compile):
        return language
    return msgspec.structs.replace(language, compile=f"{language.contest_launcher} {language.compile}")


def scripts_of(paths: Container[str]) -> list[str | None]:
    """A multi-file program's script that compiles, and its script that runs."""
    return [next((path for path in (name, f"{name}.sh") if path in paths), None) for name in ("compile", "run")]


def _project(language: Language, files: Iterable[File]) -> Program:
    by_path = {file.path: file for file in files}
    compile_script, run_script = scripts = scripts_of(by_path)
    if not run_script:
        raise InputError("needs a script named run or run.sh, at its top level")
    for path in filter(None, scripts):
        by_path[path] = msgspec.structs.replace(by_path[path], content=clean(by_path[path].content))
    compile_command = ("bash", compile_script) if compile_script else ()
    names = {"source_file": "", "main_class": ""}
    return Program(language, tuple(by_path.values()), compile_command, ("bash", run_script), names=names)


def program_of(language: Language, source: bytes, files: Iterable[File] = (), options: Sequence[str] = ()) -> Program:
    """Where one of the files is in the source's way, the source wins."""
    if language.kind == "project":
        return _project(language, files)
    path, main_class, run = language.source_file or "", "", words_of(language.run)
    if language.kind == "executable" and b"\0" not in source[:80]:
        source = clean(source) if source.startswith(b"#!") else source
        run = run if source.startswith(b"#!") else ("bash", *run)  # as a shell treats a script with no #!
    elif language.kind in ("source", "java"):
        source = language.prelude.encode() + clean(source)
    if language.kind == "java":
        path, main_class = java.names_of(source)
    others = (file for file in files if file.path.partition("/")[0] != path)
    return Program(
        language,
        (File(path, source, executable=language.kind == "executable"), *others),
        words_of(language.compile),
        run,
        tuple(options),
        {"source_file": path, "main_class": main_class},
    )


def _heap_mb(memory_mb: int) -> int:
    """What a managed runtime may give its heap, leaving room for the rest of it."""
    return max(min(memory_mb - 36, memory_mb * 85 // 100), memory_mb // 2, 8)


def _task(program: Program, command: Sequence[str], limits: Limits, slots: Mapping[str, Sequence[str]]) -> Task:
    """Users' words fill whole arguments, and are never searched for placeholders themselves."""
    if (most_kb := program.language.max_stack_kb) and limits.stack_bytes > most_kb * KIB:
        limits = msgspec.structs.replace(limits, stack_bytes=most_kb * KIB)
    memory_mb = (limits.process_memory_bytes or limits.memory_bytes) // MIB
    values = {"memory_mb": memory_mb, "heap_mb": _heap_mb(memory_mb), "stack_kb": limits.stack_bytes // KIB}
    values["quarter_stack_bytes"] = limits.stack_bytes // 4

    def fill(text: str) -> str:
        return PLACEHOLDER.sub(lambda match: str(values.get(match[1]) or program.names[match[1]]), text)

    slots = {**program.words, **slots}
    argv = [word for template in command for word in (slots[template] if template in slots else [fill(template)])]
    return Task(argv=tuple(argv), limits=limits, env={name: fill(text) for name, text in program.language.env.items()})


def compile_task(program: Program, limits: Limits) -> Task:
    task = _task(program, program.compile, limits, {OPTIONS: program.options})
    litter = program.language.kind != "project"  # whose own script may leave something there for its run
    return msgspec.structs.replace(task, files=program.files, merge_stderr=True, cache=True, tmp_is_litter=litter)


def run_task(program: Program, limits: Limits, arguments: Sequence[str] = ()) -> Task:
    command = program.run if ARGUMENTS in program.run else (*program.run, ARGUMENTS)
    task = _task(program, command, limits, {ARGUMENTS: arguments})
    return task if program.compile else msgspec.structs.replace(task, files=program.files)


def plan_of(program: Program, compile_limits: Limits, run: Task | None, scope: str, network: str | None = None) -> Plan:
    """The compile is a cached step, so the plans of one program cost one compile, and each runs in
    its own copy of what that made."""
    tasks = [*([compile_task(program, compile_limits)] if program.compile else []), *([run] if run else [])]
    return Plan(
        steps=tuple((task,) for task in tasks),
        deadline_ms=DEADLINE_FACTOR * sum(task.limits.wall_ms for task in tasks),
        image=program.language.image,
        stop_on_failure=True,
        cache_scope=scope,
        network=network,
    )


def compile_output(language: Language, result: TaskResult) -> bytes:
    if result.outcome is Outcome.TIMED_OUT:
        return b"Compilation time limit exceeded."
    if result.outcome is Outcome.OUT_OF_MEMORY:
        return b"Compilation memory limit exceeded."
    if not language.compile_noise:
        return result.stdout
    return re.sub(language.compile_noise.encode(), b"", result.stdout, flags=re.MULTILINE)
