"""What a task can see and reach: nothing of another plan, of the runner or of the host."""

import asyncio
import re

import pytest

from tests.sandbox.inspector import Waiter
from tests.sandbox.tasks import SOURCES, Program, act, ending, output_of, shell

TRACES = "workspace tmp dev-shm sysv-memory sysv-semaphore sysv-queue posix-queue abstract-socket".split()
SIGNAL_EVERYONE = "kill -KILL -1; for pid in {1..200}; do ((pid == $$)) || ! kill -KILL $pid || echo hit $pid; done"


@pytest.fixture(scope="module")
async def traces(server):
    return await Program.compile(server, (SOURCES / "traces.c").read_text())


async def say(server, script):
    (result,) = await server.execute(shell(script))
    return output_of(result)


async def test_a_task_finds_its_own_traces(server, traces):
    (result,) = await traces.execute(server, act("leave", "./program", "find"))
    assert output_of(result).split() == TRACES * 2


async def test_only_files_pass_to_the_next_step(server, traces):
    _, found = await traces.execute(server, act("leave"), act("find"))
    assert output_of(found).split() == ["workspace", "tmp", "dev-shm"]


async def until_a_uid_comes_again(plan):
    uids = []
    while len(uids) == len(set(uids)):
        assert len(uids) < 200, "no uid was used again"
        uids.append(await plan())


@pytest.mark.only_in("warm")
async def test_nothing_is_left_for_a_later_plan_even_with_the_same_uid(server, traces):
    async def look_then_leave():
        look, leave = shell("./program find; echo /proc/[0-9]*"), "./program leave setsid -f sleep infinity; echo $UID"
        seen, left = map(output_of, await traces.execute(server, look, shell(leave)))
        assert seen.split() == ["/proc/2"]
        *made, uid = left.split()
        assert made == TRACES
        return uid

    await until_a_uid_comes_again(look_then_leave)


@pytest.mark.only_in("warm")
async def test_no_mark_on_a_network_counter_is_left_for_a_later_plan(server):
    async def look_then_mark():
        failures = "awk '/^Ip: [0-9]/ { print $13 }' /proc/net/snmp"  # OutNoRoutes
        *counts, uid = (await say(server, f"{failures}; (: >/dev/tcp/127.0.0.1/9) 2>&-; {failures}; echo $UID")).split()
        assert counts[0] == "0" != counts[1]
        return uid

    await until_a_uid_comes_again(look_then_mark)


@pytest.mark.only_in("warm")
async def test_a_task_cannot_see_or_signal_a_running_plan(server, traces, inspector):
    waiter = Waiter(after="echo $UID")
    victim = asyncio.create_task(traces.execute(server, act("leave", "bash", *waiter.task["args"])))
    await inspector.await_start(waiter)
    steps = act("find"), shell("echo /proc/[0-9]*"), shell(SIGNAL_EVERYONE), shell("echo $UID")
    *attempts, uid = map(output_of, await traces.execute(server, *steps))
    await inspector.release(waiter)
    assert attempts == ["", "/proc/2\n", ""]
    *made, victim_uid = output_of((await victim)[0]).split()
    assert made == TRACES
    assert int(victim_uid) != int(uid)


async def test_a_task_cannot_signal_its_sibling(server):
    sibling = shell("touch ready; until [[ -e done ]]; do sleep 0.05; done")
    killer = shell(f"until [[ -e ready ]]; do sleep 0.05; done; {SIGNAL_EVERYONE}; trap : TERM; kill 0; touch done")
    (results,) = await server.execute([sibling, killer])
    assert list(map(output_of, results)) == ["", ""]


async def test_a_task_cannot_reach_a_listener_on_the_hosts_loopback(server, mode):
    callers = []
    async with await asyncio.start_server(lambda _, writer: callers.append(writer), "127.0.0.1", 0) as listener:
        port = listener.sockets[0].getsockname()[1]
        (result,) = await server.execute(shell(f"echo hello >/dev/tcp/127.0.0.1/{port}"))
    assert (ending(result), callers) == (("exited", 1), [])
    assert {"warm": "Network is unreachable", "container": "Connection refused"}[mode] in result["stderr"]


async def test_a_task_has_no_route_and_is_not_told_the_hosts_name_servers(server):
    assert await say(server, "tail -n +2 /proc/net/route; cat /etc/resolv.conf") == ""


