"""Prometheus metrics. Those that Faber has keep Faber's names."""

from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from contracts.judge0 import Record, Status
from contracts.plan import Outcome, TaskResult
from proxy.engine.cache import StepCache
from proxy.engine.slots import Slots
from proxy.settings.classes import DEFAULT_CLASS

SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class _CacheCollector(Collector):
    def __init__(self, cache: StepCache) -> None:
        self._cache = cache

    def collect(self) -> Iterable[Metric]:
        yield CounterMetricFamily("faber_cache_hits", "Steps served from the cache", self._cache.hits)
        yield GaugeMetricFamily("faber_cache_entries", "Steps in the cache", len(self._cache))
        yield GaugeMetricFamily("faber_cache_bytes", "Size of the step cache", self._cache.size_bytes)


class Metrics:
    def __init__(self, slots: Slots) -> None:
        self.registry = registry = CollectorRegistry()
        self.execute_responses = Counter(
            "faber_execute_responses", "Replies to /execute", ["status"], registry=registry
        )
        self.execute_seconds = Histogram(
            "faber_execute_duration_seconds", "Time to run an /execute request", buckets=SECONDS, registry=registry
        )
        tasks = Counter("faber_tasks", "Tasks, by how they ended", ["outcome"], registry=registry)
        self._tasks = {outcome: tasks.labels(outcome) for outcome in Outcome}
        submissions = Counter("judgeport_submissions", "Finished submissions", ["status"], registry=registry)
        self._submissions = {status: submissions.labels(status.description) for status in Status if status.finished}
        self._submission_seconds = Histogram(
            "judgeport_submission_duration_seconds", "From created to finished", buckets=SECONDS, registry=registry
        )
        self.gauge("faber_execution_slots", "Tasks that may run at once").set(slots.total)
        self.gauge("faber_execution_slots_in_use", "Slots that are held").set_function(lambda: slots.in_use)

    def gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(name, meaning, registry=self.registry)

    def count(self, steps: Iterable[Iterable[TaskResult]]) -> None:
        for step in steps:
            for result in step:
                self._tasks[result.outcome].inc()

    def count_submission(self, record: Record) -> None:
        assert record.finished_at
        self._submissions[record.result.status].inc()
        # Another machine's clock may have dated its creation.
        self._submission_seconds.observe(max(record.finished_at - record.created_at, 0))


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
                merged.samples += [sample._replace(labels=sample.labels | label) for sample in family.samples]
        return families.values()


def exposition(classes: Mapping[str, Metrics], cache: StepCache) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_CacheCollector(cache))
    registry.register(_ByClass(classes))
    return generate_latest(registry)
