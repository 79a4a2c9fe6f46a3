"""With SANDBOX_MODE=container: what the other tests can check only by looking into a warm container."""

import asyncio
import json
import signal

import pytest

from proxy.sandbox.container import OWNER_LABEL
from tests.sandbox.tasks import SOURCES, Program, act, output_of, shell
from tests.support.server import eventually

pytestmark = pytest.mark.only_in("container")


def label_of(server):
    return {"label": [f"{OWNER_LABEL}={(server.data_dir / 'id').read_text().strip()}"]}


async def containers(docker, server):
    return await docker.containers.list(all=True, filters=json.dumps(label_of(server)))


async def sleeping(docker, server, count=1):
    """The containers in which `sleep` runs, once there are that many."""

    async def found():
        running = [each for each in await containers(docker, server) if each["State"] == "running"]
        tops = await asyncio.gather(
            *(docker._query_json(f"containers/{each.id}/top") for each in running), return_exceptions=True
        )
        asleep = [each for each, top in zip(running, tops, strict=True) if "'sleep " in str(top)]
        return len(asleep) == count and asleep

    return await eventually(found, 600)


async def until_nothing_is_left(docker, server, volumes=True):
    async def clear():
        kept = volumes and (await docker.volumes.list(filters=label_of(server)))["Volumes"]
        return not kept and not await containers(docker, server)

    await eventually(clear, 600)


async def test_each_task_has_a_container_without_sys_admin_and_a_cancel_removes_them(server, docker):
    await until_nothing_is_left(docker, server)
    request = asyncio.create_task(server.execute([{"cmd": "sleep", "args": ["infinity"]}] * 2))
    await sleeping(docker, server, 2)
    settings = [(await each.show())["HostConfig"] for each in await containers(docker, server)]
    assert [("SYS_ADMIN" in str(each["CapAdd"]), each["SecurityOpt"]) for each in settings] == [
        (False, ["no-new-privileges"])
    ] * 3
    request.cancel()
    await until_nothing_is_left(docker, server)


async def test_a_plan_finds_nothing_of_another_during_it_or_after(server, docker):
    traces = await Program.compile(server, (SOURCES / "traces.c").read_text())
    look = shell("./program find; set -- /proc/[0-9]*; echo $#")
    victim = asyncio.create_task(traces.execute(server, act("leave", "sleep", "infinity")))
    await sleeping(docker, server)
    during = output_of((await traces.execute(server, look))[0])
    victim.cancel()
    after = output_of((await traces.execute(server, look))[0])
    assert during == after == "2\n"  # no traces, and of processes only the supervisor and the shell


async def test_killing_a_tasks_container_costs_the_request_a_rerun(server, docker):
    await until_nothing_is_left(docker, server)
    reruns = len(server.events("plan_rerun"))
    steps = shell("echo built >>log"), shell("trap : USR1; sleep infinity; cat log")
    request = asyncio.create_task(server.execute(*steps))
    (first,) = await sleeping(docker, server)
    await first.kill()

    async def another():
        (container,) = await sleeping(docker, server)
        return container.id != first.id and [container]

    (second,) = await eventually(another, 600)
    await (await second.exec(["bash", "-c", "kill -USR1 -1"])).start(detach=True)
    assert list(map(output_of, await request)) == ["", "built\n"]
    assert len(server.events("plan_rerun")) == reruns + 1


async def test_killing_the_server_leaves_no_container_and_the_next_removes_its_volumes(serve, docker, mode):
    server = await serve(SANDBOX_MODE=mode, WALL_TIMEOUT_MS=3_600_000, OVERALL_TIMEOUT_MS=3_600_000)
    request = asyncio.create_task(server.execute({"cmd": "sleep", "args": ["infinity"]}))
    await sleeping(docker, server)
    await server.stop(signal.SIGKILL)
    await asyncio.gather(request, return_exceptions=True)
    await until_nothing_is_left(docker, server, volumes=False)
    await until_nothing_is_left(docker, await server.start())


async def test_the_supervisor_outlives_a_task_that_runs_out_of_memory(server):
    reruns = len(server.events("plan_rerun"))
    for _ in range(6):
        (result,) = await server.execute(shell("exec dd if=/dev/zero of=/dev/null bs=1G count=1"))
        assert result["stats"]["outcome"] == "out_of_memory"
    assert len(server.events("plan_rerun")) == reruns
