/* Replies to the server. All of the runner's processes write to one pipe. A write of up to PIPE_BUF
 * bytes is atomic, so frames never interleave, and a process killed halfway leaves the stream whole. */
#include "runner.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

uint32_t current_plan;
static char pending[PIPE_BUF];
static size_t pending_size;

void reply_flush(void)
{
    if (pending_size)
        must(write(STDOUT_FILENO, pending, pending_size));
    pending_size = 0;
}

void reply(enum reply kind, uint32_t tag, const void *data, size_t size)
{
    const char *rest = data;
    if (pending_size + sizeof(struct header) + size > sizeof pending) /* so that what fits one frame is one */
        reply_flush();
    do {
        if (size && pending_size + sizeof(struct header) >= sizeof pending)
            reply_flush();
        size_t room = sizeof pending - pending_size - sizeof(struct header);
        struct header header = {kind, current_plan, tag, size < room ? size : room};
        memcpy(pending + pending_size, &header, sizeof header);
        memcpy(pending + pending_size + sizeof header, rest, header.length);
        pending_size += sizeof header + header.length;
        rest += header.length;
        size -= header.length;
    } while (size);
}

/* A supervisor's last frames go out with its plan's, as each write wakes three processes in turn.
 * A plan that is killed closes its channels a moment before the kernel ends its supervisors. */
void reply_hand_over(int channel)
{
    if (write(channel, pending, pending_size) < 0 && errno != EPIPE)
        die("handing over a report");
    pending_size = 0;
}

bool reply_take_over(int channel)
{
    reply_flush();
    ssize_t size = read(channel, pending, sizeof pending);
    pending_size = size > 0 ? size : 0;
    return size > 0;
}
