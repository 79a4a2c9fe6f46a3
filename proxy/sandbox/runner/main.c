/* The router: it passes each plan's scripts to that plan's process, and never waits for one. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct plan {
    pid_t pid;  /* 0 when the plan is not open */
    int channel;
    int script; /* what has arrived of its next script, or 0 */
    uint64_t serial;
} plans[MAX_PLANS];

/* When the server goes, however it goes, so does the runner, and with it the container. */
static void receive(void *buffer, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t got = must(read(STDIN_FILENO, (char *)buffer + done, size - done));
        if (!got)
            _exit(0);
        done += got;
    }
}

static struct header receive_frame(char payload[MAX_COMMAND_BYTES])
{
    struct header header;
    receive(&header, sizeof header);
    errno = EPROTO;
    if (!header_valid(header))
        die("a frame of %u bytes for plan %u", header.length, header.plan);
    receive(payload, header.length);
    return header;
}

static void release(int *fd)
{
    if (*fd)
        close(*fd);
    *fd = 0;
}

static void extend(int *script, const char *payload, size_t size)
{
    if (!*script)
        *script = must(memfd_create("script", MFD_CLOEXEC));
    if (!write_all(*script, payload, size))
        die("storing a script");
}

static void open_plan(uint32_t id)
{
    errno = EEXIST;
    if (plans[id].pid)
        die("opening plan %u", id);
    int channel;
    plan_serial++;
    pid_t pid = spawn_with_channel(CLONE_NEWPID, &channel);
    if (!pid) {
        current_plan = id;
        plan_main(channel);
    }
    plans[id] = (struct plan){pid, channel, 0, plan_serial};
}

static void drop_snapshot(uint32_t id)
{
    char name[16];
    snprintf(name, sizeof name, "%u", id);
    if (unlinkat(container.snapshots, name, 0) < 0 && errno != ENOENT)
        die("dropping snapshot %u", id);
}

static void obey(struct header header, const char *payload)
{
    struct plan *plan = &plans[header.plan];
    if (header.kind == OPEN) {
        open_plan(header.plan);
    } else if (header.kind == DROP) {
        drop_snapshot(header.tag);
    } else if (!plan->pid) {
        return; /* it died, and the news is on its way to the server */
    } else if (header.kind == APPEND || header.kind == SUBMIT) {
        extend(&plan->script, payload, header.length);
        if (header.kind == SUBMIT) {
            send_file(plan->channel, plan->script, header.tag);
            release(&plan->script);
        }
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
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (current_plan = 0; current_plan < MAX_PLANS; current_plan++) {
            struct plan *plan = &plans[current_plan];
            if (plan->pid != pid)
                continue;
            plan->pid = 0;
            release(&plan->channel);
            release(&plan->script);
            if (status)
                cgroup_sweep(plan->serial);
            reply(CLOSED, 0, "", 0);
            break;
        }
    }
    reply_flush();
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
    container_prepare(&reader);
    errno = EPROTO;
    if (reader.broken)
        die("reading the configuration");
    reply(HELLO, PROTOCOL_VERSION, "", 0);
    reply_flush();
}

static _Noreturn void serve_alone(char *payload)
{
    plan_adopt();
    for (int script = 0;;) {
        struct header header = receive_frame(payload);
        extend(&script, payload, header.length);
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
    if (container.alone)
        serve_alone(payload);
    struct pollfd events[] = {{STDIN_FILENO, POLLIN, 0}, {watch_children(), POLLIN, 0}};
    for (;;) {
        must(poll(events, COUNT(events), -1));
        if (events[0].revents)
            obey(receive_frame(payload), payload);
        if (events[1].revents) {
            struct signalfd_siginfo ended;
            must(read(events[1].fd, &ended, sizeof ended));
            reap_plans();
        }
    }
}
