"""The runner's router waits for no plan, so that one plan's trouble costs the others nothing."""

import asyncio

import pytest

from tests.sandbox.inspector import Waiter
from tests.sandbox.tasks import output_of, shell

pytestmark = pytest.mark.only_in("warm")

EACH_CGROUP = """for fd in /proc/1/fd/*; do [[ $(readlink $fd) == */sandboxes ]] || continue
    for cgroup in $fd/[0-9]*.*; do {}; done
done; true"""


async def test_a_cgroup_that_cannot_be_removed_yet_holds_nothing_up_and_goes_later(server, inspector):
    """One that has another in it is busy, as is one whose last process is slow to leave."""
    await inspector.assert_idle()
    container, waiter = await inspector.container(), Waiter()
    request = asyncio.create_task(server.execute(waiter.task))
    await inspector.await_start(waiter)
    occupy = "[[ $(cat $cgroup/cgroup.procs) ]] && mkdir -pv $cgroup/obstacle"
    assert "created" in await inspector.run(EACH_CGROUP.format(occupy))
    request.cancel()
    await inspector.run("until ! grep -qsP '^Uid:\\t[1-9]' /proc/[0-9]*/status; do sleep 0.05; done")

    (result,) = await server.execute(shell("echo fine"))
    assert output_of(result) == "fine\n"
    assert (await inspector.container()).id == container.id
    assert "removing" in await inspector.run(EACH_CGROUP.format("rmdir -v $cgroup/obstacle 2>/dev/null"))
    await inspector.assert_idle()
