"""Resolver problems: a script runs beside the student's code, and writes `_output.json`."""

import asyncio
import codecs
from collections.abc import Sequence
from typing import Any

import msgspec

from contracts.errors import InputError
from contracts.grading import MAX_CASES, ResolverCase, ResolverReply, ResolverRequest, ValueComparison, Verdict
from contracts.languages import Language
from contracts.plan import File, TaskResult
from proxy.grading import harnesses, verdicts
from proxy.grading.author_files import files_of
from proxy.grading.harnesses import Harness
from proxy.grading.session import Session
from proxy.judging import values
from proxy.judging.signatures import check_identifier

OUTPUT, STATIC = "_output.json", "_expected_outputs.json"
MAX_LOG_BYTES = 64 * 1024
LIMITS_HIT = {
    Verdict.TIME_LIMIT: "Time limit exceeded",
    Verdict.MEMORY_LIMIT: "Memory limit exceeded",
    Verdict.OUTPUT_LIMIT: "Output limit exceeded",
    Verdict.RESTRICTED_FUNCTION: "Forbidden system call",
}

Pair = tuple[list[Any], Any]
"""A case's arguments, and what is expected of them."""


class ResolverHarness(Harness, frozen=True, kw_only=True):
    """resolver.toml; resolvers/README.md describes it."""

    student_file: str
    suffix: str
    standard: str
    stand_in: str


class _NoOutputError(Exception):
    """Its message is the reply's `err`."""


def _written(language: Language, result: TaskResult) -> bytes:
    logs = (result.stdout[-MAX_LOG_BYTES:] + result.stderr[-MAX_LOG_BYTES:]).decode(errors="replace").strip()
    if OUTPUT in result.files:
        try:
            msgspec.json.decode(result.files[OUTPUT].decode("utf-8-sig"), type=msgspec.Raw)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            cause = f"it is not JSON ({error})"
        else:
            return result.files[OUTPUT]
    else:
        cause = result.file_errors[OUTPUT]
    failure = verdicts.failure_of(language, result)
    limit = LIMITS_HIT.get(failure) if failure else None
    raise _NoOutputError("\n".join(filter(None, (logs, limit, f"{OUTPUT} cannot be used: {cause}"))))


def _static_cases(file: File | None) -> list[Pair]:
    if not file:
        return []
    try:
        values.read(file.content)  # refuses what is nested too deep to come back
        pairs = msgspec.json.decode(file.content, type=list[Pair])
    except (ValueError, msgspec.DecodeError) as error:
        raise InputError(f"`files`: {STATIC} must be a list of [[arguments], expected] pairs: {error}") from None
    if len(pairs) > MAX_CASES:
        raise InputError(f"`files`: {STATIC} has more than {MAX_CASES} cases")
    return pairs


def _output_in(written: bytes) -> ResolverReply:
    try:
        output = msgspec.convert(values.read(written.removeprefix(codecs.BOM_UTF8)), ResolverReply)
    except (ValueError, msgspec.ValidationError) as error:
        raise _NoOutputError(f"{OUTPUT} cannot be used: {error}") from None
    if output.err:
        raise _NoOutputError(output.err)
    return output


def _marked(results: list[ResolverCase], pairs: list[Pair]) -> ResolverReply:
    """The student's process wrote the results, so nothing that they say of being correct is believed."""
    if len(results) != len(pairs):
        raise _NoOutputError(f"{OUTPUT} has {len(results)} results for {len(pairs)} cases")
    for result, pair in zip(results, pairs, strict=True):
        result.input, result.expected = pair
        result.correct = result.stderr is None and values.same(result.output, result.expected, ValueComparison())
    return ResolverReply(results, sum(result.correct for result in results) / len(results), None)


def _fault_of_the_problem(report: str) -> _NoOutputError:
    """A traceback quotes source, deeply indented, and the student must not be shown the reference solution."""
    lines = (line for line in report.splitlines() if not line.startswith("    "))
    return _NoOutputError("\n".join(("The problem's own files failed, and not the submission:", *lines)))


