"""The limits that a package states, and those that the format gives where it does not."""

from collections.abc import Sequence

from contracts.errors import InputError
from contracts.grading import MAX_PASSES, CaseLimits, ProblemLimits
from contracts.plan import KIB, MIB
from contracts.problems import Case, Timing
from proxy.packages.kattis.description import MULTI_PASS, Description
from proxy.packages.settings import Settings
from proxy.packages.tree import Entry
from proxy.packages.upload import OUTPUT_BYTES, Upload

KEYS = (
    "time_limit time_multiplier time_safety_margin time_multipliers time_resolution memory output code "
    "validation_time validation_memory validation_output validation_passes"
).split()
MEMORY_BYTES = 2048 * MIB
VALIDATION_MS = 60_000
PASSES = 2
UNMEASURED_MS = 10_000
"""DOMjudge's, for a problem that has no solution to measure."""


def _stated(limits: Settings, key: str, unit: int, least: float = 0.001) -> int:
    return round(limits.number(key, least=least) * unit)


def of_submissions(upload: Upload, limits: Settings, cpu_ms: int | None, cases: Sequence[Case[Entry]]) -> ProblemLimits:
    """The stack may take all of the memory."""
    limits.warn_of_others(KEYS, upload)
    memory_bytes = _stated(limits, "memory", MIB, 2) or upload.usual("memory_bytes", MEMORY_BYTES, "The memory limit")
    output_bytes = _stated(limits, "output", MIB) or upload.output_bytes(cases)
    return ProblemLimits(cpu_ms=cpu_ms, memory_bytes=memory_bytes, stack_bytes=memory_bytes, output_bytes=output_bytes)


def source_bytes(limits: Settings) -> int | None:
    return _stated(limits, "code", KIB) or None


def of_validator(upload: Upload, limits: Settings) -> CaseLimits:
    def limit(name: str, key: str, unit: int, usual: int, least: float = 0.001) -> int:
        what = f"The validator's {key.removeprefix('validation_')} limit"
        return _stated(limits, key, unit, least) or upload.usual(name, usual, what)

    return CaseLimits(
        cpu_ms=limit("cpu_ms", "validation_time", 1000, VALIDATION_MS),
        memory_bytes=limit("memory_bytes", "validation_memory", MIB, MEMORY_BYTES, 2),
        output_bytes=limit("output_bytes", "validation_output", MIB, OUTPUT_BYTES),
    )


def passes_of(upload: Upload, description: Description, limits: Settings) -> int:
    where = limits.where("validation_passes")
    if MULTI_PASS not in description.validation:
        if "validation_passes" in limits:
            upload.warn(f"{where} is not used, as the problem is not `multi-pass`")
        return 1
    if (passes := limits.number("validation_passes", PASSES, least=2)) not in range(MAX_PASSES + 1):
        raise InputError(f"{where} should be a whole number from 2 to {MAX_PASSES}")
    return int(passes)


def timing_of(description: Description, limits: Settings) -> Timing:
    usual = limits.number("time_multiplier", 5 if description.is_legacy else 2, least=1)
    multiplier = limits.section("time_multipliers").number("ac_to_time_limit", usual, least=1)
    return Timing(multiplier, _stated(limits, "time_resolution", 1000) or 1000)
