"""A submission as a job: how it is stored, and how it is taken to its result."""

import hashlib
import time
from collections.abc import Sequence
from functools import partial

import msgspec

from contracts.errors import InputError
from contracts.jobs import Job, Lane, Verdict
from contracts.judge0 import Filesystem, Record, Result, Status, Submission
from contracts.languages import Language
from proxy.concurrency.threads import compute
from proxy.engine.cache import Hold
from proxy.jobs.execution import Execution
from proxy.judge0 import fields, translation
from proxy.languages.catalogue import Catalogue
from proxy.programs.program import Program
from proxy.settings import Settings
from proxy.store.jobs import PENDING, Ending, Entry, New
from proxy.store.submissions import Parts, SubmissionStore
from proxy.store.workspaces import Workspaces

QUICK_TEXT_BYTES = 32_000
"""A longer source is searched, and a longer answer compared, in a thread."""
DECODER = msgspec.msgpack.Decoder(Submission)


def _ending(result: Result, filesystem: bytes | None = None) -> Ending:
    return Ending(result.status.value, time.time(), msgspec.msgpack.encode(result), filesystem)


def _program_digest(submission: Submission) -> str:
    program = (submission.language_id, submission.source_code, submission.additional_files, submission.compiler_options)
    return hashlib.sha256(msgspec.msgpack.encode(program)).hexdigest()[:16]


class Judge:
    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue = catalogue
        self._settings = settings

    def _language(self, submission: Submission) -> Language:
        if not (language := self._catalogue.by_id(submission.extra).get(submission.language_id)):
            raise InputError(f"The language with id {submission.language_id} is no longer served")
        return language

    def _program(self, submission: Submission, language: Language | None = None, here: bool = True) -> Program:
        language, is_installed = (
            language or self._language(submission),
            partial(self._catalogue.is_installed, here=here),
        )
        return translation.submitted_program(submission, language, self._catalogue.by_key.values(), is_installed)

    async def judge(
        self, submission: Submission, execution: Execution, hold: Hold | None = None, language: Language | None = None
    ) -> tuple[Result, Filesystem | None]:
        slow = bool(submission.additional_files) or len(submission.source_code or b"") > QUICK_TEXT_BYTES
        code = await compute(partial(self._program, submission, language), slow=slow)
        settings = self._settings.of_judge0(submission.extra)
        plan = translation.submission_plan(submission, code, settings, self._settings.limits)
        hold = hold or (execution.hold if submission.number_of_runs > 1 else None)
        runs: list[Result] = []
        while not runs or (len(runs) < submission.number_of_runs and execution.verdict is Verdict.ACCEPTED):
            tasks = [result for (result,) in await execution.run(plan, hold=hold)]
            judged = partial(translation.result_of, submission, code.language, tasks, settings)
            slow = len(submission.expected_output or b"") > QUICK_TEXT_BYTES
            execution.verdict, result = await compute(judged, slow=slow)
            runs.append(result)
        return translation.average(runs), None if tasks[-1].error else translation.filesystem_of(code, tasks[-1])


class Submissions(Judge):
    """The kind of stored job."""

    is_long = False

    def __init__(
        self, catalogue: Catalogue, settings: Settings, store: SubmissionStore, workspaces: Workspaces
    ) -> None:
        super().__init__(catalogue, settings)
        self._store = store
        self._workspaces = workspaces

    def new(self, sent: Sequence[tuple[Job, Submission]]) -> list[New]:
        """For the jobs of one request."""
        self._store.expect_polls(job.id for job, _ in sent)
        news = []
        for job, submission in sent:
            language = self._language(submission)
            entry = Entry(
                msgspec.structs.replace(job, language=language.key),
                batch=f"{job.request}/{_program_digest(submission) if len(sent) > 1 else ''}",
                image="" if language.kind == "project" else language.image,
                callback_url=submission.callback_url or None,
            )
            news.append(New(entry, msgspec.msgpack.encode(submission), submission.language_id, submission.extra))
        return news

    async def perform(self, work: bytes, execution: Execution, hold: Hold | None) -> Ending:
        submission, job = DECODER.decode(work), execution.job
        result, filesystem = await self.judge(submission, execution, hold)
        awaited = job.lane is Lane.AWAITED and submission.keep_executables
        return _ending(result, None if filesystem is None else await self._workspaces.keep(job.id, filesystem, awaited))

    async def record_of(self, entry: Entry, ending: Ending, submission: Submission | None) -> Record:
        """For the request that waited for it."""
        record = Record(
            token=entry.job.id,
            created_at=entry.job.created_at,
            finished_at=ending.finished_at,
            result=msgspec.msgpack.decode(ending.result, type=Result),
            callback_status=PENDING if entry.callback_url else None,
            submission=submission,
        )
        if submission and submission.keep_executables:
            record = await self._store.with_filesystem(record, ending.filesystem)
            await self._workspaces.let_go(record.token)
        return record

    def failed(self, job: Job, message: str) -> Ending:
        return _ending(Result(status=Status.INTERNAL_ERROR, message=message))

    async def image_of(self, work: bytes) -> str | None:
        try:
            return (await compute(lambda: self._program(DECODER.decode(work), here=False), slow=True)).language.image
        except (InputError, msgspec.DecodeError):
            return None

    async def notice(self, token: str) -> bytes | None:
        record = (await self._store.find([token], Parts())).get(token)
        return msgspec.json.encode(fields.show(record, fields.DEFAULT, encoded=True)) if record else None

    def zip_of(self, record: Record) -> bytes | None:
        if record.filesystem is None or record.submission is None:
            return None
        try:
            return translation.zip_of(record.filesystem, self._program(record.submission))
        except InputError:
            return None
