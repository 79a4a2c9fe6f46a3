"""An operator's view of one server's sandbox container. It uses the engine alone, which may be remote."""

import asyncio
import json
import secrets
from contextlib import suppress

from aiodocker import DockerError

from proxy.sandbox.container import OWNER_LABEL, remove
from proxy.sandbox.warm.container import SPARE_PLANS
from tests.sandbox.tasks import shell
from tests.support.server import eventually

# The runner has detached the cgroup tree, and reaches it through descriptors.
CENSUS = r"""
count_cgroups() { for fd in /proc/1/fd/*; do
    [[ $(readlink $fd) == */sandboxes ]] &&
        find $fd/ -mindepth 1 -maxdepth 2 -type d ! -name quota ! -name live -printf '%f\n'
done | sort -u | wc -l; }
count_runners() { cat /proc/[0-9]*/comm 2>/dev/null | grep -c ^judgeport; }
count_tasks() { cat /proc/[0-9]*/status 2>/dev/null | grep -cP '^Uid:\t[1-9]'; }
"""


class Waiter:
    """A task that runs `before`, waits to be released, and runs `after`."""

    def __init__(self, before=":", after=":"):
        self.name = f"waiter-{secrets.token_hex(4)}"
        self.script = f"{before}\n(trap exit USR1; printf {self.name} >/proc/self/comm; {self.IDLE})\n{after}"
        self.task = shell(self.script)

    IDLE = "while :; do sleep 0.1 & wait; done"


class Inspector:
    def __init__(self, docker, server, seconds=60):
        self._docker = docker
        self._server = server
        self._seconds = seconds

    async def containers(self):
        owner = (self._server.data_dir / "id").read_text().strip()
        return await self._docker.containers.list(all=True, filters=json.dumps({"label": [f"{OWNER_LABEL}={owner}"]}))

    async def container(self):
        """The one that is serving now, or else the one that replaces it."""

        async def running():
            with suppress(DockerError):  # it has been removed
                latest = await self._docker.containers.get(self._server.events("container_started")[-1]["container"])
                return latest["State"]["Running"] and latest

        return await eventually(running, self._seconds)

    async def run(self, script):
        """Runs a script as root in the container's PID namespace."""
        target = await self.container()
        settings = {
            "Image": target["Image"],
            "Entrypoint": ["bash", "-c", script],
            "Cmd": [],
            "NetworkDisabled": True,
            "HostConfig": {
                "PidMode": f"container:{target.id}",
                "CapAdd": ["SYS_PTRACE"],
                "SecurityOpt": ["apparmor=unconfined"],
            },
        }
        probe = await self._docker.containers.create(settings)
        try:
            await probe.start()
            async with asyncio.timeout(2 * self._seconds):
                await probe.wait()
            return "".join(await probe.log(stdout=True, stderr=True))
        finally:
            await remove(probe)

    async def _signal(self, waiter, name, count=1):
        found = await self.run(f"""
            until pids=($(grep -ls {waiter.name} /proc/[0-9]*/comm | cut -d/ -f3)); ((${{#pids[@]}} >= {count})); do
                ((SECONDS < {self._seconds})) || exit; sleep 0.05
            done
            kill -{name} ${{pids[@]}} 2>/dev/null; echo found""")
        assert found == "found\n"

    async def await_start(self, waiter, count=1):
        await self._signal(waiter, "0", count)

    async def release(self, waiter):
        await self._signal(waiter, "USR1")

    async def assert_idle(self):
        """Soon nothing is left but the router, and the spare plans with a supervisor and a cgroup each."""
        idle = f"tasks=0 runners={1 + 2 * SPARE_PLANS} cgroups={SPARE_PLANS}"
        census = await self.run(f"""{CENSUS}
            until now="tasks=$(count_tasks) runners=$(count_runners) cgroups=$(count_cgroups)"
                [[ $now == "{idle}" ]] || ((SECONDS > {self._seconds})); do sleep 0.05; done
            echo $now""")
        assert census.strip() == idle
