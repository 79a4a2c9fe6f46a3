"""What the standard resolver and custom ones share: a problem's files as a program, and the words for its failures."""

from collections.abc import Iterable, Sequence

import msgspec

from contracts.grading import ResolverRequest
from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.plan import File, Task, TaskResult
from proxy.grading import harnesses
from proxy.grading.author_files import files_of
from proxy.grading.function.signatures import check_identifier
from proxy.grading.harnesses import Harness
from proxy.grading.session import Session
from proxy.programs.program import Program
from proxy.programs.verdicts import failure_of

OUTPUT = "_output.json"
MAX_LOG_BYTES = 64 * 1024
LIMITS_HIT = {
    Verdict.TIME_LIMIT: "Time limit exceeded",
    Verdict.MEMORY_LIMIT: "Memory limit exceeded",
    Verdict.OUTPUT_LIMIT: "Output limit exceeded",
    Verdict.RESTRICTED_FUNCTION: "Forbidden system call",
}


class CustomSide(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    files: dict[str, str]
    run: str


class ResolverHarness(Harness, frozen=True, kw_only=True):
    """resolver.toml; resolvers/README.md describes it."""

    student_file: str
    suffix: str
    standard: dict[str, str]
    stand_in: str
    student: CustomSide
    resolver: CustomSide


class NoResultsError(Exception):
    """Its message is the reply's `err`."""


class NoProgramError(NoResultsError):
    """The compile failed."""


class Problem:
    def __init__(self, request: ResolverRequest, language: Language) -> None:
        check_identifier(request.func_name, "func_name")
        self.language = language
        self.func_name = request.func_name
        self.harness = harness = harnesses.load(language, "resolver", ResolverHarness)
        self.source = harnesses.clean(request.source).encode()
        self.resolver, self.reference, self.generator = (
            name + harness.suffix for name in ("_resolve", "_solution", "_generate_inputs")
        )
        reserved = (harness.student_file, OUTPUT, ".judgeport", *harness.standard.keys() - {self.resolver})
        self.files = {file.path: file for file in files_of(request.files, "files", reserved)}

    def is_source(self, file: File) -> bool:
        return file.path.endswith(self.harness.suffix)

    def program(self, source: bytes, files: Iterable[File], run: str | None = None) -> Program:
        """Only source files go into the compile, so that it is cached whatever the data."""
        sources = filter(self.is_source, files)
        harness = msgspec.structs.replace(self.harness, run=run or self.harness.run)
        return harness.program(self.language, [File(self.harness.student_file, source), *sources])

    def task(self, task: Task, files: Sequence[File], output: str) -> Task:
        return msgspec.structs.replace(
            task,
            files=(*task.files, *(file for file in files if not self.is_source(file))),
            env=task.env | {"funcName": self.func_name},
            outputs=(output,),
        )

    def limit_hit(self, result: TaskResult) -> str | None:
        failure = failure_of(self.language, result)
        return LIMITS_HIT.get(failure) if failure else None


async def compile_or_give_up(session: Session, code: Program) -> None:
    if not (compiled := await session.compile(code)).ok:
        raise NoProgramError(compiled.output or "The compile failed")


def logs_of(result: TaskResult) -> str:
    return (result.stdout[-MAX_LOG_BYTES:] + result.stderr[-MAX_LOG_BYTES:]).decode(errors="replace").strip()
