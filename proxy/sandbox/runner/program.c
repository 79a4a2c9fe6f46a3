/* The last steps before untrusted code runs: each takes something away, and none may fail. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static _Noreturn void fail(struct launch *launch, enum stage stage)
{
    launch->failed_stage = stage;
    launch->error = errno;
    _exit(127);
}

static bool limit(int resource, uint64_t value)
{
    return !setrlimit(resource, &(struct rlimit){value, value});
}

/* If the whole machine runs short of memory, a task goes before anything else does. */
static bool volunteer_for_oom(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write_all(fd, "1000", 4);
}

static bool confine(void)
{
    sigset_t none;
    sigemptyset(&none);
    for (int i = 0; i < 3; i++)
        if (dup2(program.streams[i], i) < 0)
            return false;
    /* A session of its own, because kill(0, ...) crosses PID namespaces to reach a sibling. */
    return setsid() >= 0 && (!settings->columns || !ioctl(STDIN_FILENO, TIOCSCTTY, 0)) &&
           !sigprocmask(SIG_SETMASK, &none, NULL) &&
           (container.is_sandbox || !unshare(CLONE_NEWCGROUP)) && volunteer_for_oom() && !close_range(3, ~0u, 0) &&
           limit(RLIMIT_FSIZE, settings->file_bytes) && limit(RLIMIT_NOFILE, settings->open_files) &&
           limit(RLIMIT_STACK, settings->stack_bytes) && limit(RLIMIT_RSS, settings->advised_memory_bytes) &&
           !setgroups(0, NULL) && !setresgid(program.uid, program.uid, program.uid) &&
           !setresuid(program.uid, program.uid, program.uid) &&
           !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

void program_exec(struct launch *launch)
{
    const struct task *task = &program.task;
    /* On v1 the cgroup has counted only since this process joined it, a moment ago. */
    uint64_t uncounted_us = cgroup_version == 1 ? clock_us(CLOCK_PROCESS_CPUTIME_ID) : 0;
    if (!confine())
        fail(launch, STAGE_SETUP);
    if (chdir(task->directory) < 0)
        fail(launch, STAGE_DIRECTORY);
    if (!policy_apply(task->settings.profile))
        fail(launch, STAGE_SETUP);

    launch->failed_stage = STAGE_NONE;
    launch->setup_cpu_us = clock_us(CLOCK_PROCESS_CPUTIME_ID) - uncounted_us;
    launch->started_us = clock_us(CLOCK_MONOTONIC);
    int error = ENOENT;
    for (char **path = task->candidates; *path; path++) {
        execve(*path, task->argv, task->environment);
        if (errno != ENOENT && errno != ENOTDIR)
            error = errno;
    }
    errno = error;
    fail(launch, STAGE_EXEC);
}
