/* A plan's network namespace, which has no device that is up.
 *
 * Making and destroying one costs more than all the rest of a sandbox, and few programs touch it. So
 * it passes to the next plan if it still reads exactly as it did when new. Tasks cannot configure it;
 * what they can leave behind is a socket in flight, a flow label, or a mark on a counter.
 */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static struct witness {
    const char *path;
    bool first_line_only; /* the rest is about the whole machine */
    int fd;
    size_t size;
    char when_new[8192];
} witnesses[] = {
    {.path = "self/net/sockstat", .first_line_only = true},
    {.path = "self/net/snmp"},
    {.path = "self/net/netstat"},
    {.path = "self/net/snmp6"},
    {.path = "self/net/ip6_flowlabel"},
};

static size_t testify(const struct witness *witness, char text[sizeof witness->when_new])
{
    if (witness->fd < 0) /* a kernel without IPv6 */
        return 0;
    size_t size = must(pread(witness->fd, text, sizeof witness->when_new, 0));
    const char *line_end = witness->first_line_only ? memchr(text, '\n', size) : NULL;
    return line_end ? (size_t)(line_end - text) : size;
}

static bool untouched(void)
{
    for (struct witness *each = witnesses; each < witnesses + COUNT(witnesses); each++) {
        char text[sizeof each->when_new];
        size_t size = testify(each, text);
        if (size == sizeof text || size != each->size || memcmp(text, each->when_new, size))
            return false;
    }
    return true;
}

void network_renew(void)
{
    static bool made;
    if (made && untouched())
        return;
    must(unshare(CLONE_NEWNET));
    for (struct witness *each = witnesses; each < witnesses + COUNT(witnesses); each++) {
        if (made && each->fd >= 0)
            close(each->fd);
        each->fd = openat(container.proc, each->path, O_RDONLY | O_CLOEXEC);
        if (each->fd < 0 && (errno != ENOENT || !strchr(each->path, '6')))
            die("opening /proc/%s", each->path);
        each->size = testify(each, each->when_new);
    }
    made = true;
    int network = must(openat(container.proc, "self/ns/net", O_CLOEXEC));
    must(dup3(network, container.tasks_network, O_CLOEXEC));
    close(network);
    must(setns(container.own_network, CLONE_NEWNET)); /* or the channels to supervisors would count as sockets */
}
