/* What a task has used, as its cgroup counts it. */
#include "cgroup.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

/* Where the container is the sandbox, what its cgroup had counted before the task: its start, and the supervisor. */
static struct {
    uint64_t cpu_us, memory, memory_peak, pids_peak;
} before;

void cgroup_note_baseline(void)
{
    before.cpu_us = cgroup_cpu_us();
    before.memory = cgroup_memory();
    before.memory_peak = file_optional(MEMORY_PEAK);
    before.pids_peak = file_optional(PIDS_PEAK);
    cgroup_pids(); /* a file's first reading takes memory, which the task may leave none of */
    cgroup_oom_kills();
}

static uint64_t less(uint64_t value, uint64_t part)
{
    return value > part ? value - part : 0;
}

static FILE *open_list(const char *name)
{
    FILE *list = fdopen(must(openat(own_cgroup[PIDS], name, O_CLOEXEC)), "r");
    if (!list)
        die("fdopen");
    return list;
}

uint64_t cgroup_cpu_us(void)
{
    uint64_t supervisor_us = container.is_sandbox ? clock_us(CLOCK_PROCESS_CPUTIME_ID) : 0;
    uint64_t total_us = V2 ? file_required(CPU_USED, "\nusage_usec ") : file_required(CPU_USED, "\n") / 1000;
    return less(total_us, supervisor_us + before.cpu_us);
}

/* The most CPU time that any one of the task's living processes has used. */
uint64_t cgroup_busiest_cpu_us(void)
{
    FILE *processes = open_list("cgroup.procs");
    uint64_t most_us = 0;
    clockid_t clock;
    struct timespec used;
    for (int pid; fscanf(processes, "%d", &pid) == 1;)
        if (pid && pid != getpid() && !clock_getcpuclockid(pid, &clock) && !clock_gettime(clock, &used))
            most_us = MAX(most_us, used.tv_sec * 1000000ull + used.tv_nsec / 1000);
    fclose(processes);
    return most_us;
}

/* Cached files of the image are charged to whichever task reads them first. Files in a tmpfs,
 * which the kernel counts as cache too, are the task's own doing. */
static uint64_t page_cache(void)
{
    const char *text = file_text(file_open(MEMORY_STAT));
    uint64_t cached = file_field(text, V2 ? "\nfile " : "\ncache "), tmpfs = file_field(text, "\nshmem ");
    if (cached == UNKNOWN || tmpfs == UNKNOWN)
        die("reading the cgroup's memory.stat");
    return less(cached, tmpfs);
}

uint64_t cgroup_memory(void)
{
    uint64_t used = file_required(MEMORY_USED, "\n");
    return less(used, page_cache() + before.memory);
}

uint64_t cgroup_pids(void)
{
    return file_required(PIDS_USED, "\n") - container.is_sandbox;
}

uint64_t cgroup_oom_kills(void)
{
    return file_required(MEMORY_EVENTS, "\noom_kill ");
}

/* Empty if the thread has gone. */
static const char *thread_text(int thread, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread, thread, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *text = file_text(fd);
    if (fd >= 0)
        close(fd);
    return text;
}

struct threads cgroup_threads(void)
{
    FILE *list = open_list(V2 ? "cgroup.threads" : "tasks");
    struct threads threads = {0};
    for (int thread, supervisor = getpid(); fscanf(list, "%d", &thread) == 1;) {
        if (thread == supervisor)
            continue;
        if (!threads.runnable) {
            const char *name_end = strrchr(thread_text(thread, "stat"), ')');
            threads.runnable = name_end && !strncmp(name_end, ") R", 3);
        }
        uint64_t ran_ns, delayed_ns;
        if (sscanf(thread_text(thread, "schedstat"), "%" SCNu64 " %" SCNu64, &ran_ns, &delayed_ns) == 2) {
            threads.count++;
            threads.ran_ns += ran_ns;
            threads.delayed_ns += delayed_ns;
        }
    }
    fclose(list);
    return threads;
}

/* Whether any thread can run, or is held by the kernel. Unlike the cgroup, /proc lists those that are ending too. */
bool task_is_busy(void)
{
    glob_t found;
    if (glob("/proc/[0-9]*/task/*", GLOB_NOSORT, NULL, &found))
        die("listing the sandbox's threads");
    bool busy = false;
    for (size_t i = 0; i < found.gl_pathc && !busy; i++) {
        int thread = atoi(strrchr(found.gl_pathv[i], '/') + 1);
        const char *name_end = thread == getpid() ? NULL : strrchr(thread_text(thread, "stat"), ')');
        busy = name_end && (name_end[2] == 'R' || name_end[2] == 'D');
    }
    globfree(&found);
    return busy;
}

/* How often the task ran into its own memory limit, as opposed to an ancestor's. */
static uint64_t memory_limit_hits(void)
{
    if (V2)
        return file_required(MEMORY_HITS, "\noom ");
    uint64_t with_swap = file_optional(SWAP_HITS);
    return file_required(MEMORY_HITS, "\n") + (with_swap == UNKNOWN ? 0 : with_swap);
}

/* A peak that was reached before the task began says nothing of the task's. */
static uint64_t own_peak(uint64_t peak, uint64_t earlier_peak, uint64_t supervisors_share)
{
    return peak == UNKNOWN || peak <= earlier_peak ? UNKNOWN : less(peak, supervisors_share);
}

struct cgroup_usage cgroup_usage(void)
{
    struct cgroup_usage usage = {
        .memory_peak = file_optional(MEMORY_PEAK),
        .page_cache = page_cache(),
        .oom_kills = cgroup_oom_kills(),
        .pids_peak = file_optional(PIDS_PEAK),
        .pids_limit_hits = file_required(PIDS_EVENTS, "\nmax "),
        .throttled_periods = file_required(CPU_STAT, "\nnr_throttled "),
    };
    if (container.is_sandbox) {
        usage.memory_peak = own_peak(usage.memory_peak, before.memory_peak, before.memory);
        usage.pids_peak = own_peak(usage.pids_peak, before.pids_peak, 1);
    }
    if (usage.oom_kills)
        usage.memory_limit_hits = memory_limit_hits();
    if (usage.throttled_periods)
        usage.throttled_us = V2 ? file_required(CPU_STAT, "\nthrottled_usec ")
                                : file_required(CPU_STAT, "\nthrottled_time ") / 1000;
    return usage;
}
