"""A task's stored stdin and files: they come whole or the plan fails, and a warm container is sent them once."""

import asyncio
import hashlib
import random

import pytest

from contracts.errors import SandboxUnavailableError
from contracts.plan import Plan, Stored, Task
from proxy.engine.cache import StepCache
from proxy.engine.engine import Engine
from proxy.sandbox.protocol.link import Link
from tests.sandbox.tasks import LIMITS, MIB

PIECE_BYTES = 100_000
only_warm = pytest.mark.only_in("warm")


class Blob:
    """Its reads stop after the first piece while `flowing` is clear."""

    def __init__(self, size=3 * PIECE_BYTES):
        self.content = random.randbytes(size)
        self.stored = Stored(hashlib.sha256(self.content).hexdigest(), size)
        self.reads = 0
        self.begun, self.flowing = asyncio.Event(), asyncio.Event()
        self.flowing.set()

    async def fetch(self, blob_hash):
        assert blob_hash == self.stored.hash
        self.reads += 1
        for start in range(0, len(self.content), PIECE_BYTES):
            yield self.content[start : start + PIECE_BYTES]
            self.begun.set()
            await self.flowing.wait()

    async def vanishing(self, blob_hash):
        yield self.content[:PIECE_BYTES]
        self.begun.set()
        await self.flowing.wait()
        raise LookupError(blob_hash)

    def task(self, script="cat", **fields):
        return Task(argv=("bash", "-c", script), limits=LIMITS, **({"stored_stdin": self.stored} | fields))

    def plan(self, script="cat", fetch=None, **fields):
        return Plan(steps=((self.task(script, **fields),),), deadline_ms=600_000, fetch=fetch or self.fetch)


@pytest.fixture(scope="module")
async def engine(new_pool):
    async with new_pool() as pool:
        yield Engine(pool, StepCache(MIB))


async def printed(engine, plan):
    result = (await engine.run(plan))[-1][0]
    assert result.succeeded, result
    return result.stdout


def container_of(engine):
    (container,) = (each for each in engine.pool._lives.values() if each.alive)
    return container


@pytest.mark.parametrize("size", [0, 3 * PIECE_BYTES + 1])
async def test_it_comes_as_stdin_and_as_files_and_is_sent_to_a_warm_container_once(engine, mode, size):
    blob, before = Blob(size), engine.pool.data.sent_bytes
    plan = blob.plan("cat - in deep/er/in", stored_files={"in": blob.stored, "deep/er/in": blob.stored})
    for _ in range(2):
        assert await printed(engine, plan) == blob.content * 3
    assert engine.pool.data.sent_bytes - before == size * (1 if mode == "warm" else 2)


@only_warm
async def test_it_is_like_data_that_came_with_the_task(engine):
    blob = Blob(3 * MIB)
    script = "readlink /proc/self/fd/0; stat -Lc '%F %a %u %s %h' /dev/stdin; ls /proc/self/fd"
    plans = blob.plan(script), blob.plan(script, stored_stdin=None, stdin=blob.content)
    assert await printed(engine, plans[0]) == await printed(engine, plans[1])
    ((read,),) = await engine.run(blob.plan("exec wc -l"))
    assert read.stats.memory_peak_bytes < len(blob.content)


@only_warm
async def test_what_a_task_does_to_its_copies_reaches_no_other(engine):
    blob = Blob()
    files = {"stored_files": {"in": blob.stored}}
    script = "head -c 9 >/dev/null; ! echo x 1<>/dev/stdin && ! truncate -s 1 /dev/stdin && echo x 1<>in && echo y >in"
    await printed(engine, blob.plan(script, **files))
    assert await printed(engine, blob.plan("cat - in", **files)) == blob.content * 2
    (both,) = await engine.run(Plan(steps=((blob.task(), blob.task()),), deadline_ms=600_000, fetch=blob.fetch))
    assert [result.stdout for result in both] == [blob.content] * 2
    assert blob.reads == 1


