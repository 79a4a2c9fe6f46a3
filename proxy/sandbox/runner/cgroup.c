/* A task's cgroup, on v1 or v2. Each supervisor has one, so its state is this file's own. */
#include "runner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ROOT "/sys/fs/cgroup"
#define V2 (cgroup_version == 2)

enum controller { MEMORY, PIDS, CPU, CPUACCT, CONTROLLERS };
static const char *const v1_roots[] = {ROOT "/memory", ROOT "/pids", ROOT "/cpu", ROOT "/cpuacct"};

uint64_t cgroup_version, plan_serial;
static int parents[CONTROLLERS]; /* above all tasks; the runner is outside it */
static int own[CONTROLLERS];
static int entrances[CONTROLLERS]; /* v1: the files that a thread joins through */
static char own_name[48];
/* Alone, what the cgroup had counted before the task: the container's start, and the supervisor. */
static struct {
    uint64_t cpu_us, memory, memory_peak, pids_peak;
} before;

/* On v2 the four controllers are one directory. On v1 two of them often are, too. */
static int hierarchies(void)
{
    return V2 ? 1 : CONTROLLERS;
}

static int make(int parent, const char *name)
{
    if (mkdirat(parent, name, 0700) < 0 && errno != EEXIST)
        die("creating the cgroup %s", name);
    return must(openat(parent, name, O_DIRECTORY | O_CLOEXEC));
}

__attribute__((format(printf, 3, 4)))
static void set(int directory, const char *file, const char *format, ...)
{
    char value[64];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    int fd = openat(directory, file, O_WRONLY | O_CLOEXEC);
    /* Without swap accounting these files are absent; the server's memory probe has the say. */
    if (fd < 0 && errno == ENOENT && (strstr(file, "swap.") || strstr(file, "memsw.")))
        return;
    if (fd < 0 || write(fd, value, size) < 0)
        die("setting the cgroup's %s to %s", file, value);
    close(fd);
}

/* The file's text after a newline, so that every key has one before it. Valid until the next call. */
static const char *text_of(int directory, const char *file)
{
    static char text[8192] = "\n";
    int fd = openat(directory, file, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, text + 1, sizeof text - 2);
    text[size < 0 ? 1 : 1 + size] = 0;
    if (fd >= 0)
        close(fd);
    return text;
}

static uint64_t field(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found && text[1] ? strtoull(found + strlen(key), NULL, 10) : UNKNOWN;
}

static uint64_t optional(enum controller controller, const char *file)
{
    return field(text_of(own[controller], file), "\n");
}

static uint64_t required(enum controller controller, const char *file, const char *key)
{
    uint64_t value = field(text_of(own[controller], file), key);
    if (value == UNKNOWN)
        die("reading the cgroup's %s", file);
    return value;
}

