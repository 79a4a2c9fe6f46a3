"""Prometheus metrics. Those that Faber has keep Faber's names."""

from collections.abc import Callable, Iterable, Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from contracts.jobs import Job
from contracts.judge0 import Status
from proxy.engine.cache import StepCache
from proxy.jobs.metrics import SECONDS, JobMetrics
from proxy.jobs.scheduler import Scheduler
from proxy.settings.classes import DEFAULT_CLASS
from proxy.store.jobs import Ending
from proxy.store.submissions import KIND

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
"""The format that every version of Prometheus knows."""


class _CacheCollector(Collector):
    def __init__(self, cache: StepCache) -> None:
        self._cache = cache

    def collect(self) -> Iterable[Metric]:
        yield CounterMetricFamily("faber_cache_hits", "Steps served from the cache", self._cache.hits)
        yield GaugeMetricFamily("faber_cache_entries", "Steps in the cache", len(self._cache))
        yield GaugeMetricFamily("faber_cache_bytes", "Size of the step cache", self._cache.size_bytes)
        data = self._cache.data_use
        yield CounterMetricFamily("judgeport_data_sent_bytes", "Stored data sent to containers", data.sent_bytes)
        yield GaugeMetricFamily("judgeport_data_held_bytes", "Stored data in containers", data.held_bytes)


class Metrics:
    def __init__(self, limit_class: str, scheduler: Scheduler) -> None:
        self.registry = registry = CollectorRegistry()
        self.execute_responses = Counter(
            "faber_execute_responses", "Replies to /execute", ["status"], registry=registry
        )
        self.execute_seconds = Histogram(
            "faber_execute_duration_seconds", "Time to run an /execute request", buckets=SECONDS, registry=registry
        )
        self.refusals = Counter("judgeport_refusals", "Requests that were refused", ["cause"], registry=registry)
        self.jobs = JobMetrics(limit_class, registry)
        submissions = Counter("judgeport_submissions", "Finished submissions", ["status"], registry=registry)
        self._submissions = {status: submissions.labels(status.description) for status in Status if status.finished}
        self._submission_seconds = Histogram(
            "judgeport_submission_duration_seconds", "From created to finished", buckets=SECONDS, registry=registry
        )
        stored, in_request = scheduler.stored, scheduler.in_request
        self.gauge("faber_execution_slots", "Tasks that may run at once", lambda: in_request.total)
        self.gauge("faber_execution_slots_in_use", "Slots that are held", lambda: in_request.slots.held)
        self.gauge("judgeport_gradings_waiting", "Gradings that have had no slot yet", in_request.waiting.total)
        self.gauge("judgeport_queue_size", "Submissions that wait", stored.waiting.total)
        self.gauge("judgeport_queue_working", "Submissions that run", lambda: stored.slots.held)
        self.gauge("judgeport_live_runs", "Live runs that are open", lambda: scheduler.live.count)

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(name, meaning, registry=self.registry).set_function(read)

    def count_submission(self, job: Job, ending: Ending) -> None:
        if job.kind != KIND:
            return
        self._submissions[Status(ending.status_id)].inc()
        # Another machine's clock may have dated its creation.
        self._submission_seconds.observe(max(ending.finished_at - job.created_at, 0))


class _ByClass(Collector):
    def __init__(self, classes: Mapping[str, Metrics]) -> None:
        self._classes = classes

    def collect(self) -> Iterable[Metric]:
        """The default class has no label, so that a dashboard made for one Faber still matches."""
        families: dict[str, Metric] = {}
        for name, metrics in self._classes.items():
            label = {} if name == DEFAULT_CLASS else {"class": name}
            for family in metrics.registry.collect():
                merged = families.setdefault(family.name, Metric(family.name, family.documentation, family.type))
                samples = (sample for sample in family.samples if sample.name != f"{family.name}_created")
                merged.samples += [sample._replace(labels=sample.labels | label) for sample in samples]
        return families.values()


def exposition(classes: Mapping[str, Metrics], cache: StepCache) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_CacheCollector(cache))
    registry.register(_ByClass(classes))
    return generate_latest(registry)
