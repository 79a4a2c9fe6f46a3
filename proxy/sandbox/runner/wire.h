/* The protocol between the server and the runner; proxy/sandbox/wire.py is the other end. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROTOCOL_VERSION 1
#define MAX_PLANS 4096
#define MAX_COMMAND_BYTES 65536

/* Every frame, in both directions, starts with this. All numbers are little-endian. */
struct header {
    uint32_t kind, plan, tag, length;
};

enum command { CONFIGURE, OPEN, APPEND, SUBMIT, CLOSE, KILL, DROP };
enum operation { RESTORE, PUT, RUN, GET, PACK, SAVE, REPLACE };
enum reply { HELLO, STDOUT, STDERR, REPORT, DATA, FAILED, DONE, CLOSED };
enum ending { EXITED, WALL_LIMIT, CPU_LIMIT, OUTPUT_LIMIT, OUT_OF_MEMORY, DEADLINE };
enum stage { STAGE_NONE, STAGE_SETUP, STAGE_DIRECTORY, STAGE_EXEC };

struct bytes {
    const char *data;
    size_t size;
};

/* Reading past the end, or a malformed value, sets `broken` and yields an empty value. */
struct reader {
    const char *at;
    size_t left;
    bool broken;
};
struct reader reader_of(struct bytes bytes);
uint64_t read_number(struct reader *reader);
struct bytes read_bytes(struct reader *reader);
const char *read_text(struct reader *reader);
char **read_texts(struct reader *reader);

extern uint32_t current_plan;
void reply(enum reply kind, uint32_t tag, const void *data, size_t size);
void reply_flush(void);