static void limit_memory(int directory, uint64_t bytes)
{
    set(directory, V2 ? "memory.max" : "memory.limit_in_bytes", "%" PRIu64, bytes);
    set(directory, V2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes", "%" PRIu64, V2 ? 0 : bytes);
}

static void limit_cpu(int directory, uint64_t quota_us, uint64_t period_us)
{
    if (V2) {
        set(directory, "cpu.max", "%" PRIu64 " %" PRIu64, quota_us, period_us);
    } else {
        set(directory, "cpu.cfs_period_us", "%" PRIu64, period_us);
        set(directory, "cpu.cfs_quota_us", "%" PRIu64, quota_us);
    }
}

static int writable_root(const char *path)
{
    if (mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
        die("making the cgroup tree %s writable", path);
    return must(open(path, O_DIRECTORY | O_CLOEXEC));
}

static void find_version(void)
{
    struct statfs root_type;
    must(statfs(ROOT, &root_type));
    cgroup_version = root_type.f_type == CGROUP2_SUPER_MAGIC ? 2 : 1;
}

/* Alone, the task's cgroup is the container's own, and can only be read. */
void cgroup_adopt(void)
{
    find_version();
    for (int i = 0; i < CONTROLLERS; i++)
        own[i] = must(open(V2 ? ROOT : v1_roots[i], O_DIRECTORY | O_CLOEXEC));
}

void cgroup_prepare(uint64_t memory_bytes, uint64_t pids)
{
    find_version();
    if (V2) {
        /* A cgroup that holds a process cannot pass controllers down, so the runner steps aside. */
        int root = writable_root(ROOT);
        set(make(root, "runner"), "cgroup.procs", "0");
        set(root, "cgroup.subtree_control", "+memory +pids +cpu");
        int parent = make(root, "sandboxes");
        set(parent, "cgroup.subtree_control", "+memory +pids +cpu");
        for (int i = 0; i < CONTROLLERS; i++)
            parents[i] = parent;
    } else {
        for (int i = 0; i < CONTROLLERS; i++)
            parents[i] = make(writable_root(v1_roots[i]), "sandboxes");
        set(parents[MEMORY], "memory.swappiness", "0");
    }
    limit_memory(parents[MEMORY], memory_bytes);
    set(parents[PIDS], "pids.max", "%" PRIu64, pids);

    /* The kernel patches its own code when the first CPU quota appears and when the last one goes.
     * An empty cgroup that always has a quota spares each task both. */
    int keeper = make(parents[CPU], "quota");
    limit_cpu(keeper, 100000, 100000);
    close(keeper);
}

void cgroup_create(uint64_t task)
{
    snprintf(own_name, sizeof own_name, "%" PRIu64 ".%" PRIu64, plan_serial, task);
    for (int i = 0; i < CONTROLLERS; i++) {
        own[i] = i < hierarchies() ? make(parents[i], own_name) : own[0];
        if (!V2)
            entrances[i] = must(openat(own[i], "tasks", O_WRONLY | O_CLOEXEC));
    }
}

void cgroup_limit(const struct cgroup_limits *limits)
{
    limit_memory(own[MEMORY], limits->memory_bytes);
    set(own[PIDS], "pids.max", "%" PRIu64, limits->pids);
    if (limits->cpu_quota_us)
        limit_cpu(own[CPU], limits->cpu_quota_us, limits->cpu_period_us);
}

/* Forks into the cgroup; the parent resumes when the child has exec'd or exited. Both ways avoid
 * the global lock that a write to cgroup.procs takes, which can cost an RCU grace period. */
pid_t cgroup_spawn(void)
{
    if (container.alone) {
        before.cpu_us = cgroup_cpu_us();
        before.memory = cgroup_memory();
        before.memory_peak = optional(MEMORY, V2 ? "memory.peak" : "memory.max_usage_in_bytes");
        before.pids_peak = optional(PIDS, "pids.peak");
        return must(syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0)); /* Docker refuses clone3 here */
    }
    if (V2)
        return spawn(CLONE_VFORK | CLONE_INTO_CGROUP, own[0]);
    pid_t child = spawn(CLONE_VFORK, 0);
    if (!child)
        for (int i = 0; i < CONTROLLERS; i++)
            must(write(entrances[i], "0", 1));
    return child;
}

static uint64_t less(uint64_t value, uint64_t part)
{
    return value > part ? value - part : 0;
}

uint64_t cgroup_cpu_us(void)
{
    uint64_t supervisor_us = container.alone ? clock_us(CLOCK_PROCESS_CPUTIME_ID) : 0;
    uint64_t total_us = V2 ? required(CPU, "cpu.stat", "\nusage_usec ")
                           : required(CPUACCT, "cpuacct.usage", "\n") / 1000;
    return less(total_us, supervisor_us + before.cpu_us);
}

/* Cached files of the image are charged to whichever task reads them first. Files in a tmpfs,
 * which the kernel counts as cache too, are the task's own doing. */
static uint64_t page_cache(void)
{
    const char *text = text_of(own[MEMORY], "memory.stat");
    uint64_t files = field(text, V2 ? "\nfile " : "\ncache "), tmpfs = field(text, "\nshmem ");
    if (files == UNKNOWN || tmpfs == UNKNOWN)
        die("reading the cgroup's memory.stat");
    return less(files, tmpfs);
}

uint64_t cgroup_memory(void)
{
    uint64_t used = required(MEMORY, V2 ? "memory.current" : "memory.usage_in_bytes", "\n");
    return less(used, page_cache() + before.memory);
}

uint64_t cgroup_pids(void)
{
    return required(PIDS, "pids.current", "\n") - container.alone;
}

uint64_t cgroup_oom_kills(void)
{
    return required(MEMORY, V2 ? "memory.events" : "memory.oom_control", "\noom_kill ");
}

/* Whether any of the task's threads is on a CPU or waiting for one. */
bool cgroup_runnable(void)
{
    FILE *threads = fdopen(must(openat(own[PIDS], V2 ? "cgroup.threads" : "tasks", O_CLOEXEC)), "r");
    if (!threads)
        die("fdopen");
    bool runnable = false;
    for (int thread; !runnable && fscanf(threads, "%d", &thread) == 1;) {
        char path[48];
        snprintf(path, sizeof path, "/proc/%d/task/%d/stat", thread, thread);
        const char *name_end = strrchr(text_of(AT_FDCWD, path), ')');
        runnable = thread != getpid() && name_end && !strncmp(name_end, ") R", 3);
    }
    fclose(threads);
    return runnable;
}

/* How often the task ran into its own memory limit, as opposed to an ancestor's. */
static uint64_t memory_limit_hits(void)
{
    if (V2)
        return required(MEMORY, "memory.events", "\noom ");
    uint64_t with_swap = optional(MEMORY, "memory.memsw.failcnt");
    return required(MEMORY, "memory.failcnt", "\n") + (with_swap == UNKNOWN ? 0 : with_swap);
}

/* A peak that was reached before the task began says nothing of the task's. */
static uint64_t own_peak(uint64_t peak, uint64_t earlier_peak, uint64_t supervisors_share)
{
    return peak == UNKNOWN || peak <= earlier_peak ? UNKNOWN : less(peak, supervisors_share);
}

struct cgroup_usage cgroup_usage(void)
{
    struct cgroup_usage usage = {
        .memory_peak = optional(MEMORY, V2 ? "memory.peak" : "memory.max_usage_in_bytes"),
        .page_cache = page_cache(),
        .oom_kills = cgroup_oom_kills(),
        .pids_peak = optional(PIDS, "pids.peak"),
        .pids_limit_hits = required(PIDS, "pids.events", "\nmax "),
        .throttled_periods = required(CPU, "cpu.stat", "\nnr_throttled "),
    };
    if (container.alone) {
        usage.memory_peak = own_peak(usage.memory_peak, before.memory_peak, before.memory);
        usage.pids_peak = own_peak(usage.pids_peak, before.pids_peak, 1);
    }
    if (usage.oom_kills)
        usage.memory_limit_hits = memory_limit_hits();
    if (usage.throttled_periods)
        usage.throttled_us = V2 ? required(CPU, "cpu.stat", "\nthrottled_usec ")
                                : required(CPU, "cpu.stat", "\nthrottled_time ") / 1000;
    return usage;
}

/* A process that has been reaped can stay in its cgroup for a moment longer. */
static void remove_from(int parent, const char *name)
{
    for (int tries = 1; unlinkat(parent, name, AT_REMOVEDIR) < 0 && errno != ENOENT; tries++) {
        if (errno != EBUSY || tries == 5000)
            die("removing the cgroup %s", name);
        usleep(1000);
    }
}

void cgroup_remove(void)
{
    for (int i = 0; i < hierarchies(); i++)
        remove_from(parents[i], own_name);
}

/* Removes what the supervisors of a killed plan could not. */
void cgroup_sweep(uint64_t serial)
{
    char prefix[24];
    size_t length = snprintf(prefix, sizeof prefix, "%" PRIu64 ".", serial);
    for (int i = 0; i < hierarchies(); i++) {
        DIR *listing = fdopendir(must(openat(parents[i], ".", O_DIRECTORY | O_CLOEXEC)));
        if (!listing)
            die("listing cgroups");
        for (struct dirent *entry; (entry = readdir(listing));)
            if (!strncmp(entry->d_name, prefix, length))
                remove_from(parents[i], entry->d_name);
        closedir(listing);
    }
}
