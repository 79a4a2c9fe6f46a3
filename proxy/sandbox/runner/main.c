/* The router: it passes each plan's scripts to that plan's process, and never waits for one.
 * What it cannot do for a plan ends that plan, and no other. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SWEEP_MS 100

static struct plan {
    pid_t pid;  /* 0 when the plan is not open */
    int channel;
    int script; /* what has arrived of its next script, or 0 */
    uint64_t serial;
} plans[MAX_PLANS];
static uint64_t sweep_at_us; /* or 0, if no plan that has ended has a cgroup left */

static void release(int *fd)
{
    if (*fd)
        close(*fd);
    *fd = 0;
}

static bool extend(int *script, const char *payload, size_t size)
{
    int fd = *script ? *script : memfd_create("script", MFD_CLOEXEC);
    return fd >= 0 && write_all(*script = fd, payload, size);
}

static void report_closed(uint32_t id)
{
    current_plan = id;
    reply(CLOSED, 0, "", 0);
    reply_flush();
}

static void open_plan(uint32_t id)
{
    errno = EEXIST;
    if (plans[id].pid)
        die("opening plan %u", id);
    int channel;
    plan_serial++;
    pid_t pid = spawn_with_channel(CLONE_NEWPID, &channel);
    if (pid < 0) {
        complain("opening a plan");
        report_closed(id);
    } else if (!pid) {
        current_plan = id;
        plan_main(channel);
    } else {
        plans[id] = (struct plan){pid, channel, 0, plan_serial};
    }
}

static void pass_on(struct plan *plan, struct header header, const char *payload)
{
    if (!plan->channel)
        return;
    bool whole = header.kind == SUBMIT;
    if (!extend(&plan->script, payload, header.length) ||
        (whole && !send_file(plan->channel, plan->script, header.tag))) {
        complain("passing on a script");
        kill(plan->pid, SIGKILL);
        release(&plan->channel);
    }
    if (whole)
        release(&plan->script);
}

static void drop_kept(uint32_t id)
{
    char name[16];
    snprintf(name, sizeof name, "%u", id);
    if (unlinkat(container.kept, name, 0) < 0 && errno != ENOENT)
        complain("dropping a kept file");
}

static void obey(struct header header, const char *payload)
{
    struct plan *plan = &plans[header.plan];
    if (header.kind == OPEN) {
        open_plan(header.plan);
    } else if (header.kind == DROP) {
        drop_kept(header.tag);
    } else if (!plan->pid) {
        return; /* it died, and the news is on its way to the server */
    } else if (header.kind == APPEND || header.kind == SUBMIT) {
        pass_on(plan, header, payload);
    } else if (header.kind == ORDER) {
        if (plan->channel && send(plan->channel, payload, header.length, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
            kill(plan->pid, SIGKILL);
    } else if (header.kind == CLOSE) {
        release(&plan->channel);
    } else if (header.kind == KILL) {
        kill(plan->pid, SIGKILL);
    } else {
        errno = EPROTO;
        die("command %u", header.kind);
    }
}

/* A plan is the first process of its PID namespace: once it is reaped, all below it are gone. */
static void reap_plans(void)
{
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;) {
        for (uint32_t id = 0; id < MAX_PLANS; id++) {
            if (plans[id].pid != pid)
                continue;
            plans[id].pid = 0;
            release(&plans[id].channel);
            release(&plans[id].script);
            report_closed(id);
        }
    }
    sweep_at_us = clock_us(CLOCK_MONOTONIC);
}

static bool is_open(uint64_t serial)
{
    for (uint32_t id = 0; id < MAX_PLANS; id++)
        if (plans[id].pid && plans[id].serial == serial)
            return true;
    return false;
}

static void shake_hands(void)
{
    static char config[MAX_COMMAND_BYTES]; /* settings keep pointing into it */
    struct header header = receive_frame(config);
    struct stat output;
    must(fstat(STDOUT_FILENO, &output));
    errno = EPROTO;
    if (header.kind != CONFIGURE || header.tag != PROTOCOL_VERSION)
        die("the server speaks version %u and this runner %u", header.tag, PROTOCOL_VERSION);
    if (!S_ISFIFO(output.st_mode))
        die("standard output is not a pipe");

    struct reader reader = reader_of((struct bytes){config, header.length});
    struct setup setup = read_setup(&reader);
    errno = EPROTO;
    if (reader.broken)
        die("reading the configuration");
    container_prepare(&setup);
    reply(HELLO, PROTOCOL_VERSION, "", 0);
    reply_flush();
}

static _Noreturn void serve_as_sandbox(char *payload)
{
    plan_adopt();
    for (int script = 0;;) {
        struct header header = receive_frame(payload);
        if (header.kind != ORDER && !extend(&script, payload, header.length))
            die("storing a script");
        if (header.kind == SUBMIT) {
            plan_run_script(script);
            release(&script);
        }
    }
}

int main(void)
{
    static char payload[MAX_COMMAND_BYTES];
    shake_hands();
    if (container.is_sandbox)
        serve_as_sandbox(payload);
    struct pollfd events[] = {{STDIN_FILENO, POLLIN, 0}, {watch_children(), POLLIN, 0}};
    for (;;) {
        must(poll(events, COUNT(events), sweep_at_us ? SWEEP_MS : -1));
        if (events[0].revents)
            obey(receive_frame(payload), payload);
        if (events[1].revents) {
            struct signalfd_siginfo ended;
            must(read(events[1].fd, &ended, sizeof ended));
            reap_plans();
        }
        if (sweep_at_us && clock_us(CLOCK_MONOTONIC) >= sweep_at_us)
            sweep_at_us = cgroup_sweep(is_open) ? 0 : clock_us(CLOCK_MONOTONIC) + SWEEP_MS * 1000;
    }
}
