"""Which system calls each profile allows. Calls go by name: the runner's libseccomp numbers them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from contracts.plan import Profile
from proxy.sandbox.protocol import wire

# Linux's values, which are the same on x86_64 and aarch64. The server itself may run elsewhere.
ALLOW, KILL, ERRNO = 0x7FFF0000, 0x80000000, 0x00050000
PRETEND, EPERM, ENOTTY, ENOSYS = ERRNO, ERRNO | 1, ERRNO | 25, ERRNO | 38
ENOPROTOOPT, EPROTONOSUPPORT, EOPNOTSUPP = ERRNO | 92, ERRNO | 93, ERRNO | 95
NOT_EQUAL, EQUAL, GREATER, MASKED_EQUAL = 1, 4, 6, 7
AF_UNIX, AF_INET, AF_INET6, AF_NETLINK, NETLINK_ROUTE = 1, 2, 10, 16, 0
IP_FAMILIES = (AF_INET, AF_INET6)
SOCK_STREAM, SOCK_DGRAM, SOCK_TYPE_MASK = 1, 2, 0xF
IPPROTO_IP, IPPROTO_TCP, IPPROTO_UDP = 0, 6, 17
RLIMIT_CORE = 4
FIONBIO = 0x5421
NAMESPACE_FLAGS = (0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000)
PERSONALITIES = (0, 0x8, 0x20000, 0x20008, 0xFFFFFFFF)

FORBIDDEN = {
    "mounts": """mount umount2 pivot_root chroot move_mount open_tree fsopen fsconfig fsmount fspick
        mount_setattr""",
    "namespaces": "unshare setns",
    "other processes": "ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp",
    "modules": "init_module finit_module delete_module kexec_load kexec_file_load",
    "keyrings": "add_key request_key keyctl",
    "file handles": "name_to_handle_at open_by_handle_at",
    "kernel hooks": "bpf perf_event_open userfaultfd",
    "the machine": "swapon swapoff reboot",
}

RUNNERS_OWN = ("mount", "umount2", "unshare", "setns")
"""The forbidden calls that the runner itself makes."""
FORKS = "clone clone3 fork vfork"

ORDINARY = {
    "descriptors": """read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close
        close_range dup dup2 dup3 fcntl ioctl pipe pipe2 sendfile splice tee vmsplice copy_file_range flock
        fsync fdatasync sync_file_range fadvise64 readahead ftruncate fallocate sync syncfs""",
    "paths": """open openat openat2 creat stat lstat fstat newfstatat statx statfs fstatfs access faccessat
        faccessat2 getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir mknod mknodat link linkat
        unlink unlinkat symlink symlinkat readlink readlinkat rename renameat renameat2 truncate chmod
        fchmod fchmodat fchmodat2 chown fchown fchownat lchown umask utime utimes utimensat futimesat""",
    "extended attributes": """getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr llistxattr
        flistxattr removexattr lremovexattr fremovexattr""",
    "memory": """brk mmap munmap mremap mprotect madvise mincore msync mlock mlock2 munlock mlockall
        munlockall membarrier memfd_create remap_file_pages pkey_alloc pkey_free pkey_mprotect
        map_shadow_stack""",
    "waiting": """poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
        epoll_pwait2 eventfd eventfd2 futex futex_waitv inotify_init inotify_init1 inotify_add_watch
        inotify_rm_watch pause""",
    "time": """time times gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep alarm getitimer
        setitimer timer_create timer_delete timer_gettime timer_settime timer_getoverrun timerfd_create
        timerfd_gettime timerfd_settime adjtimex clock_adjtime""",
    "signals": """kill tkill tgkill rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend
        rt_sigtimedwait rt_sigqueueinfo rt_tgsigqueueinfo sigaltstack signalfd signalfd4 restart_syscall
        pidfd_open pidfd_send_signal""",
    "the process": """execve execveat exit exit_group wait4 waitid getpid getppid gettid getpgid getpgrp
        setpgid getsid setsid prctl arch_prctl set_tid_address set_robust_list get_robust_list rseq getrlimit
        setrlimit prlimit64 getrusage uname sysinfo getrandom getcpu seccomp landlock_create_ruleset
        landlock_add_rule landlock_restrict_self""",
    "identity": """getuid geteuid getresuid getgid getegid getresgid getgroups setuid setreuid setresuid
        setfsuid setgid setregid setresgid setfsgid setgroups capget capset""",
    "scheduling": """sched_yield sched_getaffinity sched_setaffinity sched_getparam sched_setparam
        sched_getscheduler sched_setscheduler sched_getattr sched_setattr sched_get_priority_max
        sched_get_priority_min sched_rr_get_interval getpriority setpriority ioprio_get ioprio_set""",
    "open sockets": """bind listen accept accept4 connect shutdown getsockname getpeername getsockopt
        setsockopt sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg""",
    "IPC": """shmget shmat shmdt shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open
        mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr""",
}

# Each of these makes the kernel load a module for a caller that has no capability.
LOADING_IOCTLS = {
    "bridges": (0x8940, 0x8941, 0x89A0, 0x89A1, 0x89A2, 0x89A3),  # SIOC[GS]IFBR, SIOCBR{ADD,DEL}{BR,IF}
    "frame relay": (0x8980, 0x8981),  # SIOC{ADD,DEL}DLCI
    "VLANs": (0x8982, 0x8983),  # SIOC[GS]IFVLAN
    "line disciplines": (0x5423,),  # TIOCSETD
    "ciphers": (0xC0506617,),  # FS_IOC_ADD_ENCRYPTION_KEY
}
LOADING_OPTIONS = {
    ("setsockopt", IPPROTO_TCP): (14, 31, 32, 38),  # ciphers: TCP_MD5SIG, TCP_ULP, TCP_MD5SIG_EXT, TCP_AO_ADD_KEY
    ("setsockopt", IPPROTO_IP): (64, 65),  # bpfilter: IPT_SO_SET_*
    ("getsockopt", IPPROTO_IP): (64, 65, 66, 67),  # bpfilter: IPT_SO_GET_*
}

Condition = tuple[int, int, int, int]
"""An argument's index, a comparison and its two operands."""


