/* A live task: its input, its signals and its terminal's size come as orders while it runs.
 *
 * Nothing here waits, and nothing piles up. The server sends an order only when the last was HEARD, and more input
 * only when the last was TAKEN. Output is read only as far as the server has allowed. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

static int64_t room_pieces;
static bool owes_taken, input_ends;

static void resize(uint64_t columns, uint64_t rows)
{
    must(ioctl(feed.fd, TIOCSWINSZ, &(struct winsize){.ws_row = rows, .ws_col = columns}));
}

/* The host has only so many terminals, so the task can open no other. Its end stays open here too, or ours would
 * fail whenever the program had it closed. */
static void open_terminal(void)
{
    if (!container.is_sandbox)
        must(mount("devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC, "newinstance,max=1"));
    must(chmod("/dev/pts/ptmx", 0));
    outputs[0].fd = feed.fd = must(open("/dev/pts/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    must(ioctl(feed.fd, TIOCSPTLCK, &(int){0}));
    int terminal = must(ioctl(feed.fd, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
    must(fchown(terminal, program.uid, program.uid));
    struct termios modes;
    must(tcgetattr(terminal, &modes));
    modes.c_iflag |= IUTF8;
    must(tcsetattr(terminal, TCSANOW, &modes));
    resize(settings->columns, settings->rows);
    for (int i = 0; i < 3; i++)
        streams_replace(i, terminal);
}

void console_open(void)
{
    room_pieces = settings->live_pieces;
    if (settings->columns) {
        open_terminal();
    } else {
        int ends[2];
        open_pipe(ends);
        feed.fd = nonblocking(ends[1]);
        streams_replace(0, ends[0]);
        close(ends[0]);
    }
    reply(HEARD, task_tag, "", 0);
    reply_flush();
}

bool console_has_room(void)
{
    return room_pieces > 0;
}

void console_send(const void *piece, size_t size)
{
    room_pieces--;
    reply(PIECE, task_tag, piece, size);
    reply_flush();
}

/* After the feed has moved. A terminal's input ends with a key, and not in this way. */
void console_acknowledge(void)
{
    if (owes_taken && !feed.left.size) {
        reply(TAKEN, task_tag, "", 0);
        owes_taken = false;
    }
    if (input_ends && !feed.left.size && !settings->columns && feed.fd >= 0) {
        close(feed.fd);
        feed.fd = -1;
    }
    reply_flush();
}

void console_obey(pid_t first)
{
    static char payload[MAX_COMMAND_BYTES];
    size_t size = container.is_sandbox ? receive_frame(payload).length
                                       : (size_t)must(recv(container.orders, payload, sizeof payload, 0));
    struct reader reader = reader_of((struct bytes){payload, size});
    struct order order;
    struct bytes input = read_order(&reader, &order);
    errno = EPROTO;
    if (reader.broken || (input.size && owes_taken))
        die("reading an order");
    room_pieces += order.more_pieces;
    input_ends |= order.ends_input;
    if (order.columns && settings->columns)
        resize(order.columns, order.rows);
    if (input.size) {
        feed_with(input);
        owes_taken = true;
    }
    if (order.signal)
        kill(-first, order.signal);
    reply(HEARD, task_tag, "", 0);
    console_acknowledge();
}
