/* A task's supervisor: the first process of the task's PID namespace, but outside its cgroup and
 * hidden from its /proc. It starts the program, tends its streams, stops it at a limit and reports. */
#include "runner.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LEAST_SAMPLE_US 1000
#define LEAST_LIVE_SAMPLE_US 100000
#define LIVE_SAMPLE_US 1000000
#define LAST_WORDS_CPU_US 50000
#define LAST_WORDS_WALL_US 1000000
#define MEMORY_MARGIN_BYTES (1 << 20)
#define EMPTY_DIRECTORY "/dev/pts" /* once its mount is detached */

struct program program;
const struct task_settings *const settings = &program.task.settings;
uint32_t task_tag;
static struct report report;
static struct launch *launch;
static int children;

static void mount_proc(void)
{
    must(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, "hidepid=2"));
    for (char **path = container.masked_paths; *path; path++) {
        struct stat status;
        if (stat(*path, &status) < 0 && errno == ENOENT)
            continue;
        if (mount(S_ISDIR(status.st_mode) ? EMPTY_DIRECTORY : "/dev/null", *path, NULL, MS_BIND, NULL) < 0)
            die("masking %s", *path);
    }
}

static void load_task(int script_fd, uint64_t offset)
{
    struct bytes whole = map_file(script_fd);
    struct script script = script_of(whole);
    script.reader = reader_of((struct bytes){whole.data + offset, whole.size - offset});
    struct operation operation = read_operation(&script);
    program.task = read_task(&operation.body);
    errno = EPROTO;
    if (operation.body.broken)
        die("reading a task");
    task_tag = operation.tag;
    streams_load();
}

/* Reaps orphans too, or they would use up the task's process limit. */
static bool reap(pid_t first, int options)
{
    bool ended = false;
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, options | __WALL)) > 0;) {
        if (pid == first) {
            report.status = status;
            ended = true;
        }
    }
    return ended;
}

static uint64_t cpu_used(void)
{
    uint64_t total = cgroup_cpu_us();
    return total - MIN(total, launch->setup_cpu_us);
}

static uint64_t elapsed(void)
{
    return clock_us(CLOCK_MONOTONIC) - launch->started_us;
}

/* By chance, so that no rhythm of the task's keeps step with the samples. */
static uint64_t next_interval_us(void)
{
    uint16_t chance = 0;
    must(getrandom(&chance, sizeof chance, GRND_INSECURE));
    return SAMPLE_US - chance % (SAMPLE_US / 2);
}

/* Where the supervisor shares the task's cgroup, it must need no memory while that is full. The kernel would kill it
 * too, if it asked between the task's death and the freeing of the task's pages. */
static bool may_open_files(void)
{
    return !container.is_sandbox || cgroup_memory() + MEMORY_MARGIN_BYTES < settings->cgroup.memory_bytes;
}

/* Returns the limit that the task has reached, or else EXITED and when to look again. */
static enum ending sample(uint64_t now_us, uint64_t *next_us)
{
    static uint64_t waited;
    uint64_t cpu_us = cpu_used();
    if (!settings->live_pieces && may_open_files()) {
        waited = waited_us(now_us, cpu_us);
        if (settings->joint)
            waited = joint_waited_us(cpu_us, waited);
    }
    uint64_t wall_us = now_us - MIN(now_us, waited), memory = cgroup_memory(), pids = cgroup_pids();
    report.memory_sampled = MAX(report.memory_sampled, memory);
    report.pids_sampled = MAX(report.pids_sampled, pids);
    if (cgroup_oom_kills())
        return OUT_OF_MEMORY;
    uint64_t busiest_us = settings->process_cpu_us ? cgroup_busiest_cpu_us() : 0;
    report.busiest_cpu_us = MAX(report.busiest_cpu_us, busiest_us);
    if (cpu_us >= settings->cpu_us || busiest_us > settings->process_cpu_us)
        return CPU_LIMIT;
    if (wall_us >= settings->wall_us)
        return WALL_LIMIT;
    if (now_us >= settings->deadline_us)
        return DEADLINE;
    uint64_t left_us = MIN(MIN(settings->cpu_us - cpu_us, settings->wall_us - wall_us), settings->deadline_us - now_us);
    uint64_t interval_us = next_interval_us();
    if (settings->live_pieces) /* hundreds may be waiting for a person */
        *next_us = now_us + MIN(MAX(left_us, LEAST_LIVE_SAMPLE_US), LIVE_SAMPLE_US);
    else
        *next_us = now_us + MIN(MAX(left_us, LEAST_SAMPLE_US), interval_us);
    return EXITED;
}

