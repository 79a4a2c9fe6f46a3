"""`judgeport doctor`."""

import logging
import secrets
from contextlib import AsyncExitStack
from pathlib import Path

import click

from contracts.errors import SandboxUnavailableError, SetupError
from contracts.plan import CORE_IMAGE
from proxy.cli import logs, options, terminal
from proxy.engine.engine import Engine
from proxy.engine.probes import RUNTIME, probe_limits
from proxy.languages.loader import load_toolchains
from proxy.sandbox.docker import address_of, connect
from proxy.service.sandboxing import open_engine
from proxy.settings import Settings


def _say(good: bool, text: str) -> bool:
    click.echo(f"{click.style('ok  ', fg='green') if good else click.style('FAIL', fg='red')}  {text}")
    return good


@click.command()
@options.env_file
def doctor(env_file: Path | None) -> None:
    """Check the Docker engine, and run into each limit to see that it holds."""
    logs.configure("text", logging.CRITICAL)
    if not terminal.run(_examine(options.load_settings(env_file))):
        raise SystemExit(1)


async def _examine(settings: Settings) -> bool:
    async with AsyncExitStack() as stack:
        try:
            toolchains = load_toolchains(settings.server.languages_dir)
            docker = await stack.enter_async_context(connect())
            about = await docker.system.info()
            _say(True, f"Docker {about['ServerVersion']} at {address_of(docker)}")
            _say(True, f"Linux {about['KernelVersion']} on {about['Architecture']}, {about['NCPU']} CPUs")
            with terminal.progress("Building the core image") as show:
                engine = await stack.enter_async_context(
                    open_engine(docker, settings, toolchains, secrets.token_hex(8), show)
                )
            container = await engine.pool.warm(CORE_IMAGE)
            _say(True, f"cgroup v{container.cgroup_version}, image {container.image_tag}")
            return await _check_limits(engine)
        except SetupError as error:
            return _say(False, str(error))
        except SandboxUnavailableError as error:
            return _say(False, f"{error}. {RUNTIME}")


async def _check_limits(engine: Engine) -> bool:
    findings = await probe_limits(engine)
    for finding in findings:
        _say(finding.enforced, f"The limit on {finding.probe.name} holds" if finding.enforced else str(finding))
    if any(finding.result.stats.peaks_sampled for finding in findings):
        click.echo("note  This kernel keeps no peak of memory or processes, so those stats come from samples")
        click.echo("      and rusage. The limits hold all the same. Linux 6.1 and newer keep both.")
    return all(finding.enforced for finding in findings)
