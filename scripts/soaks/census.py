"""What a server and its sandbox container hold, as the host's kernel tells it."""

import re
from pathlib import Path

from aiodocker import Docker

from tests.support.faber import INFO, metrics
from tests.support.server import Server

CGROUPS = Path("/sys/fs/cgroup")
V2 = (CGROUPS / "cgroup.controllers").exists()
MB = 1e6


def _field(file: Path, name: str) -> int:
    return int(re.findall(rf"^{name}:?\s+(\d+)", file.read_text(), re.MULTILINE)[0])


def status_mb(server: Server, name: str) -> float:
    return _field(Path(f"/proc/{server.process.pid}/status"), name) * 1024 / MB


def _descriptors(pid: object) -> int:
    return len([*Path(f"/proc/{pid}/fd").iterdir()])


def _mounts(pid: object) -> int:
    return Path(f"/proc/{pid}/mountinfo").read_text().count("\n")


def _cgroups_of(runner: int) -> dict[str, Path]:
    """The container's, by controller. On v2 the runner is in a leaf beneath it."""
    lines = [line.split(":", 2) for line in Path(f"/proc/{runner}/cgroup").read_text().splitlines()]
    if V2:
        return {"memory": (CGROUPS / lines[-1][2].lstrip("/")).parent}
    paths = {name: path.lstrip("/") for _, names, path in lines for name in names.split(",")}
    return {name: CGROUPS / name / paths[name] for name in ("memory", "pids", "cpu", "cpuacct")}


def _memory_mb(cgroup: Path) -> float:
    """With the kernel's own and what is in a tmpfs, but not the image's cached files."""
    used = int((cgroup / ("memory.current" if V2 else "memory.usage_in_bytes")).read_text())
    files, tmpfs = ("file", "shmem") if V2 else ("total_cache", "total_shmem")
    return (used - _field(cgroup / "memory.stat", files) + _field(cgroup / "memory.stat", tmpfs)) / MB


def _memory_cgroups(cgroup: Path) -> int:
    """A removed one lingers while pages are charged to it. v1 counts those only for the whole host."""
    if V2:
        return sum(_field(cgroup / "cgroup.stat", name) for name in ("nr_descendants", "nr_dying_descendants"))
    return _field(Path("/proc/cgroups"), r"memory\s+\d+")


async def census(server: Server, docker: Docker) -> dict[str, float]:
    """Raises OSError if a process or a cgroup goes while it is being counted."""
    container = await docker.containers.get(server.events("container_started")[-1]["container"])
    cgroups = _cgroups_of(container["State"]["Pid"])
    pids = [pid for file in cgroups["memory"].rglob("cgroup.procs") for pid in file.read_text().split()]
    return {
        "Slots in use": (await server.call("GET", INFO))["slots"]["in_use"],
        "Live runs": (await metrics(server))["judgeport_live_runs",],
        "The server's descriptors": _descriptors(server.process.pid),
        "The runner's descriptors": sum(map(_descriptors, pids)),
        "Mounts in the container": sum(map(_mounts, pids)),
        "Mounts on the host": _mounts("self"),
        "Cgroup directories": sum(len([*cgroup.rglob("cgroup.procs")]) for cgroup in cgroups.values()),
        "Memory cgroups, dying ones too": _memory_cgroups(cgroups["memory"]),
        # The controller counts zombies, which no cgroup lists.
        "Processes in the container": int((cgroups.get("pids", cgroups["memory"]) / "pids.current").read_text()),
        "The server's memory, MB": status_mb(server, "VmRSS"),
        "The container's memory, MB": _memory_mb(cgroups["memory"]),
    }
