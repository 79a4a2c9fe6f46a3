"""What each profile does with each kind of system call. Calls are named, and the sandbox's compiler numbers them."""

import base64
import signal
import struct

import pytest

from tests.sandbox.tasks import Program, act, beside_a_neighbour, ending, output_of

KILL, ALLOW, ENOSYS = "kill", "allow", "ENOSYS"
NAMESPACES = "NS CGROUP UTS IPC USER PID NET".split()
SOURCE = """
#include <errno.h>
#include <linux/netlink.h>
#include <linux/fscrypt.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HIGH (1L << 32) /* of an int, the kernel reads only the low half */

int main(int argc, char **argv)
{
    int pair[2], self = getpid();
    long result = 0;
    switch (atoi(argv[1])) {
        CASES
    }
    if (getpid() == self)
        printf("%s", result < 0 ? strerrorname_np(errno) : "allow");
}
"""
X86_SOURCE = "#include <sys/syscall.h>\n#include <unistd.h>\nint main(void) { CALL; }"


def bare(names):
    return [f"syscall(SYS_{name}, 0L, 0L, 0L, 0L, 0L, 0L)" for name in names.split()]


# A family's calls, and what becomes of them under compile_v2 and under native_v2.
FAMILIES = {
    "mounts": (
        bare("mount umount2 pivot_root chroot move_mount open_tree fsopen fsconfig fsmount fspick mount_setattr"),
        KILL,
        KILL,
    ),
    "namespaces": (
        bare("unshare setns") + [f"syscall(SYS_clone, CLONE_NEW{kind} | SIGCHLD, 0L)" for kind in NAMESPACES],
        KILL,
        KILL,
    ),
    "other processes": (bare("ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp"), KILL, KILL),
    "modules": (bare("init_module finit_module delete_module kexec_load kexec_file_load"), KILL, KILL),
    "keyrings": (bare("add_key request_key keyctl"), KILL, KILL),
    "file handles": (bare("name_to_handle_at open_by_handle_at"), KILL, KILL),
    "kernel hooks": (bare("bpf perf_event_open userfaultfd"), KILL, KILL),
    "fanotify": (bare("fanotify_init fanotify_mark"), ENOSYS, ENOSYS),
    "swap and reboot": (bare("swapon swapoff reboot"), KILL, KILL),
    "new processes": (["fork()", "vfork() ?: (_exit(0), 0)", "syscall(SYS_clone, SIGCHLD, 0L)"], ALLOW, KILL),
    "clone3": (bare("clone3"), ENOSYS, KILL),
    "io_uring": (bare("io_uring_setup io_uring_enter io_uring_register"), ENOSYS, ENOSYS),
    "usual sockets": (
        [
            "socket(AF_UNIX, SOCK_STREAM, 0)",
            "socket(AF_INET, SOCK_STREAM, 0)",
            "socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_TCP)",
            "socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, IPPROTO_UDP)",
            "setsockopt(socket(AF_INET, SOCK_STREAM, 0), IPPROTO_TCP, TCP_NODELAY, &self, sizeof self)",
            "ioctl(socket(AF_INET, SOCK_DGRAM, 0), FIONREAD, pair)",
            "socket(AF_INET6, SOCK_DGRAM, 0) < 0 && errno != EAFNOSUPPORT ? -1 : 0",
            "socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE)",
            "socketpair(AF_UNIX, SOCK_STREAM, 0, pair)",
        ],
        ALLOW,
        KILL,
    ),
    "other sockets": (
        [
            *(f"socket(AF_{kind}, SOCK_DGRAM, 0)" for kind in "UNSPEC AX25 KEY PACKET ALG VSOCK".split()),
            "socket(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER)",
            "socketpair(AF_TIPC, SOCK_STREAM, 0, pair)",
            "syscall(SYS_socket, HIGH | AF_PACKET, SOCK_DGRAM, 0L)",
            "syscall(SYS_socket, HIGH | AF_INET, SOCK_STREAM, IPPROTO_SCTP)",
        ],
        KILL,
        KILL,
    ),
    "other IP sockets": (
        [
            "socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_MPTCP)",
            "socket(AF_INET6, SOCK_STREAM | SOCK_NONBLOCK, IPPROTO_SCTP)",
            *(f"socket(AF_INET, SOCK_DGRAM, IPPROTO_{name})" for name in ("ICMP", "UDPLITE")),
            *(f"socket(AF_INET, SOCK_{kind} | SOCK_CLOEXEC, 0)" for kind in "RAW SEQPACKET DCCP PACKET".split()),
            "syscall(SYS_socket, AF_INET, HIGH | SOCK_SEQPACKET, 0L)",
            "syscall(SYS_socket, AF_INET, HIGH | SOCK_DGRAM, HIGH | IPPROTO_UDPLITE)",
        ],
        "EPROTONOSUPPORT",
        KILL,
    ),
    "pairs of IP sockets": (["socketpair(AF_INET6, SOCK_STREAM, IPPROTO_SCTP, pair)"], "EOPNOTSUPP", KILL),
    # On no descriptor, so the kernel itself would say EBADF.
    "ioctls that load modules": (
        [
            *(f"ioctl(-1, {name}, 0)" for name in "SIOCGIFBR SIOCBRADDIF SIOCGIFVLAN SIOCADDDLCI TIOCSETD".split()),
            "ioctl(-1, FS_IOC_ADD_ENCRYPTION_KEY, 0)",
            "syscall(SYS_ioctl, -1, HIGH | SIOCBRADDBR, 0L)",
        ],
        "ENOTTY",
        "ENOTTY",
    ),
    "options that load modules": (
        [
            *(f"setsockopt(-1, IPPROTO_TCP, TCP_{name}, pair, 4)" for name in ("ULP", "MD5SIG", "MD5SIG_EXT")),
            "syscall(SYS_setsockopt, -1, HIGH | IPPROTO_TCP, HIGH | TCP_ULP, pair, 4L)",
            "getsockopt(-1, IPPROTO_IP, 64, &self, (socklen_t *)pair)",
        ],
        "ENOPROTOOPT",
        "ENOPROTOOPT",
    ),
    "flushing the host's disks": (["syncfs(-1)"], ALLOW, ALLOW),  # the kernel itself would say EBADF
    "ordinary calls": ([*bare("getppid sched_yield getrandom"), "personality(0xffffffff)"], ALLOW, ALLOW),
    "unlisted calls": (
        [*bare("syslog acct quotactl settimeofday mbind io_setup"), "personality(ADDR_NO_RANDOMIZE)"],
        ENOSYS,
        ENOSYS,
    ),
}
CALLS = [call for calls, *_ in FAMILIES.values() for call in calls]


