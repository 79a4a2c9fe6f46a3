"""Runs inside an image's build: `conda_install.py FOLDER {all|named} SPEC...` installs from conda-forge."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import MatchSpec, VirtualPackage, install, solve  # type: ignore[import-not-found]


async def main(folder: str, which: str, *specs: str) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    if which == "named":
        wanted = [MatchSpec(spec) for spec in specs]
        records = [record for record in records if any(spec.matches(record) for spec in wanted)]
    print("Installing", *(f"{record.name.normalized}-{record.version}" for record in records), flush=True)
    await install(records, Path(folder), show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
    os._exit(0)  # rattler's threads may still be calling into Python, which crashes if it is shutting down
