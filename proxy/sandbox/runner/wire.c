/* Parsing the server's messages, and writing replies. */
#include "runner.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct reader reader_of(struct bytes bytes)
{
    return (struct reader){bytes.data, bytes.size, false};
}

static struct bytes take(struct reader *reader, uint64_t size)
{
    if (size > reader->left) {
        *reader = (struct reader){"", 0, true};
        size = 0;
    }
    struct bytes taken = {reader->at, size};
    reader->at += size;
    reader->left -= size;
    return taken;
}

uint64_t read_number(struct reader *reader)
{
    uint64_t number = 0;
    struct bytes taken = take(reader, sizeof number);
    memcpy(&number, taken.data, taken.size);
    return number;
}

struct bytes read_bytes(struct reader *reader)
{
    return take(reader, read_number(reader));
}

const char *read_text(struct reader *reader)
{
    struct bytes text = read_bytes(reader);
    if (text.size && !text.data[text.size - 1])
        return text.data;
    reader->broken = true;
    return "";
}

char **read_texts(struct reader *reader)
{
    uint64_t count = read_number(reader);
    if (count > reader->left / sizeof count) {
        reader->broken = true;
        count = 0;
    }
    char **texts = calloc(count + 1, sizeof *texts);
    if (!texts)
        die("calloc");
    for (uint64_t i = 0; i < count; i++)
        texts[i] = (char *)read_text(reader);
    return texts;
}

/* All of the runner's processes write to one pipe. A write of up to PIPE_BUF bytes is atomic, so
 * frames never interleave, and a process killed halfway leaves the stream whole. */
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
    do {
        if (pending_size + sizeof(struct header) >= sizeof pending)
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
