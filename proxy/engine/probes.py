"""Proof that each limit holds on this engine: a task that runs into it, and the ending it must have."""

import asyncio
import shlex
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from contracts.errors import SandboxUnavailableError, SetupError
from contracts.paths import SharedFolder
from contracts.plan import KIB, MIB, Limits, Outcome, Plan, Task, TaskResult
from contracts.signals import SIGSEGV, SIGXFSZ
from proxy.concurrency.together import together
from proxy.engine.engine import Engine
from proxy.sandbox.surroundings import RUNTIME, remedy_for

PROBE_WIDTH = 4
PROBE_LIMITS = Limits(wall_ms=30_000, cpu_ms=30_000, memory_bytes=32 * MIB, pids=8, output_bytes=64 * KIB)
CONTROLLER = "Enable the cgroup {} controller for Docker; `docker info` warns of what is missing."


class Probe(NamedTuple):
    name: str
    command: str
    limits: dict[str, int]
    holds: Callable[[TaskResult], bool]
    remedy: str = RUNTIME


class Finding(NamedTuple):
    probe: Probe
    result: TaskResult

    @property
    def enforced(self) -> bool:
        return self.probe.holds(self.result)

    def __str__(self) -> str:
        seen = self.result.error or f"{self.result.outcome}, exit code {self.result.exit_code}"
        return f"The limit on {self.probe.name} does not hold (the probe ended: {seen}). {self.probe.remedy}"


def _ends(outcome: Outcome) -> Callable[[TaskResult], bool]:
    return lambda result: result.outcome is outcome


def _probes(workspace_bytes: int) -> list[Probe]:
    return [
        Probe(
            "memory",
            "dd if=/dev/zero of=/dev/null bs=64M count=1",
            {"memory_bytes": 16 * MIB},
            _ends(Outcome.OUT_OF_MEMORY),
            CONTROLLER.format("memory") + " If the host has swap, boot it with swapaccount=1 or turn swap off.",
        ),
        Probe("processes", "timeout 9 true", {"pids": 1}, _ends(Outcome.PIDS_LIMIT), CONTROLLER.format("pids")),
        Probe(
            "CPU time",
            "sha256sum /dev/zero",
            {"cpu_ms": 20},
            lambda result: result.outcome is Outcome.TIMED_OUT and 20_000 <= result.stats.cpu_us < 5_000_000,
            CONTROLLER.format("cpu"),
        ),
        Probe(  # the least quota that there is, so that even a starved task uses it up
            "CPU share",
            "sha256sum /dev/zero",
            {"cpu_ms": 12, "cpu_quota_us": 1_000, "cpu_period_us": 20_000},
            lambda result: result.stats.throttled_periods > 0,
            CONTROLLER.format("cpu") + " The kernel needs CONFIG_CFS_BANDWIDTH.",
        ),
        Probe("wall time", "sleep 20", {"wall_ms": 50}, _ends(Outcome.TIMED_OUT)),
        Probe("output", "yes", {}, _ends(Outcome.OUTPUT_LIMIT)),
        Probe("file size", "truncate -s 2M file", {"file_bytes": MIB}, lambda result: result.signal == SIGXFSZ),
        Probe(
            "workspace size",
            f"fallocate -l {workspace_bytes + MIB} file",
            {"file_bytes": 2 * workspace_bytes + MIB},
            lambda result: b"No space left" in result.stderr,
        ),
        Probe(
            "stack",
            "bash -c 'f() { f; }; FUNCNEST=2000; f'",
            {"stack_bytes": 256 * KIB},
            lambda result: result.signal == SIGSEGV,
        ),
        Probe(
            "open files",
            "paste" + " /dev/null" * 20,
            {"open_files": 16},
            lambda result: b"Too many open files" in result.stderr,
        ),
        Probe(
            "core dumps",
            "bash -c 'ulimit -c 0 && grep core /proc/self/limits'",
            {},
            lambda result: result.stdout.split()[-3:] == [b"1", b"1", b"bytes"],
        ),
        Probe("system calls", "unshare --user true", {}, _ends(Outcome.POLICY_VIOLATION)),
        Probe(
            "network",
            "bash -c 'tail -n +2 /proc/net/route && echo >/dev/tcp/127.0.0.1/9'",
            {},
            lambda result: not result.stdout and b"connect: " in result.stderr,
        ),
        Probe("privileges", "chown 0 .", {}, lambda result: b"Operation not permitted" in result.stderr),
    ]


def _folder_probe(folder: SharedFolder) -> Probe:
    script = 'mountpoint -q "$0" && [ -r "$0" ] && [ -f "$0" -o -x "$0" ] && [ ! -w "$0" ]'
    return Probe(
        f"reading and not writing {folder.target}",
        shlex.join(["bash", "-c", script, folder.target]),
        {},
        lambda result: result.succeeded,
        f"Let all users read it (chmod -R a+rX {shlex.quote(folder.source)}), and in SANDBOX_FOLDERS give it a place "
        "whose path has no symbolic link.",
    )


async def probe_limits(engine: Engine) -> list[Finding]:
    turns = asyncio.Semaphore(PROBE_WIDTH)

    async def run(probe: Probe) -> Finding:
        task = Task(
            argv=tuple(shlex.split(probe.command)), limits=msgspec.structs.replace(PROBE_LIMITS, **probe.limits)
        )
        plan = Plan(steps=((task,),), deadline_ms=60_000)
        async with turns:
            try:
                ((result,),) = await engine.run(plan)
            except SandboxUnavailableError:  # like any plan, it gets another try
                ((result,),) = await engine.run(plan)
        return Finding(probe, result)

    probes = [*_probes(engine.pool.workspace_bytes), *map(_folder_probe, engine.pool.housing.folders)]
    try:
        return await together(map(run, probes))
    except SandboxUnavailableError as error:
        raise SetupError(f"{error}. {remedy_for(str(error))}") from error