class Rule(NamedTuple):
    call: str
    action: int
    conditions: tuple[Condition, ...] = ()


def _each(calls: str, action: int) -> list[Rule]:
    return [Rule(call, action) for call in calls.split()]


def _int_is(argument: int, value: int) -> Condition:
    """The kernel reads only the low half of the register."""
    return argument, MASKED_EQUAL, 0xFFFFFFFF, value


def _ip_rules(family: int) -> Iterator[Rule]:
    """TCP and UDP. The rest fail as on a kernel that lacks them, because runtimes probe for SCTP, MPTCP and ICMP."""
    of_family = (0, EQUAL, family, 0)
    yield Rule("socketpair", EOPNOTSUPP, (of_family,))  # as the kernel answers, but only after it has made both
    for kind in range(SOCK_TYPE_MASK + 1):
        of_kind = (of_family, (1, MASKED_EQUAL, SOCK_TYPE_MASK, kind))
        if usual := {SOCK_STREAM: IPPROTO_TCP, SOCK_DGRAM: IPPROTO_UDP}.get(kind):
            for protocol in range(usual + 1):
                action = ALLOW if protocol in (IPPROTO_IP, usual) else EPROTONOSUPPORT
                yield Rule("socket", action, (*of_kind, (2, EQUAL, protocol, 0)))
            yield Rule("socket", EPROTONOSUPPORT, (*of_kind, (2, GREATER, usual, 0)))
        else:
            yield Rule("socket", EPROTONOSUPPORT, of_kind)


