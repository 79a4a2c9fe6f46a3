"""Submissions that came together, and the compiles that they share."""

import hashlib
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from contracts.judge0 import Submission
from proxy.engine.cache import Hold
from proxy.store.submissions import New

HOLDS_PER_WORKER = 4


def _program_digest(submission: Submission) -> str:
    program = (submission.language_id, submission.source_code, submission.additional_files, submission.compiler_options)
    return hashlib.sha256(msgspec.msgpack.encode(program)).hexdigest()[:16]


def new_batch(submissions: Sequence[Submission]) -> list[New]:
    """Each gets a token, and a `batch` of the form REQUEST/PROGRAM."""
    tokens, now = [str(uuid.uuid4()) for _ in submissions], time.time()
    return [
        New(token, f"{tokens[0][:18]}/{_program_digest(submission) if len(tokens) > 1 else ''}", now, submission)
        for token, submission in zip(tokens, submissions, strict=True)
    ]


class Holds:
    """Keeps a batch's compile until its last submission has run. Each takes memory in the
    container, so past a number of them a batch relies on the step cache alone."""

    def __init__(self, workers: int) -> None:
        self._most = HOLDS_PER_WORKER * workers
        self._left: Counter[str] = Counter()
        self._holds: dict[str, Hold] = {}

    def expect(self, batch: str) -> None:
        self._left[batch] += 1

    def of(self, batch: str) -> Hold | None:
        if batch not in self._holds and self._left[batch] > 1 and len(self._holds) < self._most:
            self._holds[batch] = Hold()
        return self._holds.get(batch)

    def done(self, batch: str) -> None:
        self._left[batch] -= 1
        if not self._left[batch]:
            del self._left[batch]
            if hold := self._holds.pop(batch, None):
                hold.release()


class RecentHolds:
    """The same for a worker that shares its batches with others, and so cannot tell which submission is the last."""

    def __init__(self, workers: int) -> None:
        self._most = HOLDS_PER_WORKER * workers
        self._holds: dict[str, Hold] = {}
        self._users: Counter[str] = Counter()
        self._used_lately: set[str] = set()

    @contextmanager
    def of(self, batch: str) -> Iterator[Hold | None]:
        if batch not in self._holds and not batch.endswith("/") and len(self._holds) < self._most:
            self._holds[batch] = Hold()
        self._users[batch] += 1
        try:
            yield self._holds.get(batch)
        finally:
            self._users -= Counter([batch])
            self._used_lately.add(batch)

    def release_idle(self) -> None:
        """Releases what has not been used since this was last called."""
        for batch in self._holds.keys() - self._users.keys() - self._used_lately:
            self._holds.pop(batch).release()
        self._used_lately.clear()
