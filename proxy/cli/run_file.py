"""The work of `judgeport run`: a program to its verdict, on a server or within this process."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from contracts.judge0 import Result, Status
from contracts.plan import KIB
from proxy.cli import connections, options, terminal
from proxy.clients.run import client, files, keyboard, live, piston, report, several
from proxy.clients.run.client import Trial
from proxy.clients.text import warn
from proxy.settings import Settings
from proxy.settings.judge0 import Judge0Settings
from proxy.settings.kinds import CORES
from proxy.settings.limits import SchedulerSettings, limits_of

Catalogue = TypeVar("Catalogue", bound=Judge0Settings)


def run_file(
    paths: Sequence[Path],
    language: str | None,
    cases: Path | None,
    time_limit: float | None,
    memory_limit: int | None,
    url: str | None,
    key: str | None,
    env_file: Path | None,
    config: Path | None,
) -> list[Result]:
    if url is not None:
        connections.check_url(url)
    settings = options.load_settings(env_file, config)
    if paths[1:] or paths[0].is_dir():
        chosen, texts = several.read_program(paths, language, settings.server.languages_dir, cases, warn)
        source, texts = (b"", texts) if len(texts) > 1 else (texts.popitem()[1].encode(), {})
    else:
        chosen = files.language_of(paths[0], language, settings.server.languages_dir)
        source, texts = files.read_source(paths[0], chosen), {}
    found, skipped = files.read_cases(cases) if cases else ([_from_stdin()], [])
    report.print_skipped(skipped)
    trial = Trial(chosen, source, found, time_limit, memory_limit, texts)
    results, why_not_live = terminal.run(_results(trial, settings, url, key, not cases and keyboard.is_attended()))
    if cases and results[0].status is not Status.COMPILATION_ERROR:
        report.print_table(trial.cases, results)
    else:
        report.print_run(results[0])
    if why_not_live and results[0].status is not Status.COMPILATION_ERROR:
        warn(f"The program got no input, as it could not run live: {why_not_live}")
    return results


def _from_stdin() -> files.Case:
    """A submission's input is sent before it starts, so there is no typing to it."""
    return files.Case("stdin", b"" if sys.stdin.isatty() else files.read_stream(sys.stdin.buffer, "stdin"))


async def _results(
    trial: Trial, settings: Settings, url: str | None, key: str | None, is_live: bool
) -> tuple[list[Result], str | None]:
    """With the reason, if it was to be live and could not be."""
    why_not_live = None
    with ExitStack() as showing:
        show = showing.enter_context(terminal.progress("Running"))
        reaching = (
            connections.to_server(url, key) if url else connections.to_private_service(_roomy(settings, trial), show)
        )
        async with reaching as (http, base):
            if is_live:
                try:
                    return [await live.result_of(http, base, trial, show, showing.close)], None
                except live.NotLiveError as error:
                    why_not_live = str(error)
            progress = show if sys.stderr.isatty() else lambda line: None
            run_case = piston.execute if trial.files else client.submit
            return await client.results_of(http, base, trial, run_case, progress), why_not_live


def _roomy(settings: Settings, trial: Trial) -> Settings:
    def allowing_the_trial(limits: Catalogue) -> Catalogue:
        return replace(
            limits,
            count=CORES,
            max_cpu_time_limit=max(limits.max_cpu_time_limit, trial.cpu_seconds or 0),
            max_wall_time_limit=max(limits.max_wall_time_limit, (trial.cpu_seconds or 0) + limits.cpu_extra_time + 1),
            max_memory_limit=max(limits.max_memory_limit, trial.memory_kb or 0),
            max_max_file_size=max(limits.max_max_file_size, trial.output_kb or 0),
        )

    judge0 = allowing_the_trial(settings.judge0)
    on_pistons_routes = replace(
        settings.faber,
        cpu_time_limit_secs=trial.cpu_seconds or judge0.cpu_time_limit or judge0.max_cpu_time_limit,
        memory_max=max(trial.memory_kb or 0, judge0.memory_limit, settings.faber.memory_max // KIB) * KIB,
    )
    if trial.files:
        wall_seconds = max(judge0.wall_time_limit, on_pistons_routes.cpu_time_limit_secs + judge0.cpu_extra_time + 1)
        output_bytes = max(on_pistons_routes.output_limit_bytes, (trial.output_kb or judge0.max_file_size) * KIB)
        on_pistons_routes = replace(
            on_pistons_routes, wall_timeout_ms=round(wall_seconds * 1000), output_limit_bytes=output_bytes
        )
    return replace(
        settings,
        limits=limits_of(on_pistons_routes, judge0, SchedulerSettings(), settings.live, stated=()),
        judge0=judge0,
        extra=allowing_the_trial(settings.extra),
    )
