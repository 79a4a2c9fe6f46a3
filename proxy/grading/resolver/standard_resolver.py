"""The standard resolver: each call of the generator, the reference or the student's function has a sandbox and
limits of its own, and the server compares what they return."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from contracts.errors import InputError
from contracts.grading import ResolverCase, ResolverReply
from contracts.plan import File, TaskResult
from proxy.answers import json_values
from proxy.grading import harnesses, reports
from proxy.grading.resolver import resolver_cases
from proxy.grading.resolver.resolver_cases import STATIC, Call, Case
from proxy.grading.resolver.resolver_harness import NoResultsError, Problem, compile_or_give_up, logs_of
from proxy.grading.session import Session

RESULT = "_result.json"


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except (NoResultsError, ValueError) as error:
        raise InputError(f"`files`: {what}: {str(error).strip()[-4000:]}") from None


class _Side:
    """The student's code, or the author's with a stand-in for the student's."""

    def __init__(self, session: Session, problem: Problem, files: Sequence[File], trusted: bool) -> None:
        self._session = session
        self._problem = problem
        self._authors = session.limits.of_author() if trusted else None
        standard = problem.harness.standard.items()
        self._files = [File(path, harnesses.render(problem.language, name, {}).encode()) for path, name in standard]
        self._files += files
        stand_in = problem.harness.stand_in.replace("{name}", problem.func_name).encode()
        self.code = problem.program(stand_in if trusted else problem.source, self._files)

    async def run(self, *role: str, arguments: bytes = b"", room_bytes: int = 0) -> TaskResult:
        task = self._problem.task(self._session.task(self.code, role, self._authors), self._files, RESULT)
        room_bytes = max(task.outputs_bytes, room_bytes)
        return await self._session.run(
            self.code, msgspec.structs.replace(task, stdin=arguments, outputs_bytes=room_bytes)
        )

    async def written(self, *role: str, arguments: bytes = b"") -> bytes:
        """For the author's code. Raises ValueError with the cause, but nothing that the code printed."""
        result = await self.run(*role, arguments=arguments)
        if not _loaded(result) and not self._problem.limit_hit(result):
            raise ValueError(result.stderr.decode(errors="replace").strip().rpartition("\n")[2] or _ending(result))
        if cause := _cut_short(self._problem, result):
            raise ValueError(cause)
        return result.files[RESULT]


def _loaded(result: TaskResult) -> bool:
    return RESULT in result.files or reports.too_large(result, RESULT)


def _ending(result: TaskResult) -> str:
    return f"The program ended with exit code {result.exit_code} before the function returned"


def _cut_short(problem: Problem, result: TaskResult) -> str | None:
    if limit := problem.limit_hit(result):
        return limit
    if reports.too_large(result, RESULT):
        return json_values.TOO_LARGE
    return None if result.files.get(RESULT) else _ending(result)


async def _dynamic_cases(session: Session, problem: Problem, static_count: int) -> list[Case]:
    author = _Side(session, problem, [file for file in problem.files.values() if file.path != STATIC], trusted=True)
    with _blaming("the problem's own files do not compile"):
        await compile_or_give_up(session, author.code)
    with _blaming(f"{problem.generator} failed"):
        written = await author.written("generator")
        inputs = await session.compute(resolver_cases.generated, written, static_count, size_bytes=len(written))
    answers: dict[int, bytes] = {}

    async def answer(index: int) -> None:
        with _blaming(f"{problem.reference} failed on case {static_count + index}"):
            written = await author.written("reference", arguments=inputs[index])
            answers[index] = await session.compute(resolver_cases.returned, written, size_bytes=len(written))
            if sum(map(len, answers.values())) > session.settings.grading.grade_body_limit_bytes:
                raise ValueError("its answers together are larger than GRADE_BODY_LIMIT_BYTES")

    await session.for_each(range(len(inputs)), answer)
    return [Case(arguments, answers[index], static=False) for index, arguments in enumerate(inputs)]


async def _check_shared_sources(session: Session, problem: Problem, shared: list[File], error: str) -> None:
    """For a submission that did not load: the cause may be in a module that the author gave it. One that names
    the student's class cannot be tried alone."""
    if paths := [file.path for file in shared if problem.is_source(file)]:
        alone = _Side(session, problem, shared, trusted=True)
        with _blaming("the problem's own files do not compile"):
            try:
                await compile_or_give_up(session, alone.code)
            except NoResultsError:
                if any(b"Solution" in problem.files[path].content for path in paths):
                    return
                raise
        with _blaming("one of the problem's own files does not load"):
            named = (path for path in paths if path.rpartition("/")[2] in error)
            resolver_cases.returned(await alone.written("check", *named))


async def _results(session: Session, problem: Problem, student: _Side, cases: list[Case]) -> list[ResolverCase]:
    results: dict[int, ResolverCase] = {}
    share_bytes = session.share_bytes(len(cases))

    async def judge(index: int) -> None:
        case = cases[index]
        role = "static" if case.static else "dynamic"
        result = await student.run(role, arguments=case.arguments, room_bytes=3 * len(case.expected) + 1000)
        if index == 0 and not _loaded(result):
            raise NoResultsError(
                "\n".join(filter(None, (logs_of(result), problem.limit_hit(result)))) or _ending(result)
            )
        cause = _cut_short(problem, result)
        written = Call(result.stats.wall_us / 1e6, error=cause) if cause else result.files[RESULT]
        results[index] = await session.compute(
            resolver_cases.marked,
            *(case, written, result.stdout[:share_bytes].decode(errors="replace"), share_bytes),
            size_bytes=len(case.arguments) + len(case.expected) + len(result.files.get(RESULT, b"")),
        )

    await compile_or_give_up(session, student.code)
    await session.for_each(range(len(cases)), judge)
    return [results[index] for index in range(len(cases))]


async def static_cases(session: Session, problem: Problem) -> list[Case]:
    """Raises InputError if the problem's files make no tests."""
    text = problem.files[STATIC].content if STATIC in problem.files else b"[]"
    cases = await session.compute(resolver_cases.static_cases, text, size_bytes=len(text))
    is_dynamic = problem.generator in problem.files
    if is_dynamic and problem.reference not in problem.files:
        raise InputError(f"`files`: {problem.generator} needs {problem.reference}, to say what is expected")
    if not cases and not is_dynamic:
        raise InputError(f"`files` has no tests: give {STATIC}, {problem.generator} or {problem.resolver}")
    return cases


async def grade(session: Session, problem: Problem) -> ResolverReply:
    """Files whose names start with _ are the author's. Others are there for any code to use."""
    cases, is_dynamic = await static_cases(session, problem), problem.generator in problem.files
    shared = [file for file in problem.files.values() if not file.path.startswith("_")]
    async with session.turn():
        cases += await _dynamic_cases(session, problem, len(cases)) if is_dynamic else []
        try:
            results = await _results(session, problem, _Side(session, problem, shared, trusted=False), cases)
        except NoResultsError as error:
            await _check_shared_sources(session, problem, shared, str(error))
            raise
    return ResolverReply(results, sum(result.correct for result in results) / len(results), None)