def _socket_rules(call: str) -> list[Rule]:
    """For every family but IP's."""
    families = (family for family in range(AF_NETLINK) if family not in IP_FAMILIES)
    netlink = (0, EQUAL, AF_NETLINK, 0)
    return [
        *(Rule(call, ALLOW if family == AF_UNIX else KILL, ((0, EQUAL, family, 0),)) for family in families),
        Rule(call, ALLOW, (netlink, (2, EQUAL, NETLINK_ROUTE, 0))),
        Rule(call, KILL, (netlink, (2, NOT_EQUAL, NETLINK_ROUTE, 0))),
        Rule(call, KILL, ((0, GREATER, AF_NETLINK, 0),)),
    ]


def _shared_rules() -> list[Rule]:
    """The allowlist. What it does not list gets ENOSYS, as from an older kernel: io_uring and fanotify,
    which Node.js and TypeScript probe for at start, and io_setup, which draws on one pool for the whole host."""
    forbidden = [call for call in " ".join(FORBIDDEN.values()).split() if call not in RUNNERS_OWN]
    return [
        *(Rule(call, KILL) for call in forbidden),
        *_each(" ".join([*ORDINARY.values(), *RUNNERS_OWN, FORKS]), ALLOW),
        *(Rule("personality", ALLOW, ((0, EQUAL, persona, 0),)) for persona in PERSONALITIES),
        *_socket_rules("socket"),
        *_socket_rules("socketpair"),
        *(rule for family in IP_FAMILIES for rule in _ip_rules(family)),
    ]


def _exception_rules() -> list[Rule]:
    """Uses of allowed calls that are taken back. The core limit stays at 1 byte, because at any other value a
    crash starts the host's handler. A filter cannot write the old limit, so a call that wants it too is refused."""
    sets_core = (_int_is(1, RLIMIT_CORE), (2, NOT_EQUAL, 0, 0))
    return [
        Rule("setrlimit", PRETEND, (_int_is(0, RLIMIT_CORE),)),
        Rule("prlimit64", PRETEND, (*sets_core, (3, EQUAL, 0, 0))),
        Rule("prlimit64", EPERM, (*sets_core, (3, NOT_EQUAL, 0, 0))),
        # libuv makes a pipe non-blocking in this way, and Node.js then drops at its exit what the pipe had not taken.
        *(Rule("ioctl", PRETEND, (_int_is(0, stream), _int_is(1, FIONBIO))) for stream in (1, 2)),
        *_each("sync syncfs", PRETEND),  # a task writes only to memory, and these would flush the host's disks
        *(Rule("ioctl", ENOTTY, (_int_is(1, request),)) for group in LOADING_IOCTLS.values() for request in group),
        *(
            Rule(call, ENOPROTOOPT, (_int_is(1, level), _int_is(2, option)))
            for (call, level), options in LOADING_OPTIONS.items()
            for option in options
        ),
    ]


def _profile_rules(profile: Profile) -> list[Rule]:
    """What a task loses on top of that. A filter cannot read the flags of clone3; libc falls back to clone."""
    rules = [Rule(call, KILL) for call in RUNNERS_OWN]
    if profile is Profile.NATIVE:
        return [*rules, *_each(f"{FORKS} socket socketpair", KILL)]
    namespaces = (Rule("clone", KILL, ((0, MASKED_EQUAL, flag, flag),)) for flag in NAMESPACE_FLAGS)
    return [*rules, Rule("clone3", ENOSYS), *namespaces]


PROFILE_NUMBERS = {profile: number for number, profile in enumerate(Profile, 2)}
"""After the two filters that the runner loads for itself."""


@cache
def encode_profiles() -> bytes:
    """Loading a filter takes time in proportion to its size, so the long ones are loaded once, by the runner."""
    filters = [(ENOSYS, _shared_rules()), (ALLOW, _exception_rules())]
    filters += ((ALLOW, _profile_rules(profile)) for profile in Profile)
    parts = [wire.numbers(len(filters))]
    for default, rules in filters:
        parts.append(wire.numbers(default, KILL, len(rules)))  # the second is for other ABIs
        for rule in rules:
            parts += wire.text(rule.call), wire.numbers(rule.action, len(rule.conditions))
            parts += (wire.numbers(*condition) for condition in rule.conditions)
    return b"".join(parts)
