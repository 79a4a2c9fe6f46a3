"""What the operator sees of jobs: a line in the log for each, and their sums as metrics."""

import time
from collections.abc import Iterable, Mapping
from functools import cache

import structlog
from prometheus_client import CollectorRegistry, Counter, Histogram

from contracts.jobs import Job
from contracts.plan import Outcome, TaskResult

log = structlog.get_logger()

SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class JobMetrics:
    def __init__(self, limit_class: str, registry: CollectorRegistry) -> None:
        self._limit_class = limit_class
        tasks = Counter("faber_tasks", "Tasks, by how they ended", ["outcome"], registry=registry)
        self._tasks = {outcome: tasks.labels(outcome) for outcome in Outcome}
        jobs = Counter("judgeport_jobs", "Jobs that ended", ["kind", "key", "verdict"], registry=registry)
        phases = Histogram(
            "judgeport_job_phase_seconds", "A job's time", ["kind", "phase"], buckets=SECONDS, registry=registry
        )
        self._jobs, self._phases = cache(jobs.labels), cache(phases.labels)

    def count(self, steps: Iterable[Iterable[TaskResult]]) -> None:
        for step in steps:
            for result in step:
                self._tasks[result.outcome].inc()

    def ended(self, job: Job, verdict: str, seconds: Mapping[str, float]) -> None:
        self._jobs(job.kind, job.caller.label, verdict).inc()
        for phase, spent in seconds.items():
            self._phases(job.kind, phase).observe(spent)
        log.info(
            "job",
            id=job.id,
            kind=job.kind,
            **{"class": self._limit_class},
            key=job.caller.label,
            user=job.user,
            client=job.caller.client,
            language=job.language,
            verdict=str(verdict),
            **{f"{phase}_ms": round(spent * 1000, 1) for phase, spent in seconds.items()},
            total_ms=round(max(time.time() - job.created_at, 0) * 1000, 1),
        )
