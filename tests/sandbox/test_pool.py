"""A pool outlives whatever goes wrong in it, and its check tells the truth meanwhile."""

import asyncio
from contextlib import AsyncExitStack

import pytest
from aiodocker.stream import Stream

from contracts.errors import SandboxUnavailableError
from contracts.plan import CORE_IMAGE, Task
from proxy.sandbox import pool as pools
from proxy.sandbox.container import remove
from proxy.sandbox.protocol.link import Link
from proxy.sandbox.warm import container as warm_container
from tests.sandbox.tasks import LIMITS
from tests.support.server import eventually


async def assert_works(pool):
    async with pool.sandbox(CORE_IMAGE) as sandbox:
        (result,) = await sandbox.run([Task(argv=("echo", "fine"), limits=LIMITS)], 60_000, True)
    assert result.stdout == b"fine\n"
    await pool.check()


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize(
    ("owner", "method", "error"),
    [(Stream, "__aenter__", AssertionError()), (Link, "post", RuntimeError("odd")), (Link, "_deliver", KeyError(7))],
    ids=["attaching", "the handshake", "a reply"],
)
async def test_an_unexpected_error_fails_plans_and_the_check_until_it_ends(unopened, monkeypatch, owner, method, error):
    """aiodocker asserts that a stream is still open when it has attached to it."""
    monkeypatch.setattr(owner, method, raising(error))
    async with unopened as pool:
        with pytest.raises(SandboxUnavailableError):
            await pool.check()
        monkeypatch.undo()
        await assert_works(pool)


@pytest.mark.only_in("container")
async def test_a_plan_that_cannot_start_fails_the_next_check(unopened, monkeypatch):
    async with unopened as pool:
        await assert_works(pool)
        monkeypatch.setattr(Stream, "__aenter__", raising(AssertionError()))
        with pytest.raises(SandboxUnavailableError):
            await assert_works(pool)
        with pytest.raises(SandboxUnavailableError):
            await pool.check()


async def limit_processes(docker, sandbox, count):
    await docker._query_json(f"containers/{sandbox.snapshot_scope}/update", "POST", data={"PidsLimit": count})


@pytest.mark.only_in("warm")
async def test_a_failed_fork_loses_only_its_own_plan(unopened, docker):
    async with unopened as pool, pool.sandbox(CORE_IMAGE) as bystander:
        await bystander.run([Task(argv=("touch", "kept"), limits=LIMITS)], 60_000, False)
        await bystander.fingerprint()  # by its end, the next task's supervisor has been made
        await limit_processes(docker, bystander, 1)
        for _ in range(5):  # more than there are sandboxes made ahead
            with pytest.raises(SandboxUnavailableError):
                await assert_works(pool)
        await limit_processes(docker, bystander, 100)
        await assert_works(pool)
        (result,) = await bystander.run([Task(argv=("ls",), limits=LIMITS)], 60_000, True)
        assert result.stdout == b"kept\n"


@pytest.mark.only_in("warm")
async def test_a_container_that_runs_nothing_fails_the_check_and_is_replaced(unopened, docker):
    async with unopened as pool:
        async with pool.sandbox(CORE_IMAGE) as sandbox:
            await limit_processes(docker, sandbox, 1)
        with pytest.raises(SandboxUnavailableError):
            await pool.check()
        await assert_works(pool)


@pytest.mark.only_in("warm")
async def test_a_duty_goes_on_after_an_unexpected_error(unopened, images, monkeypatch):
    calls = []

    async def follow():
        calls.append(None)
        raise KeyError("RepoTags")

    async def called_again():
        return len(calls) > 1

    monkeypatch.setattr(pools, "TEND_SECONDS", 0.05)
    monkeypatch.setattr(images, "follow", follow)
    async with unopened:
        await eventually(called_again, 10)


@pytest.mark.only_in("warm")
async def test_a_container_starts_with_the_mounts_of_a_host_with_many_cpus(unopened, monkeypatch):
    """Docker masks a folder of /sys for each CPU."""
    settings_of, mounts = warm_container.settings_of, {f"/mnt/{cpu}": "" for cpu in range(300)}
    monkeypatch.setattr(warm_container, "settings_of", lambda *given, **host: settings_of(*given, **host, Tmpfs=mounts))
    async with unopened as pool:
        await assert_works(pool)


async def test_the_engine_answers_however_many_containers_are_attached(docker, images):
    """A container holds a connection for as long as it lives. One container stands in here for many."""
    async with asyncio.timeout(30), AsyncExitStack() as stack:
        container = await docker.containers.create({"Image": images.installed[CORE_IMAGE].tag, "Cmd": ["true"]})
        stack.push_async_callback(remove, container)
        for _ in range(150):
            await stack.enter_async_context(container.attach(stdout=True))
        assert (await container.show())["State"]["Status"] == "created"
