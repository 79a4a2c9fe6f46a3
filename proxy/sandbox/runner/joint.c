/* Two tasks of different plans, each with its stdout piped to the other's stdin.
 *
 * Their supervisors meet at a socket among the kept files. Each makes its own task's input, and passes it to
 * the other. Both keep ends open, so that neither task gets SIGPIPE, and so that a task learns of the other's end
 * only once it has done all that it can without. Which of the two ended first then does not depend on the load.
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
#include <unistd.h>

#define PIPE_BYTES (1 << 20)
#define OTHER_ENDING 63 /* as an exit code */

/* Sent at each sample, and at the end. */
struct note {
    uint64_t cpu_us, waited_us, exit_code;
};

struct joint joint = {.notes = -1, .drain = -1};
static struct note own = {.exit_code = OTHER_ENDING}, peers = {.exit_code = OTHER_ENDING};
static int input[2], unread;

/* Whoever comes first listens. */
static int meet(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%" PRIu64, container.kept, settings->joint);
    int fd = must(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    if (!bind(fd, (struct sockaddr *)&address, sizeof address)) {
        must(listen(fd, 1));
        struct pollfd events[] = {{fd, POLLIN, 0}, {container.is_sandbox ? STDIN_FILENO : -1, 0, 0}};
        must(poll(events, COUNT(events), -1));
        if (events[1].revents) /* the server has gone */
            _exit(0);
        return must(accept4(fd, NULL, NULL, SOCK_CLOEXEC));
    }
    for (int tries = 0; connect(fd, (struct sockaddr *)&address, sizeof address) < 0; tries++) {
        if (errno != ECONNREFUSED || tries == 10000)
            die("joining two tasks");
        usleep(1000);
    }
    return fd;
}

/* The peer's end of a pipe is the program's own, so this one is opened anew, not to block. */
static int reopened(int fd, int access)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return must(open(path, access | O_NONBLOCK | O_CLOEXEC));
}

void joint_open(void)
{
    joint.notes = meet();
    open_pipe(input);
    fcntl(input[1], F_SETPIPE_SZ, PIPE_BYTES); /* the kernel may refuse, if its pipes hold much already */
    streams_replace(0, input[0]);
    if (!send_file(joint.notes, input[0], 0))
        die("passing on a pipe");
    int peers_input = must(receive_file(joint.notes, &(uint64_t){0}));
    unread = reopened(peers_input, O_RDONLY);
    feed.fd = reopened(peers_input, O_WRONLY);
    close(peers_input);
    if (!settings->recorded_bytes) {
        must(fcntl(feed.fd, F_SETFL, 0));
        streams_replace(1, feed.fd);
    }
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
    own.cpu_us = cpu_us;
    own.waited_us = waited + relaying_us();
    send_note();
    return own.waited_us + peers.waited_us + MIN(peers.cpu_us, settings->peer_cpu_us);
}

/* Returns whether the peer has ended in a way that ends this task too. */
bool joint_hear(void)
{
    if (recv(joint.notes, &peers, sizeof peers, MSG_DONTWAIT))
        return false;
    joint.notes = -1;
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

/* Lets the end of its input through, once the task waits. One that has just ended is not runnable either. */
void joint_release(int children)
{
    struct threads threads = cgroup_threads();
    struct pollfd ended = {children, POLLIN, 0};
    if (!feed.left.size && !threads.runnable && !poll(&ended, 1, 0)) {
        close(input[1]);
        joint.withholds_end = false;
        joint.told_of_end = true;
    }
}

/* The peer first gets all that the task wrote, and is not left to wait on a full pipe meanwhile. */
void joint_close(uint64_t exit_code)
{
    int unwanted = reopened(input[0], O_RDONLY);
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
