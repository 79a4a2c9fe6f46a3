"""The work of `judgeport run`: a file to its verdict, on a server or within this process."""

import logging
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TypeVar

import aiohttp
from aiohttp import web
from msgspec.structs import replace

from contracts.errors import InputError, SetupError
from contracts.judge0 import Result, Status
from proxy.api.app import runner_of
from proxy.cli import logs, options, terminal
from proxy.clients.run import client, files, report
from proxy.clients.run.client import Trial
from proxy.service.service import open_services
from proxy.settings import Settings
from proxy.settings.classes import DEFAULT_CLASS
from proxy.settings.judge0 import Judge0Settings
from proxy.settings.kinds import CORES
from proxy.settings.limits import SchedulerSettings, limits_of
from proxy.settings.server import AccessSettings

Catalogue = TypeVar("Catalogue", bound=Judge0Settings)
NO_TIMEOUT = aiohttp.ClientTimeout(sock_connect=30)


def run_file(
    file: Path,
    language: str | None,
    cases: Path | None,
    time_limit: float | None,
    memory_limit: int | None,
    url: str | None,
    key: str | None,
    env_file: Path | None,
    config: Path | None,
) -> list[Result]:
    if url is not None and not url.startswith(("http://", "https://")):
        raise InputError("--url must start with http:// or https://")
    settings = options.load_settings(env_file, config)
    chosen = files.language_of(file, language, settings.server.languages_dir)
    source = files.read_source(file, chosen)
    found, skipped = files.read_cases(cases) if cases else ([_from_stdin()], [])
    report.print_skipped(skipped)
    trial = Trial(chosen, source, found, time_limit, memory_limit)
    results = terminal.run(_results(trial, settings, url, (key or "").strip()))
    if cases and results[0].status is not Status.COMPILATION_ERROR:
        report.print_table(trial.cases, results)
    else:
        report.print_run(results[0])
    return results


def _from_stdin() -> files.Case:
    """All input is sent before the program starts, so there is no typing to it."""
    return files.Case("stdin", b"" if sys.stdin.isatty() else files.read_stream(sys.stdin.buffer, "stdin"))


async def _results(trial: Trial, settings: Settings, url: str | None, key: str) -> list[Result]:
    async with AsyncExitStack() as stack:
        show = stack.enter_context(terminal.progress("Running"))
        connector = None if url else await stack.enter_async_context(_private_service(_own(settings, trial), show))
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        async with aiohttp.ClientSession(connector=connector, headers=headers, timeout=NO_TIMEOUT) as http:
            base = (url or "http://localhost").rstrip("/").removesuffix("/api/v1")
            return await client.results_of(http, base, trial, show if sys.stderr.isatty() else lambda line: None)


def _own(settings: Settings, trial: Trial) -> Settings:
    """The operator's limits and languages, without the store, keys and switches of a server that shares them."""

    def allowing_the_trial(limits: Catalogue) -> Catalogue:
        return replace(
            limits,
            count=CORES,
            maintenance_mode=False,
            enable_wait_result=True,
            max_cpu_time_limit=max(limits.max_cpu_time_limit, trial.cpu_seconds or 0),
            max_wall_time_limit=max(limits.max_wall_time_limit, (trial.cpu_seconds or 0) + limits.cpu_extra_time + 1),
            max_memory_limit=max(limits.max_memory_limit, trial.memory_kb or 0),
            max_max_file_size=max(limits.max_max_file_size, trial.output_kb or 0),
        )

    judge0 = allowing_the_trial(settings.judge0)
    return replace(
        settings,
        limits=limits_of(settings.faber, judge0, SchedulerSettings(), stated=()),
        server=replace(settings.server, database_url=""),
        access=AccessSettings(),
        judge0=judge0,
        extra=allowing_the_trial(settings.extra),
    )


@asynccontextmanager
async def _private_service(settings: Settings, show: Callable[[str], None]) -> AsyncIterator[aiohttp.UnixConnector]:
    """The API inside this process. Its store and its socket are in a folder that only this user can enter."""
    logs.configure("text", logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="judgeport-") as folder:
        async with open_services({DEFAULT_CLASS: settings}, Path(folder), show) as services:
            runner = runner_of(services)
            await runner.setup()
            try:
                try:
                    await web.UnixSite(runner, f"{folder}/socket").start()
                except OSError as error:
                    raise SetupError(f"Cannot make a socket in {folder}: {error}. Set TMPDIR to another.") from None
                yield aiohttp.UnixConnector(f"{folder}/socket")
            finally:
                await runner.cleanup()