@pytest.fixture(scope="module")
async def caller(server):
    cases = "\n".join(f"case {number}: result = {call}; break;" for number, call in enumerate(CALLS))
    return await Program.compile(server, SOURCE.replace("CASES", cases))


def fate(result):
    if ending(result) == ("policy_violation", 128 + signal.SIGSYS):
        return KILL
    return output_of(result)


@pytest.mark.parametrize("profile", ["compile_v2", "native_v2"])
@pytest.mark.parametrize("family", FAMILIES)
async def test_each_call_meets_its_profiles_fate(server, caller, family, profile):
    calls, under_compile, under_native = FAMILIES[family]
    tasks = [act(CALLS.index(call), sandbox_profile=profile) for call in calls]
    results = await beside_a_neighbour(server, caller.execute(server, *tasks))
    expected = under_compile if profile == "compile_v2" else under_native
    assert dict(zip(calls, map(fate, results), strict=True)) == dict.fromkeys(calls, expected)


def arm32_program():
    """A whole ELF file that exits with 0, as the image has no compiler for one."""
    base, code = 0x10000, struct.pack("<3I", 0xE3A00000, 0xE3A07001, 0xEF000000)  # mov r0, 0; mov r7, 1; svc 0
    header = struct.pack("<16s2H5I6H", b"\x7fELF\1\1\1", 2, 40, 1, base + 84, 52, 0, 0x5000000, 52, 32, 1, 0, 0, 0)
    segment = struct.pack("<8I", 1, 0, base, base, 84 + len(code), 84 + len(code), 5, 0x10000)
    return Program(base64.b64encode(header + segment + code).decode())


@pytest.mark.parametrize("profile", ["compile_v2", "native_v2"])
async def test_a_call_through_another_abi_is_a_violation(server, docker, profile):
    if (await docker.version())["Arch"] == "arm64":
        programs = [arm32_program()]
    else:
        x32, i386 = "syscall(__X32_SYSCALL_BIT | SYS_getpid)", 'asm volatile("int $0x80" : : "a"(-1))'
        programs = [await Program.compile(server, X86_SOURCE.replace("CALL", call)) for call in (x32, i386)]
    for program in programs:
        (result,) = await program.execute(server, act(sandbox_profile=profile))
        assert fate(result) == KILL


async def test_runtimes_that_probe_for_protocols_go_on(server):
    java = """class Probe { public static void main(String[] a) throws Exception {
        java.nio.channels.ServerSocketChannel.open().close();
        try { com.sun.nio.sctp.SctpChannel.open(); }
        catch (UnsupportedOperationException e) { System.out.println("no SCTP"); } } }"""
    python = "import socket; print(socket.getaddrinfo('127.0.0.1', 80, socket.AF_INET)[0][4])"
    results = await server.execute(
        {"cmd": "java", "args": ["-XX:+UseSerialGC", "-Xmx64m", "Probe.java"], "files": {"Probe.java": java}},
        {"cmd": "python3", "args": ["-c", python]},
    )
    assert list(map(output_of, results)) == ["no SCTP\n", "('127.0.0.1', 80)\n"]


async def test_a_profile_holds_across_exec(server, caller):
    task = {"cmd": "env", "args": ["./program", str(CALLS.index("fork()"))], "sandbox_profile": "native_v2"}
    (result,) = await caller.execute(server, task)
    assert fate(result) == KILL


async def test_a_violation_in_one_thread_ends_them_all(server):
    script = "import ctypes, threading; threading.Thread(target=ctypes.CDLL(None).unshare, args=[0]).start()"
    (result,) = await server.execute({"cmd": "python3", "args": ["-c", script]})
    assert fate(result) == KILL
