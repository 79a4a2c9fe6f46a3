/* A task's cgroup, on v1 or v2: making it, limiting it, entering it and removing it. */
#include "cgroup.h"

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
#include <unistd.h>

#define ROOT "/sys/fs/cgroup"

static const char *const v1_roots[] = {ROOT "/memory", ROOT "/pids", ROOT "/cpu", ROOT "/cpuacct"};

uint64_t cgroup_version, plan_serial;
/* Above all tasks, with the runner outside it. Within it is one for live tasks, which so have together the share of
 * the CPUs that any other task has alone. */
static int groups[2][CONTROLLERS], *parents = groups[0];
static int entrances[CONTROLLERS]; /* v1: the files that a thread joins through */
static char own_name[48];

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

static void set(int directory, const char *name, const char *value)
{
    int fd = openat(directory, name, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || write(fd, value, strlen(value)) < 0)
        die("setting the cgroup's %s to %s", name, value);
    close(fd);
}

void cgroup_limit(const struct cgroup_limits *limits)
{
    file_write(MEMORY_MAX, limits->memory_bytes, 0);
    /* Without swap accounting this file is absent; the server's memory probe has the say. */
    if (file_open(SWAP_MAX) >= 0)
        file_write(SWAP_MAX, V2 ? 0 : limits->memory_bytes, 0);
    file_write(PIDS_MAX, limits->pids, 0);
    if (limits->cpu_quota_us && !V2)
        file_write(CPU_PERIOD, limits->cpu_period_us, 0);
    if (limits->cpu_quota_us)
        file_write(CPU_QUOTA, limits->cpu_quota_us, V2 ? limits->cpu_period_us : 0);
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

/* Where the container is the sandbox, the task's cgroup is the container's own, and can only be read. */
void cgroup_adopt(void)
{
    find_version();
    for (int i = 0; i < CONTROLLERS; i++)
        own_cgroup[i] = must(open(V2 ? ROOT : v1_roots[i], O_DIRECTORY | O_CLOEXEC));
}

static void limit_group(const int *group, uint64_t memory_bytes, uint64_t pids)
{
    memcpy(own_cgroup, group, sizeof own_cgroup);
    cgroup_limit(&(struct cgroup_limits){.memory_bytes = memory_bytes, .pids = pids});
    file_close_all();
}

void cgroup_prepare(uint64_t memory_bytes, uint64_t pids, uint64_t live_memory_bytes)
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
    for (int i = 0; i < CONTROLLERS; i++)
        groups[1][i] = make(parents[i], "live");
    if (V2)
        set(groups[1][0], "cgroup.subtree_control", "+memory +pids +cpu");
    limit_group(groups[0], memory_bytes, pids);
    limit_group(groups[1], live_memory_bytes, pids);

    /* The kernel patches its own code when the first CPU quota appears and when the last one goes.
     * An empty cgroup that always has a quota spares each task both. */
    int keeper = make(parents[CPU], "quota");
    set(keeper, file_name(CPU_QUOTA), "100000");
    close(keeper);
}

static void create(void)
{
    for (int i = 0; i < CONTROLLERS; i++) {
        own_cgroup[i] = i < hierarchies() ? make(parents[i], own_name) : own_cgroup[0];
        if (!V2)
            entrances[i] = must(openat(own_cgroup[i], "tasks", O_WRONLY | O_CLOEXEC));
    }
    for (int file = 0; file < SELDOM; file++)
        file_open(file);
}

void cgroup_create(uint64_t task)
{
    snprintf(own_name, sizeof own_name, "%" PRIu64 ".%" PRIu64, plan_serial, task);
    create();
}

void cgroup_move_to_live(void)
{
    cgroup_remove();
    parents = groups[1];
    create();
}

/* Forks into the cgroup; the parent resumes when the child has exec'd or exited. Both ways avoid
 * the global lock that a write to cgroup.procs takes, which can cost an RCU grace period. */
pid_t cgroup_spawn(void)
{
    if (container.is_sandbox) {
        cgroup_note_baseline();
        return must(syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0)); /* Docker refuses clone3 here */
    }
    if (V2)
        return must(spawn(CLONE_VFORK | CLONE_INTO_CGROUP, own_cgroup[0]));
    pid_t child = must(spawn(CLONE_VFORK, 0));
    if (!child)
        for (int i = 0; i < CONTROLLERS; i++)
            must(write(entrances[i], "0", 1));
    return child;
}

static bool removed(int parent, const char *name)
{
    return !unlinkat(parent, name, AT_REMOVEDIR) || errno == ENOENT;
}

/* A process that has been reaped can stay in its cgroup for a moment longer. */
void cgroup_remove(void)
{
    file_close_all();
    for (int i = 0; i < hierarchies(); i++) {
        for (int tries = 1; !removed(parents[i], own_name); tries++) {
            if (errno != EBUSY || tries == 5000)
                die("removing the cgroup %s", own_name);
            usleep(1000);
        }
    }
}

static bool sweep(int parent, bool (*is_open)(uint64_t serial))
{
    struct dirent **entries = NULL;
    int count = scandirat(parent, ".", &entries, NULL, NULL);
    bool all_gone = count >= 0;
    while (count-- > 0) {
        uint64_t serial = strtoull(entries[count]->d_name, NULL, 10);
        if (serial && !is_open(serial))
            all_gone &= removed(parent, entries[count]->d_name);
        free(entries[count]);
    }
    free(entries);
    return all_gone;
}

/* Removes what the supervisors of plans that have ended could not. It does not wait for a cgroup that
 * is busy, and returns whether all have gone. */
bool cgroup_sweep(bool (*is_open)(uint64_t serial))
{
    bool all_gone = true;
    for (int i = 0; i < hierarchies(); i++)
        all_gone &= sweep(groups[0][i], is_open) & sweep(groups[1][i], is_open);
    return all_gone;
}
