/* A task's standard streams, on its supervisor's side. As a rule its stdin is a file, and its output is kept until
 * it ends. A live task's output goes to the server in pieces as it comes. So does a recorded one's stdout, on its
 * way to the task that it is joined to. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct output outputs[2];
struct feed feed;
static int input;

/* Programs reopen their streams through /dev/stdin and /dev/stdout, so the pipe has to be open to them. */
void open_pipe(int ends[2])
{
    must(pipe2(ends, O_CLOEXEC));
    must(fchmod(ends[0], 0666));
}

int nonblocking(int fd)
{
    must(fcntl(fd, F_SETFL, O_NONBLOCK));
    return fd;
}

void streams_replace(int stream, int fd)
{
    must(dup3(fd, program.streams[stream], O_CLOEXEC));
}

/* The program gets its input for reading only, because before Linux 6.7 a sealed file that is open for writing
 * cannot be mapped as shared. */
void streams_prepare(void)
{
    char path[32];
    input = must(memfd_create("stdin", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    must(fchmod(input, 0444));
    snprintf(path, sizeof path, "/proc/self/fd/%d", input);
    program.streams[0] = must(open(path, O_RDONLY | O_CLOEXEC));
    for (int i = 0, ends[2]; i < 2; i++) {
        open_pipe(ends);
        outputs[i].fd = nonblocking(ends[0]);
        program.streams[1 + i] = ends[1];
    }
}

/* The input is written here, so that it is not the task's memory. */
void streams_load(void)
{
    struct bytes kept = settings->kept_input ? map_kept(settings->kept_input) : (struct bytes){"", 0};
    struct bytes content = kept.size ? kept : program.task.input;
    if (!write_all(input, content.data, content.size))
        die("writing stdin");
    must(fcntl(input, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK));
    close(input);
    unmap(kept);
    if (settings->merge_stderr)
        streams_replace(2, program.streams[1]);
    for (int i = 0; i < 2; i++)
        outputs[i].data = allocate(settings->output_bytes + 1, MAP_PRIVATE);
}

/* What a reader that has gone would have got is dropped. */
void feed_write(void)
{
    ssize_t written = feed.left.size ? write(feed.fd, feed.left.data, feed.left.size) : 0;
    if (written < 0)
        written = errno == EAGAIN ? 0 : feed.left.size;
    feed.left = (struct bytes){feed.left.data + written, feed.left.size - written};
}

void feed_with(struct bytes bytes)
{
    static char held[MAX_COMMAND_BYTES];
    feed.left = (struct bytes){memcpy(held, bytes.data, bytes.size), bytes.size};
    feed_write();
}

bool overflowed(int stream)
{
    return outputs[stream].size > settings->output_bytes;
}

static bool is_relayed(int stream)
{
    return !stream && settings->recorded_bytes;
}

/* -1 while it has to wait, and with it the program. */
int streams_readable(int stream)
{
    bool waits = settings->live_pieces ? !console_has_room() : is_relayed(stream) && feed.left.size;
    return waits ? -1 : outputs[stream].fd;
}

static size_t take(struct output *output, char *buffer, size_t size)
{
    ssize_t got = read(output->fd, buffer, size);
    if (!got)
        output->fd = -1;
    else if (got < 0 && errno != EAGAIN)
        die("reading output");
    return MAX(got, 0);
}

static size_t pass_on(int stream)
{
    static uint64_t recorded_bytes;
    struct { struct piece head; char data[PIECE_BYTES]; } piece;
    size_t size = take(&outputs[stream], piece.data, sizeof piece.data);
    piece.head = (struct piece){clock_us(CLOCK_MONOTONIC), stream, size};
    if (size && settings->live_pieces) {
        console_send(&piece, sizeof piece.head + size);
    } else if (size) {
        if (recorded_bytes <= settings->recorded_bytes)
            reply(PIECE, task_tag, &piece, sizeof piece.head + size);
        recorded_bytes += size;
        feed_with((struct bytes){piece.data, size});
    }
    return size;
}

/* Returns whether there may be more to read at once. */
bool streams_collect(int stream)
{
    struct output *output = &outputs[stream];
    if (output->fd < 0 || overflowed(stream))
        return false;
    if (settings->live_pieces || is_relayed(stream))
        return pass_on(stream);
    size_t size = take(output, output->data + output->size, settings->output_bytes + 1 - output->size);
    output->size += size;
    static uint64_t turns; /* stdout has the even ones */
    if (size && turns % 2 != (uint64_t)stream && turns < settings->most_turns)
        reply(TURN, task_tag, &outputs[turns++ % 2].size, sizeof output->size);
    return size;
}

/* Once the program has ended, no more is left than a pipe holds. */
void streams_finish(void)
{
    for (int i = 0; i < 2; i++) {
        while (streams_collect(i)) {}
        if (outputs[i].size)
            reply(STDOUT + i, task_tag, outputs[i].data, MIN(outputs[i].size, settings->output_bytes));
    }
}
