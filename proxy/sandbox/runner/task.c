/* A task's supervisor: the first process of the task's PID namespace, but outside its cgroup and
 * hidden from its /proc. It starts the program, keeps its output, stops it at a limit and reports. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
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
#define LAST_WORDS_CPU_US 50000
#define LAST_WORDS_WALL_US 1000000
#define EMPTY_DIRECTORY "/dev/pts" /* once its mount is detached */

struct output {
    int fd;
    char *data;
    uint64_t size; /* one more than the limit if it overflowed */
};

static struct report report;
static struct program program;
static const struct task_settings *const settings = &program.task.settings;
static struct launch *launch;
static int input, children;
static struct output outputs[2];

static void *allocate(size_t size, int sharing)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        die("mmap");
    return memory;
}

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

/* Programs reopen their streams through /dev/stdout, so the pipe has to be theirs. */
static int open_output(struct output *output, uid_t uid)
{
    int ends[2];
    must(pipe2(ends, O_CLOEXEC));
    must(fchown(ends[1], uid, uid));
    must(fcntl(ends[0], F_SETFL, O_NONBLOCK));
    output->fd = ends[0];
    return ends[1];
}

/* A file, so that it can be mapped and measured. The program gets it for reading only, because
 * before Linux 6.7 a sealed file that is open for writing cannot be mapped as shared. */
static int open_input(void)
{
    char path[32];
    input = must(memfd_create("stdin", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    must(fchmod(input, 0444));
    snprintf(path, sizeof path, "/proc/self/fd/%d", input);
    return must(open(path, O_RDONLY | O_CLOEXEC));
}

/* Written here, so that it is not the task's memory. */
static void fill_input(struct bytes content)
{
    if (!write_all(input, content.data, content.size))
        die("writing stdin");
    must(fcntl(input, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK));
    close(input);
}

static uint32_t load_task(int script_fd, uint64_t offset)
{
    struct bytes whole = map_file(script_fd);
    struct script script = script_of(whole);
    script.reader = reader_of((struct bytes){whole.data + offset, whole.size - offset});
    struct operation operation = read_operation(&script);
    program.task = read_task(&operation.body);
    errno = EPROTO;
    if (operation.body.broken)
        die("reading a task");
    if (settings->merge_stderr)
        must(dup3(program.streams[1], program.streams[2], O_CLOEXEC));
    struct bytes kept = settings->kept_input ? map_kept(settings->kept_input) : (struct bytes){"", 0};
    fill_input(kept.size ? kept : program.task.input);
    unmap(kept);
    return operation.tag;
}

static bool overflowed(const struct output *output)
{
    return output->size > settings->output_bytes;
}

/* Returns whether there may be more to read at once. */
static bool collect(struct output *output)
{
    if (output->fd < 0 || overflowed(output))
        return false;
    ssize_t got = read(output->fd, output->data + output->size, settings->output_bytes + 1 - output->size);
    if (got > 0)
        output->size += got;
    else if (!got)
        output->fd = -1;
    else if (errno != EAGAIN)
        die("reading output");
    return got > 0;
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

/* Returns the limit that the task has reached, or else EXITED and when to look again. */
static enum ending sample(uint64_t now_us, uint64_t *next_us)
{
    uint64_t cpu_us = cpu_used(), waited = waited_us(now_us, cpu_us), wall_us = now_us - MIN(now_us, waited);
    uint64_t memory = cgroup_memory(), pids = cgroup_pids();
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
    *next_us = now_us + MIN(MAX(left_us, LEAST_SAMPLE_US), interval_us);
    return EXITED;
}

static enum ending watch(pid_t first)
{
    uint64_t next_us = MIN(MIN(settings->wall_us, settings->deadline_us), SAMPLE_US);
    for (;;) {
        struct pollfd events[] = {
            {outputs[0].fd, POLLIN, 0}, {outputs[1].fd, POLLIN, 0}, {children, POLLIN, 0},
            {container.is_sandbox ? STDIN_FILENO : -1, 0, 0}};
        /* Not rounded up: output would then often come first, and the sample would find its writer awake. */
        uint64_t now_us = elapsed(), left_us = next_us - MIN(next_us, now_us);
        must(ppoll(events, COUNT(events), &(struct timespec){0, left_us * 1000}, NULL));
        if (events[3].revents) /* the server has gone, and there is no router to notice */
            _exit(0);
        if (events[2].revents) {
            struct signalfd_siginfo ended;
            must(read(children, &ended, sizeof ended));
            if (reap(first, WNOHANG))
                return EXITED;
        }
        for (int i = 0; i < 2; i++)
            if (events[i].revents && collect(&outputs[i]) && overflowed(&outputs[i]))
                return OUTPUT_LIMIT;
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
        busy |= collect(&outputs[0]) | collect(&outputs[1]);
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
    report.stdout_cut = overflowed(&outputs[0]);
    report.stderr_cut = overflowed(&outputs[1]);
    report.survivors = cgroup_pids();
    report.usage = cgroup_usage();
}

static void prepare(uid_t uid)
{
    launch = allocate(sizeof *launch, MAP_SHARED);
    children = watch_children();
    program.uid = uid;
    program.streams[0] = open_input();
    program.streams[1] = open_output(&outputs[0], uid);
    program.streams[2] = open_output(&outputs[1], uid);
}

static void run(int script, uint64_t offset)
{
    uint32_t tag = load_task(script, offset);
    if (!container.is_sandbox)
        cgroup_limit(&settings->cgroup);
    for (int i = 0; i < 2; i++)
        outputs[i].data = allocate(settings->output_bytes + 1, MAP_PRIVATE);
    *launch = (struct launch){.failed_stage = STAGE_SETUP, .started_us = clock_us(CLOCK_MONOTONIC)};
    pid_t pid = cgroup_spawn();
    if (!pid)
        program_exec(&program, launch);
    for (int i = 0; i < 3; i++)
        close(program.streams[i]);

    report.ending = watch(pid);
    report.wall_us = elapsed();
    bool out_of_time = report.ending == CPU_LIMIT || report.ending == WALL_LIMIT;
    if (out_of_time) {
        report.cpu_us = cpu_used();
        hear_last_words();
    }
    kill(-1, SIGKILL); /* all of this PID namespace but its first process */
    reap(pid, 0);
    if (out_of_time)
        report.status = SIGKILL;
    else
        report.cpu_us = cpu_used();

    for (int i = 0; i < 2; i++) {
        while (collect(&outputs[i])) {}
        if (outputs[i].size)
            reply(STDOUT + i, tag, outputs[i].data, MIN(outputs[i].size, settings->output_bytes));
    }
    measure();
    reply(REPORT, tag, &report, sizeof report);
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