@only_warm
async def test_data_that_is_larger_than_the_bound_is_dropped_after_use(engine):
    blob, before = Blob(5 * MIB), engine.pool.data.held_bytes
    assert await printed(engine, blob.plan("sha256sum")) == f"{blob.stored.hash}  -\n".encode()
    assert engine.pool.data.held_bytes == before


@only_warm
@pytest.mark.parametrize("fate", ["ends", "is cancelled", "fails"])
async def test_plans_share_a_transfer_and_outlive_it(engine, fate):
    blob = Blob()
    blob.flowing.clear()
    first = asyncio.create_task(printed(engine, blob.plan(fetch=blob.vanishing if fate == "fails" else None)))
    await blob.begun.wait()
    others = [asyncio.create_task(printed(engine, blob.plan())) for _ in range(3)]
    await printed(engine, Blob().plan())  # which waits for none of them
    others.pop().cancel()
    if fate == "is cancelled":
        first.cancel()
    blob.flowing.set()
    assert await asyncio.gather(*others) == [blob.content] * 2
    (ended,) = await asyncio.gather(first, return_exceptions=True)
    assert isinstance(ended, {"ends": bytes, "fails": SandboxUnavailableError}.get(fate, asyncio.CancelledError))
    assert blob.reads == (2 if fate == "is cancelled" else 1)


@only_warm
async def test_a_piece_that_was_on_its_way_is_dropped_after_its_plan_has_gone(engine, monkeypatch):
    blob, before, exchange, dropped = Blob(10), engine.pool.data.held_bytes, Link.exchange, []
    container, channels = container_of(engine), []

    async def cancelled_once_sent(link, plan, channel, *rest):
        channels.append(channel)
        asyncio.get_running_loop().call_soon(running.cancel)
        return await exchange(link, plan, channel, *rest)

    monkeypatch.setattr(Link, "exchange", cancelled_once_sent)
    monkeypatch.setattr(container.data, "_drop", lambda _: dropped.append(channels[0].closed.is_set()))
    running = asyncio.create_task(engine.run(blob.plan()))
    await asyncio.wait([running])
    assert (dropped, engine.pool.data.held_bytes) == ([True], before)


@pytest.mark.parametrize("fault", ["short", "long", "changed"])
async def test_wrong_bytes_are_our_fault_and_are_not_kept(engine, fault):
    blob = Blob(10)

    async def fetch(_):
        yield {"short": blob.content[:9], "long": blob.content + b"x", "changed": b"0123456789"}[fault]

    with pytest.raises(SandboxUnavailableError, match=r"(?i)stored data"):
        await engine.run(blob.plan(fetch=fetch))
    assert await printed(engine, blob.plan()) == blob.content


async def test_files_that_no_workspace_holds_are_not_sent(engine):
    blob = Blob()
    with pytest.raises(SandboxUnavailableError, match="WORKSPACE_MAX_BYTES"):
        await engine.run(blob.plan(stored_files={str(number): blob.stored for number in range(300)}))
    assert not blob.reads


@only_warm
async def test_a_transfer_takes_nothing_from_the_deadline(engine, monkeypatch):
    blob, clock = Blob(10), type("Clock", (), {"now": 0, "monotonic": lambda self: self.now})()
    monkeypatch.setattr("proxy.engine.engine.time", clock)

    async def slowly(_):
        clock.now += 3600
        yield blob.content

    plan = Plan(steps=((blob.task(),), (blob.task(),)), deadline_ms=600_000, fetch=slowly)
    assert await printed(engine, plan) == blob.content


@only_warm
async def test_a_lost_container_fails_its_transfers_and_the_next_is_sent_the_data(engine):
    kept, blob = Blob(), Blob()
    await printed(engine, kept.plan())
    blob.flowing.clear()
    plans = asyncio.gather(*(engine.run(blob.plan()) for _ in range(2)), return_exceptions=True)
    await blob.begun.wait()
    (container := container_of(engine)).stop()
    await container.ended.wait()
    blob.flowing.set()
    assert [type(ended) for ended in await plans] == [SandboxUnavailableError] * 2
    assert engine.pool.data.held_bytes == 0
    assert [await printed(engine, each.plan()) for each in (kept, blob)] == [kept.content, blob.content]
