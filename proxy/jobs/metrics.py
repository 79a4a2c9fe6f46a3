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
FINE_SECONDS = tuple(round(10 ** (step / 10), 5) for step in range(-30, 26))
"""From 1 ms to 5 minutes, ten to a decade, so that a percentile is known to about a fifth."""


class JobMetrics:
    def __init__(self, limit_class: str, registry: CollectorRegistry) -> None:
        self._limit_class = limit_class
        tasks = Counter("faber_tasks", "Tasks, by how they ended", ["outcome"], registry=registry)
        self._tasks = {outcome: tasks.labels(outcome) for outcome in Outcome}
        jobs = Counter("judgeport_jobs", "Jobs that ended", ["kind", "key", "verdict"], registry=registry)
        phases = Histogram(
            "judgeport_job_phase_seconds", "A job's time", ["kind", "phase"], buckets=SECONDS, registry=registry
        )
        totals = Histogram(
            "judgeport_job_duration_seconds", "From created to ended", ["kind"], buckets=FINE_SECONDS, registry=registry
        )
        self._jobs, self._phases, self._totals = cache(jobs.labels), cache(phases.labels), cache(totals.labels)

    def count(self, steps: Iterable[Iterable[TaskResult]]) -> None:
        for step in steps:
            for result in step:
                self._tasks[result.outcome].inc()

    def ended(self, job: Job, verdict: str, seconds: Mapping[str, float]) -> None:
        self._jobs(job.kind, job.caller.label, verdict).inc()
        for phase, spent in seconds.items():
            self._phases(job.kind, phase).observe(spent)
        self._totals(job.kind).observe(total := max(time.time() - job.created_at, 0))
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
            total_ms=round(total * 1000, 1),
        )
