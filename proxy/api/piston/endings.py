"""How a stage ended, in Piston's words."""

from msgspec.structs import replace

from contracts.jobs import Verdict
from contracts.languages import Language
from contracts.piston import Ending
from contracts.plan import Limits, Outcome, TaskResult
from contracts.signals import NAMES
from proxy.programs.verdicts import failure_of


def _plain(result: TaskResult) -> Ending:
    code, number, stats = result.exit_code, result.signal, result.stats
    return Ending(
        code=None if number else code,
        signal=NAMES.get(number, f"SIG{number}") if number else None,
        status="SG" if number else "RE" if code else None,
        message=f"Caught fatal signal {number}" if number else f"Exited with error status {code}" if code else None,
        cpu_time=round(stats.cpu_us / 1000),
        wall_time=round(stats.wall_us / 1000),
        memory=stats.memory_peak_bytes,
        limit=None,
    )


def ending_of(language: Language, limits: Limits, result: TaskResult) -> Ending:
    plain, failure = _plain(result), failure_of(language, result)
    if failure is Verdict.TIME_LIMIT:
        if plain.cpu_time >= limits.cpu_ms:
            return replace(plain, status="TO", message="Time limit exceeded", limit="cpu_time")
        return replace(plain, status="TO", message="Time limit exceeded (wall clock)", limit="wall_time")
    if result.stdout_truncated:
        return replace(plain, status="OL", message="stdout length exceeded", limit="output")
    if result.stderr_truncated:
        return replace(plain, status="EL", message="stderr length exceeded", limit="output")
    if failure is Verdict.OUTPUT_LIMIT:
        return replace(plain, message="File size limit exceeded", limit="output")
    if failure is Verdict.MEMORY_LIMIT:
        return replace(plain, message="Memory limit exceeded", limit="memory")
    return replace(plain, limit="processes") if result.outcome is Outcome.PIDS_LIMIT else plain
