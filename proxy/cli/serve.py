"""`judgeport serve`."""

import ctypes
import gc
import resource
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import click
import structlog

from contracts.plan import MIB
from proxy.api.admission.access import is_loopback
from proxy.api.app import listening
from proxy.cli import logs, options, terminal
from proxy.service.service import open_services
from proxy.settings.classes import DEFAULT_CLASS, Classes

log = structlog.get_logger()

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The port to listen on; 0 for any free one.  [default: 2358]")
@options.data_dir
@options.settings_files
@click.option("--allow-no-key", is_flag=True, default=None, help="Let anyone who can reach the server run code.")
def serve(
    host: str | None,
    port: int | None,
    data_dir: Path,
    env_file: Path | None,
    config: Path | None,
    allow_no_key: bool | None,
) -> None:
    """Run the server until it gets SIGINT or SIGTERM."""
    classes = options.load_limit_classes(env_file, config, {"HOST": host, "PORT": port, "ALLOW_NO_KEY": allow_no_key})
    server = classes[DEFAULT_CLASS].server
    open_to_all = [name for name, settings in classes.items() if not settings.access.faber_keys]
    if open_to_all and not (is_loopback(server.host) or server.allow_no_key):
        where = " for the default class too, which is served at the root" if len(open_to_all) < len(classes) else ""
        raise click.ClickException(
            f"On {server.host}, anyone who can reach this machine could run code. "
            f"Set API_KEY or AUTHN_TOKEN{where}, or pass --allow-no-key."
        )
    logs.configure(server.log_format)
    _fit_the_process()
    terminal.run(_serve(classes, data_dir))


def _fit_the_process() -> None:
    with suppress(ValueError, OSError):  # each waiting client holds a descriptor
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    sys.setswitchinterval(0.001)  # beside a busy thread, the event loop waits this long after each system call
    with suppress(AttributeError):  # glibc's alone, which otherwise keeps freed blocks of up to 32 MB for each thread
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 2 * MIB)
        mallopt(M_TRIM_THRESHOLD, 4 * MIB)


async def _serve(classes: Classes, data_dir: Path) -> None:
    async with AsyncExitStack() as stack:
        with terminal.progress("Preparing the sandbox") as show:
            services = await stack.enter_async_context(open_services(classes, data_dir, show))
        stop = terminal.stop_signal()
        url = await stack.enter_async_context(listening(services))
        gc.freeze()  # what start-up made lives for good, so the collector need not walk it again
        log.info("listening", url=url, data_dir=str(data_dir), classes=list(classes))
        await stop.wait()
        log.info("draining", timeout_ms=classes[DEFAULT_CLASS].server.shutdown_timeout_ms)