async def test_localhost_resolves(server):
    assert await say(server, "python3 -c \"import socket; print(socket.gethostbyname('localhost'))\"") == "127.0.0.1\n"


@pytest.mark.only_in("warm")
async def test_the_container_joins_no_docker_network(server, inspector):
    networks = (await inspector.container())["NetworkSettings"]["Networks"] or {}
    assert [name for name, joined in networks.items() if joined["EndpointID"]] == []


async def test_a_task_has_no_privilege(server):
    status = dict(re.findall(r"(\w+):\s*(.*?) *$", await say(server, "exec sed 's/\\t/ /g' /proc/self/status"), re.M))
    (uid,) = set(status["Uid"].split() + status["Gid"].split())
    assert int(uid) > 65535
    for empty in ("CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb", "SigBlk", "SigIgn"):
        assert int(status[empty], 16) == 0, empty
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert await say(server, "id -G | wc -w") == "1\n"


async def test_a_task_inherits_three_descriptors_and_four_variables(server):
    descriptors, variables = await server.execute({"cmd": "ls", "args": ["/proc/self/fd"]}, {"cmd": "env"})
    assert output_of(descriptors).split() == ["0", "1", "2", "3"]  # the last is the listing's own
    assert sorted(re.findall(r"^\w+", output_of(variables), re.M)) == ["HOME", "LANG", "LSAN_OPTIONS", "PATH"]


@pytest.mark.only_in("warm")
async def test_only_the_workspace_and_tmp_are_writable(server):
    mounts = [line.split() for line in (await say(server, "cat /proc/self/mounts")).splitlines()]
    writable = {(point, kind) for _, point, kind, options, *_ in mounts if not options.startswith("ro")}
    assert writable == {("/box", "tmpfs"), ("/faber", "tmpfs"), ("/tmp", "tmpfs"), ("/proc", "proc")}


@pytest.mark.only_in("warm")
async def test_no_mount_leads_to_the_cache_the_cgroups_or_the_host(server):
    points = {line.split()[1] for line in (await say(server, "cat /proc/self/mounts")).splitlines()}
    outside_proc = {point for point in points if not point.startswith("/proc")}
    assert outside_proc == {"/", "/dev", "/etc/hosts", "/box", "/faber", "/tmp"}
    assert await say(server, "find /sys /tmp /box -mindepth 1; cut -d: -f3 /proc/self/cgroup | sort -u") == "/\n"


async def test_only_harmless_devices_exist(server):
    devices = await say(server, "find /dev -type b,c -printf '%f\\n' | sort")
    assert devices.split() == ["full", "null", "random", "tty", "urandom", "zero"]


@pytest.mark.parametrize(
    "path",
    [
        pytest.param("/proc/1/cmdline", marks=pytest.mark.only_in("warm")),
        *("/judgeport-runner", "/proc/1/environ", "/proc/1/fd", "/proc/1/root/etc"),
        *("/proc/kcore", "/proc/kmsg", "/proc/kallsyms", "/proc/cmdline", "/proc/keys", "/proc/key-users"),
        *("/proc/timer_list", "/proc/sched_debug", "/proc/interrupts", "/proc/slabinfo", "/proc/locks"),
        *("/proc/acpi", "/proc/scsi", "/proc/asound", "/proc/pressure"),
    ],
)
async def test_a_path_that_tells_of_the_runner_or_the_host_gives_nothing(server, path):
    script = f"flock /tmp/held head -c 64 {path}; [[ -d {path} ]] && ls -A {path}; true"
    assert await say(server, script) == ""


@pytest.mark.parametrize("name", ["cpuinfo", "meminfo", "stat", "self/maps", "self/exe", "sys/vm/overcommit_memory"])
async def test_what_runtimes_need_of_proc_is_there(server, name):
    assert await say(server, f"head -c 1 /proc/{name} | wc -c") == "1\n"


async def test_no_kernel_setting_is_writable(server):
    # The kernel checks for a capability when this one is written, whatever its mode says.
    script = "find /proc -path '/proc/[0-9]*' -prune -o -writable -exec test -f {} ';' -print 2>/dev/null; true"
    found = await say(server, script)
    assert set(found.split()) <= {"/proc/sys/kernel/ns_last_pid"}
