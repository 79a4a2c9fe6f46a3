"""Coroutines side by side."""

import asyncio
import gc
import weakref
from contextlib import suppress

import pytest

from proxy.concurrency.together import together


class Held:
    async def wait(self):
        await asyncio.Event().wait()

    async def fail(self):
        raise KeyError

    async def fail_beside_others(self):
        await together([together([self.wait()]), self.fail()])

    async def be_cancelled(self):
        async with asyncio.timeout(0):
            await together([self.wait()])


@pytest.mark.parametrize("end", [Held.fail_beside_others, Held.be_cancelled])
async def test_what_the_works_held_goes_without_a_collection(end):
    gc.disable()
    try:
        work = end(held := Held())
        held = weakref.ref(held)
        with suppress(KeyError, TimeoutError):
            await work
        await asyncio.sleep(0)
        assert held() is None
    finally:
        gc.enable()
