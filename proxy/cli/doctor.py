"""`judgeport doctor`."""

import logging
import secrets
from contextlib import AsyncExitStack
from pathlib import Path

import click

from contracts.errors import SandboxUnavailableError, SetupError
from contracts.judge0 import Status
from proxy.cli import logs, options, terminal
from proxy.engine.engine import Engine
from proxy.engine.probes import probe_limits
from proxy.languages.catalogue import Catalogue
from proxy.languages.loader import load_toolchains
from proxy.sandbox.docker import address_of, connect
from proxy.service.sandboxing import open_engines
from proxy.service.self_tests import self_test
from proxy.settings import Settings
from proxy.settings.server import IsolationSettings


def _say(good: bool, text: str) -> bool:
    click.echo(f"{click.style('ok  ', fg='green') if good else click.style('FAIL', fg='red')}  {text}")
    return good


@click.command()
@click.option("--languages", is_flag=True, help="Also run the self-test of each installed language.")
@options.settings_files
def doctor(languages: bool, env_file: Path | None, config: Path | None) -> None:
    """Check the Docker engine, and run into each limit to see that it holds."""
    logs.configure("text", logging.CRITICAL)
    if not terminal.run(_examine([*options.load_limit_classes(env_file, config).values()], languages)):
        raise SystemExit(1)


async def _examine(classes: list[Settings], languages: bool) -> bool:
    settings = classes[0]
    async with AsyncExitStack() as stack:
        try:
            toolchains = load_toolchains(settings.server.languages_dir)
            docker = await stack.enter_async_context(connect())
            about = await docker.system.info()
            _say(True, f"Docker {about['ServerVersion']} at {address_of(docker)}")
            _say(True, f"Linux {about['KernelVersion']} on {about['Architecture']}, {about['NCPU']} CPUs")
            _say(True, f"cgroup v{about.get('CgroupVersion', 1)}")
            with terminal.progress("Building the core image") as show:
                opening = open_engines(docker, classes, toolchains, secrets.token_hex(8), show)
                engines = await stack.enter_async_context(opening)
            if not all([await _check_limits(engine, isolation) for isolation, engine in engines.items()]):
                return False
            engine = engines[settings.isolation]
            catalogue = Catalogue(toolchains.languages, engine.pool.images)
            return not languages or await _check_languages(engine, catalogue, settings)
        except (SetupError, SandboxUnavailableError) as error:
            return _say(False, str(error))


async def _check_limits(engine: Engine, isolation: IsolationSettings) -> bool:
    click.echo(f"With SANDBOX_MODE={isolation.sandbox_mode} and the {isolation.sandbox_runtime or 'default'} runtime:")
    findings = await probe_limits(engine)
    for finding in findings:
        _say(finding.enforced, f"The limit on {finding.probe.name} holds" if finding.enforced else str(finding))
    if isolation.sandbox_mode == "warm" and any(finding.result.stats.peaks_sampled for finding in findings):
        click.echo("note  This kernel keeps no peak of memory or processes, so those stats come from samples")
        click.echo("      and rusage. The limits hold all the same. Linux 6.1 and newer keep both.")
    return all(finding.enforced for finding in findings)


async def _check_languages(engine: Engine, catalogue: Catalogue, settings: Settings) -> bool:
    passed = []
    for language in filter(catalogue.is_installed, catalogue.by_key.values()):
        result = await self_test(engine, catalogue, language, settings)
        text = catalogue.name(language)
        if result.status is not Status.ACCEPTED:
            shown = (result.compile_output or result.stderr or result.stdout or b"").decode(errors="replace")
            text += f": {result.status.description}. {result.message or ''}\n{shown[:2000].rstrip()}"
        passed.append(_say(result.status is Status.ACCEPTED, text))
    return all(passed)
