/* A task's cgroup, on v1 or v2. Each supervisor has one, so its state is this file's own. */
#include "runner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <linux/sched.h>
#include <signal.h>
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

/* Every task uses those before SELDOM, so they are opened ahead of it. */
enum file {
    MEMORY_MAX, SWAP_MAX, PIDS_MAX, CPU_QUOTA, CPU_PERIOD, LAST_LIMIT = CPU_PERIOD,
    CPU_USED, CPU_STAT, MEMORY_PEAK, MEMORY_STAT, MEMORY_EVENTS, PIDS_USED, PIDS_PEAK, PIDS_EVENTS,
    SELDOM, MEMORY_USED = SELDOM, MEMORY_HITS, SWAP_HITS, FILES
};
static const struct {
    enum controller controller;
    const char *v1, *v2;
} files[FILES] = {
    [MEMORY_MAX] = {MEMORY, "memory.limit_in_bytes", "memory.max"},
    [SWAP_MAX] = {MEMORY, "memory.memsw.limit_in_bytes", "memory.swap.max"},
    [PIDS_MAX] = {PIDS, "pids.max", "pids.max"},
    [CPU_QUOTA] = {CPU, "cpu.cfs_quota_us", "cpu.max"},
    [CPU_PERIOD] = {CPU, "cpu.cfs_period_us", ""},
    [CPU_USED] = {CPUACCT, "cpuacct.usage", "cpu.stat"},
    [CPU_STAT] = {CPU, "cpu.stat", "cpu.stat"},
    [MEMORY_PEAK] = {MEMORY, "memory.max_usage_in_bytes", "memory.peak"},
    [MEMORY_STAT] = {MEMORY, "memory.stat", "memory.stat"},
    [MEMORY_EVENTS] = {MEMORY, "memory.oom_control", "memory.events"},
    [PIDS_USED] = {PIDS, "pids.current", "pids.current"},
    [PIDS_PEAK] = {PIDS, "pids.peak", "pids.peak"},
    [PIDS_EVENTS] = {PIDS, "pids.events", "pids.events"},
    [MEMORY_USED] = {MEMORY, "memory.usage_in_bytes", "memory.current"},
    [MEMORY_HITS] = {MEMORY, "memory.failcnt", "memory.events"},
    [SWAP_HITS] = {MEMORY, "memory.memsw.failcnt", ""},
};

uint64_t cgroup_version, plan_serial;
static int parents[CONTROLLERS]; /* above all tasks; the runner is outside it */
static int own[CONTROLLERS];
static int entrances[CONTROLLERS]; /* v1: the files that a thread joins through */
static int opened[FILES];          /* 0 until its first use, and -1 if the kernel lacks it */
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

static const char *name_of(enum file file)
{
    return V2 ? files[file].v2 : files[file].v1;
}

static int descriptor(enum file file)
{
    int access = file <= LAST_LIMIT ? O_WRONLY : O_RDONLY;
    errno = ENOENT;
    if (!opened[file])
        opened[file] = openat(own[files[file].controller], name_of(file), access | O_CLOEXEC);
    if (opened[file] < 0 && errno != ENOENT)
        die("opening the cgroup's %s", name_of(file));
    return opened[file];
}

static void forget_files(void)
{
    for (int file = 0; file < FILES; file++) {
        if (opened[file] > 0)
            close(opened[file]);
        opened[file] = 0;
    }
}

static void set(int directory, const char *name, const char *value)
{
    int fd = openat(directory, name, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || write(fd, value, strlen(value)) < 0)
        die("setting the cgroup's %s to %s", name, value);
    close(fd);
}

static void limit(enum file file, uint64_t value, uint64_t second_value)
{
    char text[48];
    int size = snprintf(text, sizeof text, second_value ? "%" PRIu64 " %" PRIu64 : "%" PRIu64, value, second_value);
    if (descriptor(file) < 0 || write(opened[file], text, size) < 0)
        die("setting the cgroup's %s to %s", name_of(file), text);
}

/* The file's text after a newline, so that every key has one before it. Valid until the next call. */
static const char *text_of(int fd)
{
    static char text[8192] = "\n";
    ssize_t size = fd < 0 ? 0 : pread(fd, text + 1, sizeof text - 2, 0);
    text[size < 0 ? 1 : 1 + size] = 0;
    return text;
}

static uint64_t field(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found && text[1] ? strtoull(found + strlen(key), NULL, 10) : UNKNOWN;
}

static uint64_t optional(enum file file)
{
    return field(text_of(descriptor(file)), "\n");
}

static uint64_t required(enum file file, const char *key)
{
    uint64_t value = field(text_of(descriptor(file)), key);
    if (value == UNKNOWN)
        die("reading the cgroup's %s", name_of(file));
    return value;
}

