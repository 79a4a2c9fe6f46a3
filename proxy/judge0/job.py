"""Taking one submission to its result."""

from functools import partial

import structlog

from contracts.errors import InputError, SandboxUnavailableError
from contracts.judge0 import Filesystem, Record, Result, Status, Submission
from contracts.languages import Language
from proxy.concurrency.threads import compute
from proxy.engine.cache import Hold
from proxy.jobs.retry import Programs
from proxy.judge0 import translation
from proxy.languages.catalogue import Catalogue
from proxy.programs.program import Program
from proxy.settings import Settings

log = structlog.get_logger()


QUICK_TEXT_BYTES = 32_000
"""A longer source is searched, and a longer answer compared, in a thread."""


class Judge:
    def __init__(self, programs: Programs, catalogue: Catalogue, settings: Settings) -> None:
        self._programs = programs
        self._catalogue = catalogue
        self._settings = settings

    def _program(self, submission: Submission, language: Language | None = None) -> Program:
        if not (language := language or self._catalogue.by_id(submission.extra).get(submission.language_id)):
            raise InputError(f"The language with id {submission.language_id} is no longer served")
        is_here = partial(self._catalogue.is_installed, here=True)
        return translation.submitted_program(submission, language, self._catalogue.by_key.values(), is_here)

    def zip_of(self, record: Record) -> bytes | None:
        if record.filesystem is None or record.submission is None:
            return None
        try:
            return translation.zip_of(record.filesystem, self._program(record.submission))
        except InputError:
            return None

    async def judge(
        self, submission: Submission, hold: Hold | None, language: Language | None = None
    ) -> tuple[Result, Filesystem | None]:
        """Never fails: a fault of ours is the status Internal Error."""
        try:
            slow = bool(submission.additional_files) or len(submission.source_code or b"") > QUICK_TEXT_BYTES
            code = await compute(partial(self._program, submission, language), slow=slow)
            with Hold() as own:
                return await self._judge(submission, code, hold or (own if submission.number_of_runs > 1 else None))
        except (SandboxUnavailableError, InputError) as error:
            log.error("submission_failed", cause=str(error))
            return Result(status=Status.INTERNAL_ERROR, message=str(error)), None
        except Exception:
            log.exception("submission_failed")
            return Result(status=Status.INTERNAL_ERROR, message="Internal error. The server's log has it."), None

    async def _judge(
        self, submission: Submission, code: Program, hold: Hold | None
    ) -> tuple[Result, Filesystem | None]:
        settings = self._settings.of_judge0(submission.extra)
        plan = translation.submission_plan(submission, code, settings)
        runs: list[Result] = []
        while len(runs) < submission.number_of_runs and (not runs or runs[-1].status is Status.ACCEPTED):
            tasks = await self._programs.run(plan, hold)
            slow = len(submission.expected_output or b"") > QUICK_TEXT_BYTES
            judged = partial(translation.result_of, submission, code.language, tasks, settings)
            runs.append(await compute(judged, slow=slow))
        return translation.average(runs), None if tasks[-1].error else translation.filesystem_of(code, tasks[-1])
