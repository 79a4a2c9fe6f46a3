"""Taking in a problem, whole or not at all."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from contracts.errors import InputError, naming
from contracts.grading import CaseLimits, Finding, ProblemLimits
from contracts.jobs import Verdict
from contracts.plan import MIB
from contracts.problems import Content, Package, Solution, Stdio, Timing
from contracts.problems_wire import (
    CaseSummary,
    GroupSummary,
    ProblemReply,
    SolutionRequest,
    StdioUpload,
    Upload,
    UploadReply,
)
from proxy.grading.limits import SessionLimits
from proxy.grading.session import Bench
from proxy.grading.stdio import sent, texts
from proxy.languages.catalogue import Names
from proxy.problems import reports
from proxy.problems.kinds import AS_SENT, Checked, StdioKind
from proxy.problems.library import Revision
from proxy.problems.spool import Spool
from proxy.problems.verifying import Executing, Jury
from proxy.programs.program import clean
from proxy.store import blobs
from proxy.store.revisions import Head, RevisionStore

SHOWN_BYTES = MIB
"""For each field of a problem's public cases, in equal shares."""
LARGEST_SOURCE_BYTES = MIB
"""A larger file of the author's is data."""


class Draft(NamedTuple):
    revision: Revision
    title: str
    statement: str
    timing: Timing | None = None
    warnings: Sequence[str] = ()


def of_package(package: Package) -> Draft:
    revision = Revision("stdio", StdioKind(package.problem), package.languages, package.solutions)
    return Draft(revision, package.title, package.statement, package.timing, package.warnings)


def _kept(problem: Stdio[str], spool: Spool) -> Stdio[Content]:
    def file(content: Content) -> Content:
        return spool.keep([content]) if isinstance(content, bytes) and len(content) > LARGEST_SOURCE_BYTES else content

    kept: Stdio[Any] = problem
    cases = [
        replace(
            case,
            stdin=spool.keep([texts.as_input(case.stdin.encode())]),
            expected=None if case.expected is None else spool.keep([clean(case.expected.encode())]),
        )
        for case in kept.cases
    ]
    beside = {
        key: replace(each, files={path: file(content) for path, content in each.files.items()})
        for key, each in problem.beside.items()
    }
    return replace(kept, cases=cases, beside=beside)


def _solution(revision: Revision, asked: SolutionRequest, name: str, names: Names) -> Solution:
    if asked.verdict in (Verdict.SKIPPED, Verdict.JUDGE_ERROR):
        raise InputError(f"no solution can be filed under {asked.verdict}")
    program, failures = (
        revision.accept(asked, names.asked_for(asked.language)),
        frozenset({asked.verdict} - {Verdict.ACCEPTED}),
    )
    return Solution(name=name, program=program, filed_under=asked.verdict, permitted=failures, required=failures)


def of_json(upload: Upload, spool: Spool, names: Names) -> Draft:
    """It is slow."""
    if isinstance(upload, StdioUpload):
        kind = StdioKind(_kept(sent.problem_of(upload, names), spool))
    else:
        kind_of, shape = AS_SENT[upload.kind]
        kind = kind_of(shape(**{field: getattr(upload, field) for field in shape.__struct_fields__}))
    listed = (
        upload.language if isinstance(upload.language, list) else [] if upload.language is None else [upload.language]
    )
    revision = Revision(upload.kind, kind, tuple(dict.fromkeys(names.asked_for(name).key for name in listed)), [])
    for index, asked in enumerate(upload.solutions):
        with naming(f"solutions[{index}]"):
            if (name := asked.name or str(index + 1)) in (each.name for each in revision.solutions):
                raise InputError(f"the name {name!r} is taken")
            revision.solutions.append(_solution(revision, asked, name, names))
    return Draft(revision, upload.title, upload.statement)


def limits_in_force(bench: Bench, asked: ProblemLimits) -> ProblemLimits:
    """With the server's defaults for what the problem leaves out. Its room for output depends on the case."""
    try:
        usual = SessionLimits(asked, None, bench.catalogue, bench.settings.limits).student
    except InputError:  # the operator has lowered a maximum since
        return asked
    return replace(
        asked, **{name: getattr(usual, name) for name in CaseLimits.__struct_fields__ if name != "output_bytes"}
    )


def _shown(head: Head, draft: Draft, revision: Revision, checked: Checked) -> bytes:
    public: list[Mapping[str, Any]] = [case.fields for case in checked.cases or () if case.public]
    reply = ProblemReply(
        id=head.problem,
        revision=0,
        kind=head.kind,
        title=head.title,
        statement=draft.statement,
        languages=list(revision.languages) or None,
        limits=revision.kind.limits or ProblemLimits(),
        groups=[GroupSummary(group.name, group.points) for group in checked.groups],
        cases=[reports.shortened(fields, SHOWN_BYTES // len(public)) for fields in public],
        solutions=[solution.name for solution in revision.solutions],
        outline=[CaseSummary(public, given.get("name"), given.get("group")) for public, given in checked.cases or ()],
        **checked.shown,
    )
    return msgspec.json.encode(reply)


async def upload(
    bench: Bench, store: RevisionStore, executing: Executing, problem: str, draft: Draft, spool: Spool
) -> tuple[UploadReply, bool]:
    """Also returns whether it replaces a revision."""
    revision, warnings = draft.revision, list(draft.warnings)
    async with store.draft(problem) as key:
        async with executing("") as execution:
            session = revision.session(bench, execution, None)
            for content in spool.contents.values():
                await store.add_data(key, content)
            languages = [bench.catalogue.by_key[each] for each in revision.languages]
            checked = await revision.kind.check(session, languages, SHOWN_BYTES)
            execution.verdict = "stored"
        revision = revision._replace(languages=tuple(checked.languages) or revision.languages)
        if draft.timing:
            revision, on_timing = await Jury(bench, executing).timed(revision, draft.timing)
            warnings += on_timing
        content = await asyncio.to_thread(lambda: blobs.content_of(revision.encoded()))
        await store.add_data(key, content)
        head = Head(key, problem, 0, revision.name, draft.title.replace("\0", ""), content.hash)
        number, replaces = await store.publish(head, await asyncio.to_thread(_shown, head, draft, revision, checked))
    reply = UploadReply(
        id=problem,
        revision=number,
        cases=None if checked.cases is None else len(checked.cases),
        limits=limits_in_force(bench, revision.kind.limits or ProblemLimits()),
        warnings=[*(Finding("package", None, text) for text in warnings), *checked.warnings],
    )
    return reply, replaces
