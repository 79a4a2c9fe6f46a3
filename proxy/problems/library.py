"""Revisions as they are stored, and those of them that the process holds ready to grade on."""

import asyncio
from collections import OrderedDict
from typing import NamedTuple

import msgspec
from msgspec import Struct

from contracts.errors import InputError
from contracts.grading import Finding
from contracts.languages import Language
from contracts.plan import MIB
from contracts.problems import Solution, Sources
from contracts.problems_wire import Work
from proxy.concurrency.threads import compute
from proxy.grading.assertions import learner
from proxy.grading.session import Bench, Session
from proxy.grading.stdio.sent import sources_of
from proxy.jobs.execution import Execution
from proxy.problems import kinds
from proxy.problems.kinds import AssertionsKind, Kind
from proxy.problems.reports import KEPT_BYTES
from proxy.store import blobs
from proxy.store.database import Database

HELD_BYTES = 32 * MIB


class _Stored(Struct):
    """Later versions must read this."""

    kind: str
    problem: bytes
    languages: tuple[str, ...]
    solutions: list[Solution]


class Revision(NamedTuple):
    name: str
    """Of its kind."""
    kind: Kind
    languages: tuple[str, ...]
    """The keys of those that it takes, or none for all."""
    solutions: list[Solution]

    def encoded(self) -> bytes:
        return msgspec.msgpack.encode(_Stored(self.name, kinds.encoded(self.kind), self.languages, self.solutions))

    def session(self, bench: Bench, execution: Execution, language: Language | None) -> Session:
        session = Session(bench, execution, language, self.kind.limits, self.kind.problem.sandbox_profile)
        session.shown_bytes = min(session.shown_bytes, KEPT_BYTES)
        return session

    def sources_of(self, work: Work, language: Language) -> tuple[Sources, list[Finding]]:
        """With any warnings on it. A rejudged submission was accepted by another revision, so this checks again."""
        if self.languages and language.key not in self.languages:
            raise InputError(f"`language`: this problem takes only {', '.join(self.languages)}")
        if not work.learner:
            if work.source is None and not work.files:
                raise InputError("Give `source` or `files`")
            return sources_of(language.key, work.source, work.files, work.entry), []
        if work.source is not None or not isinstance(self.kind, AssertionsKind):
            raise InputError("`learner` is for an assertions problem, in place of `source`")
        source = learner.code_of(work.learner)
        return sources_of(language.key, source, work.files, work.entry), learner.warnings_on(work.learner)

    def accept(self, work: Work, language: Language) -> Sources:
        """Raises InputError for a submission that cannot be graded. It may be slow."""
        sources, _ = self.sources_of(work, language)
        self.kind.accept(sources, language)
        return sources


def _decoded(content: bytes) -> Revision:
    stored = msgspec.msgpack.decode(content, type=_Stored)
    return Revision(stored.kind, kinds.decoded(stored.kind, stored.problem), stored.languages, stored.solutions)


class Library:
    """Keeps the revisions that were used last, and always the very last."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: OrderedDict[str, tuple[Revision, int]] = OrderedDict()
        self._loading = asyncio.Lock()

    async def revision(self, content_hash: str) -> Revision:
        if content_hash not in self._held:
            async with self._loading:
                if content_hash not in self._held:
                    content = await blobs.read(self._database, content_hash)
                    revision = await compute(lambda: _decoded(content), slow=len(content) > MIB // 4)
                    self._held[content_hash] = revision, len(content)
        self._held.move_to_end(content_hash)
        while len(self._held) > 1 and sum(size for _, size in self._held.values()) > HELD_BYTES:
            self._held.popitem(last=False)
        return self._held[content_hash][0]
