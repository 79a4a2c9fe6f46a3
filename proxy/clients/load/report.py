"""What a load test found: as figures, and as one page that needs nothing else."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import jinja2
from msgspec import Struct

from proxy.clients.load.driver import Sample

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}
MAX_INTERVALS = 120


class Interval(Struct, frozen=True):
    end_s: float
    per_second: dict[str, float]
    latency_ms: dict[str, float]


class Report(Struct, frozen=True):
    title: str
    seconds: float
    interrupted: bool
    unanswered: int
    """Jobs that were under way at an interruption. No other figure has them."""
    counts: dict[str, int]
    right_per_second: float
    latency_ms: dict[str, float]
    """Of right answers."""
    refusal_ms: dict[str, float]
    problems: dict[str, int]
    timeline: list[Interval]


def _percentiles(samples: Sequence[Sample], ending: str) -> dict[str, float]:
    ordered = sorted(sample.latency_s * 1000 for sample in samples if sample.ending == ending)
    return {
        name: round(ordered[math.ceil(share * len(ordered)) - 1], 2) for name, share in PERCENTILES.items() if ordered
    }


def counts_of(samples: Sequence[Sample]) -> dict[str, int]:
    return dict.fromkeys(("right", "wrong", "refused", "failed"), 0) | Counter(sample.ending for sample in samples)


def report_of(title: str, samples: Sequence[Sample], seconds: float, unanswered: int | None = None) -> Report:
    """`unanswered` is given if the run was interrupted."""
    seconds = max(seconds, 0.01)
    intervals = min(max(round(seconds), 1), MAX_INTERVALS)
    width_s = seconds / intervals
    ended_in: defaultdict[int, list[Sample]] = defaultdict(list)
    for sample in samples:
        ended_in[min(int((sample.due_s + sample.latency_s) / width_s), intervals - 1)].append(sample)
    timeline = [
        Interval(
            round((number + 1) * width_s, 2),
            {ending: round(count / width_s, 2) for ending, count in counts_of(ended_in[number]).items()},
            _percentiles(ended_in[number], "right"),
        )
        for number in range(intervals)
    ]
    counts = counts_of(samples)
    return Report(
        title=title,
        seconds=round(seconds, 2),
        interrupted=unanswered is not None,
        unanswered=unanswered or 0,
        counts=counts,
        right_per_second=round(counts["right"] / seconds, 2),
        latency_ms=_percentiles(samples, "right"),
        refusal_ms=_percentiles(samples, "refused"),
        problems=dict(Counter(sample.detail for sample in samples if sample.detail).most_common(20)),
        timeline=timeline,
    )


def page_of(report: Report) -> str:
    template = Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(template).render(report=report)
