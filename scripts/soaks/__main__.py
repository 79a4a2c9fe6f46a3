"""Runs the sections, each within a bound on its time, and says which promises were broken."""

import asyncio
import signal
import time
import traceback

import click
import uvloop

from proxy.cli.terminal import progress
from scripts.soaks import bodies, flood, growth, live, mixed, overload, restart, stored
from scripts.soaks.trial import Sizes, Trial

SECTIONS = {
    "mixed": mixed.soak,
    "overload": overload.soak,
    "flood": flood.soak,
    "bodies": bodies.soak,
    "live": live.soak,
    "restart": restart.soak,
    "stored": stored.soak,
    "growth": growth.soak,
}
COUNT = click.IntRange(1)


async def soak(names: tuple[str, ...], sizes: Sizes, minutes: int) -> list[str]:
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)  # to clean up
    broken = []
    for name in names:
        print(name, flush=True)
        started = time.monotonic()
        with progress(name) as show:
            trial = Trial(sizes, show)
            try:
                async with asyncio.timeout(60 * minutes):
                    await SECTIONS[name](trial)
            except (Exception, SystemExit) as error:  # the other sections still have something to say
                traceback.print_exc()
                trial.promise(f"The section runs to its end, within {minutes} minutes", False, repr(error)[:200])
        trial.note("The section took", f"{time.monotonic() - started:.0f} s")
        broken += [f"{name}: {promise}" for promise in trial.broken]
    return broken


@click.command(context_settings={"show_default": True})
@click.argument("sections", nargs=-1, type=click.Choice([*SECTIONS]))
@click.option("--tasks", type=COUNT, default=100_000, help="Tasks in the mixed section.")
@click.option("--stored", type=COUNT, default=1_000_000, help="Submissions in the full store.")
@click.option("--seconds", type=COUNT, default=10, help="Of overload for each dialect, and of load around a restart.")
@click.option("--minutes", type=COUNT, default=30, help="A section that takes longer has failed.")
def main(sections: tuple[str, ...], minutes: int, **sizes: int) -> None:
    if broken := uvloop.run(soak(sections or (*SECTIONS,), Sizes(**sizes), minutes)):
        raise SystemExit("\n  ".join(["Broken:", *broken]))
    print("Every promise was kept.")


main(prog_name="scripts/soak")
