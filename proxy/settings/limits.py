"""A limit class's ceilings, which every API obeys."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from contracts.errors import SetupError
from contracts.plan import KIB, MIB, Limits
from proxy.settings.faber import FaberSettings
from proxy.settings.judge0 import OPEN_FILES, Judge0Settings
from proxy.settings.kinds import SizeOrZero
from proxy.settings.live import LiveSettings


class Ceiling(NamedTuple):
    setting: str
    judge0_maximum: str
    judge0_unit: int


CEILINGS = {
    "memory_bytes": Ceiling("MEMORY_MAX", "max_memory_limit", KIB),
    "cpu_ms": Ceiling("CPU_TIME_LIMIT_SECS", "max_cpu_time_limit", 1000),
    "wall_ms": Ceiling("WALL_TIMEOUT_MS", "max_wall_time_limit", 1000),
    "pids": Ceiling("PIDS_MAX", "max_max_processes_and_or_threads", 1),
}
"""By their names in Limits."""


FOR_CONTESTS = {"memory_bytes": 2048 * MIB, "cpu_ms": 30_000, "wall_ms": 90_000}
"""What a problem may ask for where the operator has stated no ceiling."""


class Maximum(NamedTuple):
    most: int
    setting: str


class SchedulerSettings(Struct, frozen=True, kw_only=True):
    sandbox_memory_max: SizeOrZero = 0


class ClassLimits(Struct, frozen=True):
    task: Limits
    """For a task whose caller cannot ask for limits."""
    compile: Limits
    """For a language's own compiler, which a class for small programs needs as much as any."""
    ceilings: Mapping[str, int]
    """Those that the operator stated, and did not overrule with Judge0's own maximum."""
    problem_maxima: Mapping[str, Maximum]
    tasks_memory_bytes: int
    """For the limits of all tasks that run at once."""
    live_memory_bytes: int
    """For those of live runs. If the operator has stated the former, this is a part of it."""

    def capped(self, limits: Limits) -> Limits:
        if not self.ceilings:
            return limits
        return replace(limits, **{name: min(getattr(limits, name), most) for name, most in self.ceilings.items()})


def _task_limits(faber: FaberSettings) -> Limits:
    quota, period = faber.cpu_max.split()
    return Limits(
        wall_ms=faber.wall_timeout_ms,
        cpu_ms=round(faber.cpu_time_limit_secs * 1000),
        memory_bytes=faber.memory_max,
        pids=faber.pids_max,
        output_bytes=faber.output_limit_bytes,
        cpu_quota_us=0 if quota == "max" else int(quota),
        cpu_period_us=int(period),
    )


def _ceilings(faber: FaberSettings, stated: Collection[str]) -> dict[str, int]:
    task = _task_limits(faber)
    return {
        name: getattr(task, name)
        for name, ceiling in CEILINGS.items()
        if ceiling.setting in stated and ceiling.judge0_maximum.upper() not in stated
    }


def under(ceilings: Mapping[str, int], judge0: Judge0Settings) -> Judge0Settings:
    """With the ceilings as its maxima."""
    maxima = {}
    for name, most in ceilings.items():
        _, maximum, unit = CEILINGS[name]
        maxima[maximum] = type(getattr(judge0, maximum))(most / unit)
    return replace(judge0, **maxima)


def _problem_maxima(faber: FaberSettings, scheduler: SchedulerSettings, stated: Collection[str]) -> dict[str, Maximum]:
    task, maxima = _task_limits(faber), {}
    for name, most in FOR_CONTESTS.items():
        setting = CEILINGS[name].setting
        maxima[name] = Maximum(getattr(task, name) if setting in stated else most, setting)
    if 0 < scheduler.sandbox_memory_max < maxima["memory_bytes"].most:
        maxima["memory_bytes"] = Maximum(scheduler.sandbox_memory_max, "SANDBOX_MEMORY_MAX")
    output_bytes = task.output_bytes if "OUTPUT_LIMIT_BYTES" in stated else 16 * MIB
    return maxima | {"output_bytes": Maximum(output_bytes, "OUTPUT_LIMIT_BYTES")}


def limits_of(
    faber: FaberSettings,
    judge0: Judge0Settings,
    scheduler: SchedulerSettings,
    live: LiveSettings,
    stated: Collection[str],
) -> ClassLimits:
    task, ceilings, maxima = _task_limits(faber), _ceilings(faber, stated), _problem_maxima(faber, scheduler, stated)
    roomiest = {
        name: max(round(getattr(judge0, maximum) * unit), ceilings.get(name, 0))
        for name, (_, maximum, unit) in CEILINGS.items()
    }
    # MAX_MAX_FILE_SIZE bounds a compiler's messages but not its files: many programs link to more.
    compiler = Limits(
        **roomiest,
        output_bytes=judge0.max_max_file_size * KIB,
        file_bytes=max(64 * MIB, judge0.max_max_file_size * KIB),
        stack_bytes=judge0.max_stack_limit * KIB,
        open_files=OPEN_FILES,
    )
    largest_bytes = max(compiler.memory_bytes, task.memory_bytes)
    step_bytes = max(largest_bytes, min(faber.max_parallel_tasks, faber.max_concurrency) * task.memory_bytes)
    if 0 < scheduler.sandbox_memory_max < step_bytes:
        raise SetupError(
            f"SANDBOX_MEMORY_MAX must hold the largest step, which may take {step_bytes} bytes. Raise it, "
            "or lower MEMORY_MAX, MAX_PARALLEL_TASKS or MAX_MEMORY_LIMIT."
        )
    all_bytes = (faber.max_concurrency + judge0.count - 1) * largest_bytes + max(
        largest_bytes, maxima["memory_bytes"].most
    )
    if most := scheduler.sandbox_memory_max:
        return ClassLimits(task, compiler, ceilings, maxima, most, min(most // 2, most - largest_bytes))
    return ClassLimits(task, compiler, ceilings, maxima, all_bytes, live.live_max_runs * task.memory_bytes)
