"""A submission to a stored problem as a job: how it is queued, and how it is taken to its marks."""

import asyncio
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec
import structlog
from msgspec.structs import replace

from contracts.errors import InputError, StoreUnavailableError
from contracts.jobs import Job, Lane, Verdict
from contracts.languages import Language
from contracts.plan import CORE_IMAGE
from contracts.problems_wire import Work
from proxy.engine.cache import Hold
from proxy.grading.reports import Graded
from proxy.grading.session import Bench
from proxy.jobs.execution import Execution
from proxy.jobs.queue import Queue
from proxy.jobs.watchers import Watchers
from proxy.problems import reports
from proxy.problems.kinds import Reports
from proxy.problems.library import Library, Revision
from proxy.store.blobs import BlobGoneError
from proxy.store.gradings import Due, GradingStore, Marks
from proxy.store.jobs import Ending, Entry, New

log = structlog.get_logger()

DONE = 3
PROGRESS_SECONDS = 0.25
REJUDGED_AT_ONCE = 50
PROBLEM_AT_FAULT = "The problem, as it is stored, cannot grade this submission. Its author can see why."


class Grader:
    """The kind of stored job. Its `request` and its work are the submission's id."""

    is_long = True

    def __init__(self, bench: Bench, library: Library, store: GradingStore, watchers: Watchers) -> None:
        self._bench = bench
        self._library = library
        self._store = store
        self._watchers = watchers

    def _image(self, revision: Revision, language: Language | None) -> str:
        """Every worker has the core image, so the job waits for one that has the other."""
        images = (language.image if language else CORE_IMAGE, *revision.kind.images(self._bench.catalogue))
        return next((image for image in images if image != CORE_IMAGE), CORE_IMAGE)

    def new(self, job: Job, problem: str, revision: Revision, work: Work, callback_url: str | None) -> New:
        """Raises InputError for a submission that cannot be graded. It may be slow."""
        revision.accept(work, language := self._bench.catalogue.by_key[job.language])
        entry = Entry(job, f"{job.id}/", self._image(revision, language), callback_url)
        sent = msgspec.json.encode(work)
        return New(entry, job.id.encode(), 0, False, partial(self._store.add, problem, entry, sent))

    async def rejudge(self, queue: Queue, problem: str, revision: Revision) -> int:
        """Returns how many. One that a student still waits for keeps its place among new work."""
        ids, count = range(await self._store.last_id(problem) + 1), 0
        while found := await self._store.entries(problem, ids, REJUDGED_AT_ONCE):
            spare = []
            for _, old, is_done in found:
                job = replace(
                    old.job, id=str(uuid.uuid4()), created_at=time.time(), lane=Lane.SPARE if is_done else old.job.lane
                )
                image = self._image(revision, self._bench.catalogue.by_key.get(job.language))
                handing_over = partial(self._store.hand_over, problem, job.request, job.id)
                new = New(old._replace(job=job, image=image), job.request.encode(), 0, False, handing_over)
                if job.lane is Lane.SPARE:
                    spare.append(new)
                else:
                    await queue.add([new])
            if spare:
                await queue.add(spare)
            ids, count = range(found[-1][0] + 1, ids.stop), count + len(found)
        return count

    async def perform(self, work: bytes, execution: Execution, hold: Hold | None) -> Ending:
        job = execution.job
        if not (due := await self._store.due(job.id)):
            execution.verdict = "rejudged"
            return Ending(DONE, time.time(), b"")
        structlog.contextvars.bind_contextvars(problem=due.problem, submission=due.token)
        try:
            students, authors = await self._graded(due, execution)
        except (InputError, BlobGoneError) as error:  # it may quote the problem
            log.error("problem_at_fault", cause=str(error)[: reports.MESSAGE_LENGTH])
            execution.verdict = Verdict.JUDGE_ERROR
            return self._fault(job, PROBLEM_AT_FAULT, str(error))
        execution.verdict = students.verdict
        report, preview = await asyncio.to_thread(lambda: (reports.of_report(students), reports.of_report(authors)))
        return self._ending(job, reports.marks_of(authors), report, preview)

    async def _graded(self, due: Due, execution: Execution) -> Reports:
        revision, job = await self._library.revision(due.content_hash), execution.job
        language = self._bench.catalogue.first_here([job.language], "language")
        work = msgspec.json.decode(due.sent, type=Work)
        sources, warnings = await asyncio.to_thread(revision.sources_of, work, language)
        session = revision.session(self._bench, execution, language)
        latest = asyncio.Queue[Callable[[], Graded]]()
        session.on_progress = latest.put_nowait
        noting = asyncio.create_task(self._note_progress(job, revision, latest))
        try:
            graded = await revision.kind.grade(session, sources, language, skips=True)
        finally:
            noting.cancel()
        return Reports(*(replace(report, warnings=[*warnings, *report.warnings]) for report in graded))

    async def _note_progress(self, job: Job, revision: Revision, news: asyncio.Queue[Callable[[], Graded]]) -> None:
        """A few times a second at most, so a quick grading writes only its end."""
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            so_far = await news.get()
            while not news.empty():
                so_far = news.get_nowait()
            report = await asyncio.to_thread(reports.of_progress, so_far(), len(revision.kind.problem.cases))
            with suppress(StoreUnavailableError):
                await self._store.note_progress(job.id, report)
                self._watchers.wake(job.request)

    def _ending(self, job: Job, marks: Marks, report: bytes, preview: bytes) -> Ending:
        marks = marks._replace(message=marks.message and marks.message.replace("\0", ""))  # PostgreSQL has no NUL
        finishing = partial(self._store.finish, job.id, marks, report, None if preview == report else preview)
        return Ending(DONE, time.time(), b"", also=finishing)

    def _fault(self, job: Job, to_student: str, to_author: str) -> Ending:
        marks = Marks(Verdict.JUDGE_ERROR.value, message=to_author[: reports.MESSAGE_LENGTH])
        return self._ending(job, marks, reports.of_fault(to_student), reports.of_fault(to_author))

    def failed(self, job: Job, message: str) -> Ending:
        return self._fault(job, message, message)

    async def image_of(self, work: bytes) -> str | None:
        return None

    async def notice(self, token: str) -> bytes | None:
        """A student may have chosen where it goes, so it is the student's report."""
        return reports.reply_of(grading) if (grading := await self._store.of_job(token)) else None