static enum ending watch(pid_t first)
{
    enum { OUT, ERR, CHILDREN, SERVER, FEED, NOTES, DRAIN };
    uint64_t next_us = MIN(MIN(settings->wall_us, settings->deadline_us), SAMPLE_US);
    bool live = settings->live_pieces;
    for (;;) {
        struct pollfd events[] = {
            {streams_readable(OUT), POLLIN, 0}, {streams_readable(ERR), POLLIN, 0}, {children, POLLIN, 0},
            {live || container.is_sandbox ? container.orders : -1, live ? POLLIN : 0, 0},
            {feed.left.size ? feed.fd : -1, POLLOUT, 0}, {joint.notes, POLLIN, 0}, {joint.drain, POLLIN, 0}};
        /* Not rounded up: output would then often come first, and the sample would find its writer awake. */
        uint64_t now_us = elapsed(), left_us = next_us - MIN(next_us, now_us);
        if (joint.withholds_end)
            left_us = MIN(left_us, LEAST_SAMPLE_US);
        must(ppoll(events, COUNT(events), &(struct timespec){left_us / 1000000, left_us % 1000000 * 1000}, NULL));
        if (events[SERVER].revents & POLLHUP) /* it has gone, and there may be no router to notice */
            _exit(0);
        if (events[CHILDREN].revents) {
            struct signalfd_siginfo ended;
            must(read(children, &ended, sizeof ended));
            if (reap(first, WNOHANG))
                return EXITED;
        }
        if (events[FEED].revents) {
            feed_write();
            if (live)
                console_acknowledge();
        }
        if (events[SERVER].revents)
            console_obey(first);
        for (int i = OUT; i <= ERR; i++)
            if (events[i].revents && streams_collect(i) && overflowed(i))
                return OUTPUT_LIMIT;
        if (events[NOTES].revents && joint_hear())
            return DISMISSED;
        if (events[DRAIN].revents)
            joint_drain();
        else if (joint.withholds_end)
            joint_release(children, first);
        if ((now_us = elapsed()) >= next_us) {
            enum ending ending = sample(now_us, &next_us);
            if (ending != EXITED)
                return ending;
        }
    }
}

/* A program that is out of time gets a signal and a moment to write what it has buffered. Its figures and its
 * ending stay as they were at the limit. */
static void hear_last_words(void)
{
    kill(-1, SIGXCPU);
    while (cpu_used() < report.cpu_us + LAST_WORDS_CPU_US && elapsed() < report.wall_us + LAST_WORDS_WALL_US) {
        bool busy = cgroup_threads().runnable;
        for (int i = 0; i < 2; i++)
            busy |= streams_readable(i) >= 0 && streams_collect(i);
        if (!busy)
            return;
        poll(NULL, 0, 1);
    }
}

static void measure(void)
{
    struct rusage usage;
    must(getrusage(RUSAGE_CHILDREN, &usage));
    report.max_rss_bytes = usage.ru_maxrss * 1024;
    report.failed_stage = launch->failed_stage;
    report.error = launch->error;
    report.stdout_cut = overflowed(0);
    report.stderr_cut = overflowed(1);
    report.survivors = cgroup_pids();
    report.outlasted_peer = joint.told_of_end || report.ending == DISMISSED;
    report.usage = cgroup_usage();
}

static void prepare(uid_t uid)
{
    launch = allocate(sizeof *launch, MAP_SHARED);
    children = watch_children();
    program.uid = uid;
    streams_prepare();
}

static void run(int script, uint64_t offset)
{
    load_task(script, offset);
    if (settings->live_pieces && !container.is_sandbox)
        cgroup_move_to_live();
    if (!container.is_sandbox)
        cgroup_limit(&settings->cgroup);
    if (settings->live_pieces)
        console_open();
    if (settings->joint)
        joint_open();
    *launch = (struct launch){.failed_stage = STAGE_SETUP, .started_us = clock_us(CLOCK_MONOTONIC)};
    pid_t pid = cgroup_spawn();
    if (!pid)
        program_exec(launch);
    for (int i = 0; i < 3; i++)
        close(program.streams[i]);

    report.ending = watch(pid);
    report.wall_us = elapsed();
    bool out_of_time = report.ending == CPU_LIMIT || report.ending == WALL_LIMIT;
    if (out_of_time)
        report.cpu_us = cpu_used();
    if (out_of_time && !settings->joint) /* or a forgotten flush would reach the peer after all */
        hear_last_words();
    kill(-1, SIGKILL); /* all of this PID namespace but its first process */
    reap(pid, 0);
    if (out_of_time)
        report.status = SIGKILL;
    else
        report.cpu_us = cpu_used();

    if (settings->joint)
        joint_close(report.ending == EXITED && WIFEXITED(report.status) ? WEXITSTATUS(report.status) : UNKNOWN);
    streams_finish();
    measure();
    reply(REPORT, task_tag, &report, sizeof report);
}

void task_main(int channel, uid_t uid, uint64_t number)
{
    /* Everything that does not depend on the task comes first: it is done while none is waiting. */
    must(setns(container.tasks_network, CLONE_NEWNET));
    mount_proc();
    cgroup_create(number);
    prepare(uid);

    uint64_t offset;
    int script = receive_file(channel, &offset);
    if (script >= 0) {
        run(script, offset);
        reply_hand_over(channel);
    }
    cgroup_remove();
    _exit(0);
}

void task_run_in_place(uid_t uid, int script, uint64_t offset)
{
    prepare(uid);
    run(script, offset);
}
