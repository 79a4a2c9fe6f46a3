/* Two tasks of different plans, each with its stdout piped to the other's stdin.
 *
 * One is the host. Its supervisor makes the pipes, and passes them to the guest's at a socket among the kept files.
 * Both keep ends open, so that neither task gets SIGPIPE, and so that a task learns of the other's end only once it
 * has done all that it can without. Which of the two ended first then does not depend on the load.
 *
 * A host may have many guests, one after another on the same pipes. It is then told of no end.
 */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define PIPE_BYTES (1 << 20)
#define STILL_US 10000
#define AFTER_FORK_US 300000
#define OTHER_ENDING 63 /* as an exit code */

/* Sent at each sample, and at the end. */
struct note {
    uint64_t cpu_us, waited_us, exit_code;
};

struct joint joint = {.notes = -1, .drain = -1};
static struct note own = {.exit_code = OTHER_ENDING}, peers = {.exit_code = OTHER_ENDING};
static struct note before_guest; /* what a host had used, which is not held against a later guest */
static int pipes[2];             /* the read ends of the host's input, and of the guest's */
static int listener = -1, held_input, unread, unwanted;

/* In a container that is a sandbox, no router notices that the server has gone. */
static void await(int fd, int timeout_ms)
{
    struct pollfd events[] = {{fd, POLLIN, 0}, {container.is_sandbox ? STDIN_FILENO : -1, 0, 0}};
    must(poll(events, COUNT(events), timeout_ms));
    if (events[1].revents)
        _exit(0);
}

static void admit(void)
{
    joint.notes = must(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
    before_guest.cpu_us += own.cpu_us;
    before_guest.waited_us += own.waited_us;
    own.cpu_us = own.waited_us = 0;
    if (!send_file(joint.notes, pipes[0], 0) || !send_file(joint.notes, pipes[1], 0))
        die("passing on a pipe");
}

static void host(const struct sockaddr_un *address)
{
    for (int i = 0, ends[2]; i < 2; i++) {
        open_pipe(ends);
        fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES); /* the kernel may refuse, if its pipes hold much already */
        close(ends[1]);
        pipes[i] = ends[0];
    }
    listener = must(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    must(bind(listener, (const struct sockaddr *)address, sizeof *address));
    must(listen(listener, 1));
    await(listener, -1);
    admit();
}

/* If the host has ended or never comes, the server ends this plan. */
static void visit(const struct sockaddr_un *address)
{
    for (uint64_t unused;; await(-1, 1)) {
        joint.notes = must(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
        if (!connect(joint.notes, (const struct sockaddr *)address, sizeof *address) &&
            (pipes[0] = receive_file(joint.notes, &unused)) >= 0 && (pipes[1] = receive_file(joint.notes, &unused)) >= 0)
            return;
        close(joint.notes);
    }
}

/* Each end is opened anew, as the program's have to block and the supervisor's must not. */
static int reopened(int fd, int flags)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return must(open(path, flags | O_CLOEXEC));
}

void joint_open(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%" PRIu64, container.kept, settings->joint);
    (settings->guests ? host : visit)(&address);
    int input = pipes[!settings->guests], output = pipes[!!settings->guests];
    held_input = reopened(input, O_WRONLY);
    unwanted = reopened(input, O_RDONLY | O_NONBLOCK);
    unread = reopened(output, O_RDONLY | O_NONBLOCK);
    feed.fd = reopened(output, O_WRONLY | (settings->recorded_bytes ? O_NONBLOCK : 0));
    streams_replace(0, reopened(input, O_RDONLY));
    if (!settings->recorded_bytes)
        streams_replace(1, feed.fd);
}

static void send_note(void)
{
    send(joint.notes, &own, sizeof own, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Copying for a record holds up both tasks. */
static uint64_t relaying_us(void)
{
    uint64_t ran_ns = 0, delayed_ns = 0;
    FILE *times = settings->recorded_bytes ? fopen("/proc/self/schedstat", "r") : NULL;
    if (times && (fscanf(times, "%" SCNu64 " %" SCNu64, &ran_ns, &delayed_ns) < 0 || fclose(times)))
        die("reading the scheduler's times");
    return (ran_ns + delayed_ns) / 1000;
}

/* A task also waits while its peer waits for a CPU, and for as much of the peer's work as is allowed for. */
uint64_t joint_waited_us(uint64_t cpu_us, uint64_t waited)
{
    own.cpu_us = cpu_us - MIN(cpu_us, before_guest.cpu_us);
    waited += relaying_us();
    own.waited_us = waited - MIN(waited, before_guest.waited_us);
    send_note();
    return waited + peers.waited_us + MIN(peers.cpu_us, settings->peer_cpu_us);
}

/* Returns whether the peer has ended in a way that ends this task too. */
bool joint_hear(void)
{
    if (joint.notes == listener) {
        admit();
        return false;
    }
    if (recv(joint.notes, &peers, sizeof peers, MSG_DONTWAIT))
        return false;
    close(joint.notes);
    joint.notes = settings->guests > 1 ? listener : -1;
    if (settings->guests > 1)
        return false;
    joint.drain = unread;
    joint.withholds_end = true;
    return settings->dismissed_by >> peers.exit_code & 1;
}

static void discard(int fd)
{
    static char buffer[PIPE_BYTES / 16];
    if (read(fd, buffer, sizeof buffer) < 0 && errno != EAGAIN)
        die("draining a pipe");
}

void joint_drain(void)
{
    discard(joint.drain);
}

/* Lets the end of its input through, once the task waits. One look can miss work that passes between its processes,
 * so it takes two that find none, with nothing run from the first until the second is over.
 * The kernel may also close a dead child's pipe late, which matters where the peer has failed. */
void joint_release(int children, pid_t first)
{
    static uint64_t last_ran_ns, still_since_us, last_newest, forked_us;
    uint64_t now_us = clock_us(CLOCK_MONOTONIC);
    uint64_t newest = newest_thread();
    if (peers.exit_code && newest > MAX(last_newest, (uint64_t)first))
        forked_us = now_us;
    last_newest = newest;
    bool busy = feed.left.size || now_us < forked_us + AFTER_FORK_US || task_is_busy();
    uint64_t ran_ns = cgroup_threads().ran_ns;
    if (busy || !still_since_us || ran_ns != last_ran_ns)
        still_since_us = busy ? 0 : clock_us(CLOCK_MONOTONIC);
    last_ran_ns = ran_ns;
    struct pollfd ended = {children, POLLIN, 0};
    if (!busy && now_us >= still_since_us + STILL_US && !poll(&ended, 1, 0)) {
        close(held_input);
        joint.withholds_end = false;
        joint.told_of_end = true;
    }
}

/* The peer first gets all that the task wrote, and is not left to wait on a full pipe meanwhile. */
void joint_close(uint64_t exit_code)
{
    while (joint.notes >= 0 && (feed.left.size || streams_collect(0))) {
        struct pollfd events[] = {{feed.fd, POLLOUT, 0}, {joint.notes, POLLIN, 0}, {unwanted, POLLIN, 0}};
        if (feed.left.size)
            must(poll(events, COUNT(events), -1));
        feed_write();
        if (events[1].revents)
            joint_hear();
        if (events[2].revents)
            discard(unwanted);
    }
    close(feed.fd);
    feed.fd = -1;
    own.exit_code = MIN(exit_code, OTHER_ENDING);
    send_note();
    close(joint.notes);
}
