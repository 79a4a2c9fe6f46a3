/* System calls in the shapes that the runner needs. A failure here is fatal, and named, except in
 * what the router does for one plan. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void complain(const char *what)
{
    dprintf(STDERR_FILENO, "%s: %s\n", what, strerror(errno));
}

void die(const char *format, ...)
{
    int cause = errno;
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    errno = cause;
    complain(what);
    _exit(1);
}

long checked(long result, const char *call)
{
    if (result < 0)
        die("%s", call);
    return result;
}

uint64_t clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000ull + now.tv_nsec / 1000;
}

bool write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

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

struct header receive_frame(char payload[MAX_COMMAND_BYTES])
{
    struct header header;
    receive(&header, sizeof header);
    errno = EPROTO;
    if (!header_valid(header))
        die("a frame of %u bytes for plan %u", header.length, header.plan);
    receive(payload, header.length);
    return header;
}

void *allocate(size_t size, int sharing)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        die("mmap");
    return memory;
}

struct bytes map_file(int fd)
{
    struct stat status;
    must(fstat(fd, &status));
    if (!status.st_size)
        return (struct bytes){"", 0};
    const char *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        die("mmap");
    return (struct bytes){data, status.st_size};
}

void unmap(struct bytes mapping)
{
    if (mapping.size)
        must(munmap((void *)mapping.data, mapping.size));
}

/* Returns -1 if it fails. */
pid_t spawn(uint64_t flags, int cgroup_fd)
{
    struct clone_args arguments = {.flags = flags, .exit_signal = SIGCHLD, .cgroup = cgroup_fd};
    return syscall(SYS_clone3, &arguments, sizeof arguments);
}

/* Each side gets its end of a new channel. The child keeps no other descriptor of its parent's,
 * bar those that the whole container shares. Returns -1 if it fails. */
pid_t spawn_with_channel(uint64_t flags, int *channel)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    pid_t child = spawn(flags, 0);
    if (child < 0) {
        close(ends[0]);
        close(ends[1]);
    } else if (child) {
        close(ends[1]);
        *channel = ends[0];
    } else {
        *channel = must(dup2(ends[1], container.last_fd + 1));
        must(close_range(*channel + 1, ~0u, 0));
    }
    return child;
}

union rights {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

static struct msghdr message_of(struct iovec *body, union rights *rights)
{
    return (struct msghdr){
        .msg_iov = body, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = sizeof *rights};
}

/* A receiver that has died is not the sender's failure: its parent notices when it reaps it. */
bool send_file(int channel, int fd, uint64_t number)
{
    union rights rights = {.space = {0}};
    rights.header.cmsg_len = CMSG_LEN(sizeof fd);
    rights.header.cmsg_level = SOL_SOCKET;
    rights.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&rights.header), &fd, sizeof fd);
    struct iovec body = {&number, sizeof number};
    struct msghdr message = message_of(&body, &rights);
    return sendmsg(channel, &message, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0 || errno == EPIPE || errno == ECONNRESET;
}

/* Returns -1 once the sender has closed the channel. An order that came too late for its task is passed over. */
int receive_file(int channel, uint64_t *number)
{
    union rights rights;
    struct iovec body = {number, sizeof *number};
    struct msghdr message;
    do {
        message = message_of(&body, &rights);
        ssize_t size = recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
        if ((size < 0 && errno == ECONNRESET) || !must(size))
            return -1;
    } while (message.msg_flags & MSG_TRUNC);
    if (message.msg_flags & MSG_CTRUNC)
        die("receiving a descriptor");
    int fd;
    memcpy(&fd, CMSG_DATA(&rights.header), sizeof fd);
    return fd;
}

/* Returns a descriptor that is readable when a child has ended. */
int watch_children(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    must(sigprocmask(SIG_BLOCK, &signals, NULL));
    return must(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}
