"""Starts a server with the default settings, so with durable commits, and runs the sections on it."""

import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import click
import uvloop

from proxy.api.admission.access import is_loopback
from proxy.languages.loader import load_toolchains
from proxy.sandbox.docker import connect
from proxy.sandbox.images.inventory import Images
from proxy.settings.kinds import CORES
from scripts.benchmarks.bare import bare
from scripts.benchmarks.go_judge import GoJudge
from scripts.benchmarks.sections import Sections
from tests.support.server import Server

USUAL = ("execute", "judge0", "grading", "batches", "exchanges", "resolver", "echo")


async def measure(names: tuple[str, ...], peer_url: str | None, other_url: str | None) -> None:
    async with AsyncExitStack() as stack:
        # Not in /tmp, which may be a tmpfs, where a commit costs nothing.
        server = Server(Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp"))))
        stack.push_async_callback(server.stop)
        await server.start()
        docker = await stack.enter_async_context(connect())
        images = Images(docker, load_toolchains().recipes)
        await images.refresh()
        about = await docker.system.info()
        print(f"{CORES} cores, Docker {about['ServerVersion']}, cgroup v{about['CgroupVersion']}; medians")
        core = await stack.enter_async_context(bare(docker, images.installed["core"].toolchain_tag))
        peer = GoJudge(await stack.enter_async_context(aiohttp.ClientSession(peer_url))) if peer_url else None
        other = await stack.enter_async_context(aiohttp.ClientSession(other_url)) if other_url else None
        for name in names:
            await getattr(Sections(server, docker, images, core, peer, other), name)()


def _on_loopback(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    if url and not is_loopback(urlsplit(url).hostname or ""):
        raise click.BadParameter("it must be on loopback, to share this machine")
    return url


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice([*USUAL, "waits", "languages", "ceiling"]))
@click.option("--go-judge", metavar="URL", callback=_on_loopback, help="Also run three workloads on this go-judge.")
@click.option("--other", metavar="URL", callback=_on_loopback, help="Another judgeport, to take turns with this one.")
def main(sections: tuple[str, ...], go_judge: str | None, other: str | None) -> None:
    uvloop.run(measure(sections or USUAL, go_judge, other))


main(prog_name="scripts/bench")