class Problem:
    def __init__(self, session: Session, request: ResolverRequest, language: Language) -> None:
        check_identifier(request.func_name, "func_name")
        self._session = session
        self._language = language
        self._func_name = request.func_name
        self._harness = harness = harnesses.load(language, "resolver", ResolverHarness)
        self._source = harnesses.clean(request.source).encode()
        self._files = {file.path: file for file in files_of(request.files, "files", (harness.student_file, OUTPUT))}
        self._resolver, self._reference, self._generator = (
            name + harness.suffix for name in ("_resolve", "_solution", "_generate_inputs")
        )
        if self._resolver not in self._files:
            self._static = _static_cases(self._files.get(STATIC))
            if self._generator in self._files and self._reference not in self._files:
                raise InputError(f"`files`: {self._generator} needs {self._reference}, to say what is expected")
            if not self._static and self._generator not in self._files:
                raise InputError(f"`files` has no tests: give {STATIC}, {self._generator} or {self._resolver}")

    async def _resolve(self, source: bytes, files: Sequence[File], trusted: bool = False) -> bytes:
        """Only source files go into the compile, so that it is cached whatever the data."""
        sources = [file for file in files if file.path.endswith(self._harness.suffix)]
        code = self._harness.program(self._language, [File(self._harness.student_file, source), *sources])
        if not (compiled := await self._session.compile(code)).ok:
            raise _NoOutputError(compiled.output or "The compile failed")
        task = self._session.task(code, trusted=trusted)
        task = msgspec.structs.replace(
            task,
            files=(*task.files, *(file for file in files if not file.path.endswith(self._harness.suffix))),
            env=task.env | {"funcName": self._func_name},
            outputs=(OUTPUT,),
        )
        return await asyncio.to_thread(_written, self._language, await self._session.run(code, task))

    async def _resolve_standard(
        self, source: bytes, files: Sequence[File], trusted: bool = False
    ) -> list[ResolverCase]:
        """Files whose names start with _ are the author's. Others are there for any code to use."""
        standard = File(self._resolver, harnesses.render(self._language, self._harness.standard, {}).encode())
        shared = [file for file in self._files.values() if not file.path.startswith("_")]
        written = await self._resolve(source, [standard, *shared, *files], trusted)
        return (await asyncio.to_thread(_output_in, written)).results

    async def _dynamic_cases(self) -> list[Pair]:
        """The generator and the reference solution run in a sandbox of their own, with a stand-in for the student."""
        if self._generator not in self._files:
            return []
        files = [file for file in self._files.values() if file.path.startswith("_") and file.path != STATIC]
        stand_in = self._harness.stand_in.replace("{name}", self._func_name)
        try:
            results = await self._resolve_standard(stand_in.encode(), files, trusted=True)
        except _NoOutputError as error:
            raise _fault_of_the_problem(str(error)) from None
        return [(case.input, case.expected) for case in results]

    async def _judge(self) -> ResolverReply:
        pairs = [*self._static, *await self._dynamic_cases()]
        if not 0 < len(pairs) <= MAX_CASES:
            raise _fault_of_the_problem(f"They make {len(pairs)} cases, and there must be 1 to {MAX_CASES}")
        arguments_alone = File(STATIC, msgspec.json.encode([(given, None) for given, _ in pairs]))
        return await asyncio.to_thread(_marked, await self._resolve_standard(self._source, [arguments_alone]), pairs)

    async def grade(self) -> bytes | ResolverReply:
        """A custom resolver's file, byte for byte, or else the server's own."""
        async with self._session.turn():
            try:
                if self._resolver in self._files:
                    return await self._resolve(self._source, list(self._files.values()))
                return await self._judge()
            except _NoOutputError as error:
                return ResolverReply([], 0.0, str(error))
