"""`judgeport serve`."""

import asyncio
import gc
import resource
import signal
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import click
import structlog

from proxy.api.access import is_loopback
from proxy.api.app import listening
from proxy.cli import logs, options, terminal
from proxy.service.service import open_service
from proxy.settings import Settings

log = structlog.get_logger()


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The port to listen on; 0 for any free one.  [default: 2358]")
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=options.default_data_dir,
    envvar="DATA_DIR",
    help="Where submissions and uploads are kept.  [default: ~/.local/share/judgeport]",
)
@options.env_file
@click.option("--allow-no-key", is_flag=True, default=None, help="Let anyone who can reach the server run code.")
def serve(host: str | None, port: int | None, data_dir: Path, env_file: Path | None, allow_no_key: bool | None) -> None:
    """Run the server until it gets SIGINT or SIGTERM."""
    settings = options.load_settings(env_file, {"HOST": host, "PORT": port, "ALLOW_NO_KEY": allow_no_key})
    if not (is_loopback(settings.server.host) or settings.access.faber_keys or settings.server.allow_no_key):
        raise click.ClickException(
            f"On {settings.server.host}, anyone who can reach this machine could run code. "
            "Set API_KEY or AUTHN_TOKEN, or pass --allow-no-key."
        )
    logs.configure(settings.server.log_format)
    with suppress(ValueError, OSError):  # each waiting client holds a descriptor
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    terminal.run(_serve(settings, data_dir))


async def _serve(settings: Settings, data_dir: Path) -> None:
    async with AsyncExitStack() as stack:
        with terminal.progress("Preparing the sandbox") as show:
            service = await stack.enter_async_context(open_service(settings, data_dir, show))
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        url = await stack.enter_async_context(listening(service))
        gc.freeze()  # what start-up made lives for good, so the collector need not walk it again
        log.info("listening", url=url, data_dir=str(data_dir))
        await stop.wait()
        log.info("draining", timeout_ms=settings.server.shutdown_timeout_ms)
