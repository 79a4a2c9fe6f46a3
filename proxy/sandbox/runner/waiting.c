/* How long a task has waited for a CPU, which does not count toward its wall limit. It is the lesser of two figures.
 *
 * By samples, it is the time for which any thread was runnable, less the time for which one ran. That covers threads
 * of any number and lifetime, but overstates a sleeper whose timer goes off together with the supervisor's.
 *
 * By the scheduler, it is the sum of the threads' delays. That is exact for a sleeper, but includes the time that
 * threads wait for each other. A thread's delay goes with it, so a sample stands in for those that come and go.
 */
#include "runner.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* The last number given to a thread in this PID namespace. */
uint64_t newest_thread(void)
{
    char text[128] = "";
    int fd = must(open("/proc/loadavg", O_RDONLY | O_CLOEXEC));
    must(read(fd, text, sizeof text - 1));
    close(fd);
    const char *field = strrchr(text, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

/* Takes a sample. Its moment must not depend on anything that the task does. */
uint64_t waited_us(uint64_t now_us, uint64_t cpu_us)
{
    static struct { uint64_t now_us, cpu_us, newest; struct threads threads; } last;
    static int64_t by_samples_us, by_scheduler_us;
    static uint64_t last_ran_us;

    struct threads threads = cgroup_threads();
    uint64_t newest = newest_thread();
    int64_t interval_us = now_us - last.now_us, runnable_us = threads.runnable ? interval_us : 0;
    by_samples_us += runnable_us - MIN(interval_us, (int64_t)(cpu_us - last.cpu_us));

    by_scheduler_us += MAX(0, (int64_t)(threads.delayed_ns - last.threads.delayed_ns)) / 1000;
    if (newest != last.newest || threads.count != last.threads.count || !threads.ran_ns)
        by_scheduler_us += runnable_us;
    /* A delay is added only when it ends. One that is under way began after the task last ran. */
    if (!threads.runnable)
        last_ran_us = now_us;
    else if (threads.ran_ns != last.threads.ran_ns)
        last_ran_us = last.now_us;

    last = (typeof(last)){now_us, cpu_us, newest, threads};
    int64_t lesser_us = MIN(by_samples_us, by_scheduler_us + (int64_t)(now_us - last_ran_us));
    return MAX(lesser_us, 0);
}
