"""Running the self-test in a language's file, under Judge0's default limits."""

import time

import msgspec
from prometheus_client import CollectorRegistry

from contracts.errors import SandboxUnavailableError
from contracts.jobs import Caller, Job, Lane
from contracts.judge0 import LIMITS, Result, Status, Submission
from contracts.languages import Language
from proxy.engine.engine import Engine
from proxy.jobs.execution import Execution
from proxy.jobs.metrics import JobMetrics
from proxy.jobs.scheduler import Scheduler
from proxy.judge0.job import Judge
from proxy.languages.catalogue import Catalogue
from proxy.programs import archives
from proxy.settings import Settings
from proxy.settings.classes import DEFAULT_CLASS


async def self_test(engine: Engine, catalogue: Catalogue, language: Language, settings: Settings) -> Result:
    extra, test = not language.ids, language.self_test
    defaults = settings.of_judge0(extra)
    submission = Submission(
        language_id=0,
        language_name=language.name,
        extra=extra,
        source_code=test.source.encode(),
        additional_files=archives.zipped({"run": test.source.encode()}) if language.kind == "project" else None,
        stdin=test.stdin.encode(),
        expected_output=test.stdout.encode(),
        **{name: getattr(defaults, name) for name in LIMITS},
    )
    memory_limit = min(max(defaults.memory_limit, language.memory_limit_kb or 0), defaults.max_memory_limit)
    submission = msgspec.structs.replace(submission, memory_limit=memory_limit)
    job = Job(id=language.key, kind="self_test", caller=Caller(), lane=Lane.AWAITED, request="", created_at=time.time())
    scheduler, metrics = Scheduler(settings), JobMetrics(DEFAULT_CLASS, CollectorRegistry())
    with Execution(job, scheduler.in_request, scheduler, engine, metrics) as execution:
        try:
            return (await Judge(catalogue, settings).judge(submission, execution, language=language))[0]
        except SandboxUnavailableError as error:
            return Result(status=Status.INTERNAL_ERROR, message=str(error.__cause__ or error))
