"""Prints the tag of the core toolchain, for scripts/test to copy into the cgroup v2 guest."""

import asyncio

from proxy.languages.loader import load_toolchains
from proxy.sandbox.docker import connect
from proxy.sandbox.images.inventory import Images


async def core_toolchain(docker):
    images = Images(docker, load_toolchains().recipes)
    await images.refresh()
    return images.installed["core"].toolchain_tag


async def main():
    async with connect() as docker:
        print(await core_toolchain(docker))


if __name__ == "__main__":
    asyncio.run(main())
