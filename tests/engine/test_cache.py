"""What of the step cache one server's HTTP API cannot show: limits in the key, holds, and snapshots' lives."""

import asyncio
import secrets

import pytest
from msgspec.structs import replace

from contracts.plan import CORE_IMAGE, MIB, Limits, Outcome, Plan, Task
from proxy import settings
from proxy.engine.cache import Hold, StepCache, key_of
from proxy.engine.engine import Engine
from proxy.languages.loader import load_toolchains
from proxy.sandbox.warm.sandbox import SnapshotInContainer, WarmSandbox
from proxy.service.sandboxing import open_engines
from tests.support.server import eventually

LIMITS = Limits(wall_ms=60_000, cpu_ms=60_000, memory_bytes=64 * MIB, pids=16, output_bytes=MIB)


@pytest.fixture(scope="module")
async def pool(docker):
    toolchains, owner = load_toolchains(""), secrets.token_hex(8)
    async with open_engines(docker, [settings.load()], toolchains, owner, print) as engines:
        (engine,) = engines.values()
        yield engine.pool


@pytest.fixture
def snapshots(monkeypatch):
    """How many snapshots existed after each was made or dropped."""
    counts, save, drop = [0], WarmSandbox.save, SnapshotInContainer.drop

    async def counted_save(sandbox, *options):
        snapshot = await save(sandbox, *options)
        counts.append(counts[-1] + 1)
        return snapshot

    def counted_drop(snapshot):
        counts.append(counts[-1] - 1)
        drop(snapshot)

    monkeypatch.setattr(WarmSandbox, "save", counted_save)
    monkeypatch.setattr(SnapshotInContainer, "drop", counted_drop)
    return counts


def plan(*scripts, deadline_ms=120_000):
    steps = tuple((Task(argv=("bash", "-c", script), limits=LIMITS, cache=True),) for script in scripts)
    return Plan(steps=steps, deadline_ms=deadline_ms, stop_on_failure=True)


async def until_under_way(engine, plans):
    async def reached():
        return [len(run.holds) for run in engine.cache.under_way.values()] == [plans]

    await eventually(reached)


def test_the_key_covers_the_image_the_network_and_every_limit():
    task = Task(argv=("true",), limits=LIMITS)
    others = [replace(LIMITS, **{name: getattr(LIMITS, name) + 1}) for name in Limits.__struct_fields__]
    keys = [key_of("one", plan(), [], b"", replace(task, limits=limits)) for limits in (LIMITS, *others)]
    keys.append(key_of("another", plan(), [], b"", task))
    keys.append(key_of("one", replace(plan(), network="lab"), [], b"", task))
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("ending", ["exit 0", "exit 1"])
async def test_a_hold_keeps_a_step_with_the_cache_off_until_it_is_released(pool, snapshots, ending):
    engine, steps = Engine(pool, StepCache(0)), plan(f"echo $SRANDOM$SRANDOM; {ending}")
    with Hold() as hold:
        ((first,),), ((second,),) = await engine.run(steps, hold), await engine.run(steps, hold)
    ((third,),) = await engine.run(steps, hold)
    assert second == replace(first, cached=True, cached_step_us=second.cached_step_us)
    assert third.stdout != first.stdout
    assert snapshots[-1] == 0


async def test_litter_in_tmp_is_neither_kept_nor_seen(pool):
    litter = Task(argv=("truncate", "-s", "60M", "/tmp/a", "/tmp/b", "/tmp/c"), limits=LIMITS, cache=True)
    look = Task(argv=("ls", "-A", "/tmp"), limits=LIMITS)
    engine, steps = Engine(pool, StepCache(MIB)), ((replace(litter, tmp_is_litter=True),), (look,))
    for hit in (False, True):
        (made,), (seen,) = await engine.run(replace(plan(), steps=steps))
        assert (made.cached, seen.succeeded, seen.stdout) == (hit, True, b"")


async def test_a_hold_does_not_keep_a_command_that_failed_to_start(pool):
    steps = replace(plan(), steps=((Task(argv=("no-such-compiler",), limits=LIMITS, cache=True),),))
    engine = Engine(pool, StepCache(MIB))
    with Hold() as hold:
        await engine.run(steps, hold)
        ((again,),) = await engine.run(steps, hold)
    assert (again.exec_failed, again.cached) == (True, False)


@pytest.mark.parametrize("cancellations", [1, 2])
async def test_a_cancelled_save_in_a_frozen_container_drops_the_snapshot_and_the_container(
    pool, docker, snapshots, monkeypatch, cancellations
):
    monkeypatch.setattr("proxy.sandbox.warm.sandbox.GRACE_SECONDS", 0.5)
    saving = asyncio.Future()

    async def save():
        async with pool.sandbox(CORE_IMAGE) as sandbox:
            await (await docker.containers.get(sandbox.snapshot_scope)).pause()
            saving.set_result(sandbox.snapshot_scope)
            await sandbox.save()

    async def dropped():
        return snapshots == [0, -1]

    task = asyncio.create_task(save())
    await asyncio.wait([saving, task], return_when=asyncio.FIRST_COMPLETED)
    frozen = saving.result()
    for _ in range(cancellations):
        task.cancel()
        await asyncio.sleep(0)
    await eventually(dropped)
    async with pool.sandbox(CORE_IMAGE) as sandbox:
        assert sandbox.snapshot_scope != frozen


async def test_a_plan_of_many_cached_steps_keeps_one_snapshot_beyond_the_cache(pool, snapshots):
    engine = Engine(pool, StepCache(MIB))
    await engine.run(plan(*(f"head -c 2M /dev/zero >f; echo {n} >n" for n in range(4))))
    assert snapshots == [0, 1, 0, 1, 0, 1, 0, 1, 0]


async def test_a_waiting_plan_takes_over_when_the_one_that_runs_is_cancelled(pool):
    engine, steps = Engine(pool, StepCache(MIB)), plan("sleep 600")
    first = asyncio.create_task(engine.run(steps))
    await until_under_way(engine, 1)
    second = asyncio.create_task(engine.run(steps))
    await until_under_way(engine, 2)
    first.cancel()
    await until_under_way(engine, 1)
    second.cancel()
    await asyncio.wait([first, second])
    assert (second.cancelled(), engine.cache.under_way) == (True, {})


@pytest.mark.parametrize("turns", range(5))
async def test_a_waiting_plan_can_be_cancelled_just_as_its_wait_ends(pool, turns):
    engine, steps = Engine(pool, StepCache(MIB)), plan("sleep 600", deadline_ms=20_000)
    first = asyncio.create_task(engine.run(steps))
    await until_under_way(engine, 1)
    second = asyncio.create_task(engine.run(steps))
    await until_under_way(engine, 2)
    first.cancel()
    for _ in range(turns):  # of the event loop
        await asyncio.sleep(0)
    second.cancel()
    await asyncio.wait([first, second])
    assert (first.cancelled(), second.cancelled()) == (True, True)


async def test_a_waiting_plan_keeps_its_own_deadline(pool):
    engine = Engine(pool, StepCache(MIB))
    first = asyncio.create_task(engine.run(plan("sleep 600")))
    await until_under_way(engine, 1)
    ((result,),) = await engine.run(plan("sleep 600", deadline_ms=100))
    first.cancel()
    await asyncio.wait([first])
    assert (result.outcome, result.past_deadline) == (Outcome.NOT_STARTED, True)