void cgroup_limit(const struct cgroup_limits *limits)
{
    limit(MEMORY_MAX, limits->memory_bytes, 0);
    /* Without swap accounting this file is absent; the server's memory probe has the say. */
    if (descriptor(SWAP_MAX) >= 0)
        limit(SWAP_MAX, V2 ? 0 : limits->memory_bytes, 0);
    limit(PIDS_MAX, limits->pids, 0);
    if (limits->cpu_quota_us && !V2)
        limit(CPU_PERIOD, limits->cpu_period_us, 0);
    if (limits->cpu_quota_us)
        limit(CPU_QUOTA, limits->cpu_quota_us, V2 ? limits->cpu_period_us : 0);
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
    memcpy(own, parents, sizeof own);
    cgroup_limit(&(struct cgroup_limits){.memory_bytes = memory_bytes, .pids = pids});
    forget_files();

    /* The kernel patches its own code when the first CPU quota appears and when the last one goes.
     * An empty cgroup that always has a quota spares each task both. */
    int keeper = make(parents[CPU], "quota");
    set(keeper, name_of(CPU_QUOTA), "100000");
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
    for (int file = 0; file < SELDOM; file++)
        descriptor(file);
}

/* Forks into the cgroup; the parent resumes when the child has exec'd or exited. Both ways avoid
 * the global lock that a write to cgroup.procs takes, which can cost an RCU grace period. */
pid_t cgroup_spawn(void)
{
    if (container.alone) {
        before.cpu_us = cgroup_cpu_us();
        before.memory = cgroup_memory();
        before.memory_peak = optional(MEMORY_PEAK);
        before.pids_peak = optional(PIDS_PEAK);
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
    uint64_t total_us = V2 ? required(CPU_USED, "\nusage_usec ") : required(CPU_USED, "\n") / 1000;
    return less(total_us, supervisor_us + before.cpu_us);
}

/* Cached files of the image are charged to whichever task reads them first. Files in a tmpfs,
 * which the kernel counts as cache too, are the task's own doing. */
static uint64_t page_cache(void)
{
    const char *text = text_of(descriptor(MEMORY_STAT));
    uint64_t cached = field(text, V2 ? "\nfile " : "\ncache "), tmpfs = field(text, "\nshmem ");
    if (cached == UNKNOWN || tmpfs == UNKNOWN)
        die("reading the cgroup's memory.stat");
    return less(cached, tmpfs);
}

uint64_t cgroup_memory(void)
{
    uint64_t used = required(MEMORY_USED, "\n");
    return less(used, page_cache() + before.memory);
}

uint64_t cgroup_pids(void)
{
    return required(PIDS_USED, "\n") - container.alone;
}

uint64_t cgroup_oom_kills(void)
{
    return required(MEMORY_EVENTS, "\noom_kill ");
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
        int state = open(path, O_RDONLY | O_CLOEXEC);
        const char *name_end = strrchr(text_of(state), ')');
        if (state >= 0)
            close(state);
        runnable = thread != getpid() && name_end && !strncmp(name_end, ") R", 3);
    }
    fclose(threads);
    return runnable;
}

/* How often the task ran into its own memory limit, as opposed to an ancestor's. */
static uint64_t memory_limit_hits(void)
{
    if (V2)
        return required(MEMORY_HITS, "\noom ");
    uint64_t with_swap = optional(SWAP_HITS);
    return required(MEMORY_HITS, "\n") + (with_swap == UNKNOWN ? 0 : with_swap);
}

/* A peak that was reached before the task began says nothing of the task's. */
static uint64_t own_peak(uint64_t peak, uint64_t earlier_peak, uint64_t supervisors_share)
{
    return peak == UNKNOWN || peak <= earlier_peak ? UNKNOWN : less(peak, supervisors_share);
}

struct cgroup_usage cgroup_usage(void)
{
    struct cgroup_usage usage = {
        .memory_peak = optional(MEMORY_PEAK),
        .page_cache = page_cache(),
        .oom_kills = cgroup_oom_kills(),
        .pids_peak = optional(PIDS_PEAK),
        .pids_limit_hits = required(PIDS_EVENTS, "\nmax "),
        .throttled_periods = required(CPU_STAT, "\nnr_throttled "),
    };
    if (container.alone) {
        usage.memory_peak = own_peak(usage.memory_peak, before.memory_peak, before.memory);
        usage.pids_peak = own_peak(usage.pids_peak, before.pids_peak, 1);
    }
    if (usage.oom_kills)
        usage.memory_limit_hits = memory_limit_hits();
    if (usage.throttled_periods)
        usage.throttled_us = V2 ? required(CPU_STAT, "\nthrottled_usec ")
                                : required(CPU_STAT, "\nthrottled_time ") / 1000;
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
    forget_files();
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
