/* The protocol between the server and the runner; ../protocol/wire.py is the other end. A test holds each constant,
 * each enum and each struct of numbers here to its namesake there. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROTOCOL_VERSION 6
#define MAX_PLANS 4096
#define MAX_TAGS 65536
#define MAX_COMMAND_BYTES 65536
#define PIECE_BYTES 4000     /* so that a piece of output is one frame */
#define SAMPLE_US 25000      /* the longest time between two looks at a task */
#define UNKNOWN UINT64_MAX   /* a figure that this kernel does not keep */
#define HARD_LINK (1 << 16)  /* as a mode: the content is an earlier entry's path */
#define NO_TIME (1ull << 63) /* as an mtime, which is signed: now */

/* Every frame, in both directions, starts with this. All numbers are little-endian. */
struct header {
    uint32_t kind, plan, tag, length;
};

/* A SUBMIT whose tag is not 0 is its plan's last: the sandbox is then made anew for another. */
enum command { CONFIGURE, OPEN, APPEND, SUBMIT, CLOSE, KILL, DROP, ORDER };
enum operation_kind { RESTORE, PUT, RUN, GET, PACK, SAVE, REPLACE, COLLECT, KEEP, FILL };
enum reply { HELLO, STDOUT, STDERR, REPORT, DATA, FAILED, DONE, CLOSED, PIECE, HEARD, TAKEN, TURN };
enum ending { EXITED, WALL_LIMIT, CPU_LIMIT, OUTPUT_LIMIT, OUT_OF_MEMORY, DEADLINE, DISMISSED };
enum stage { STAGE_NONE, STAGE_SETUP, STAGE_DIRECTORY, STAGE_EXEC };

struct configuration {
    uint64_t is_sandbox, first_uid;
};
/* What a container that makes sandboxes is told as well. */
struct hosting {
    uint64_t share_network, workspace_bytes, workspace_files, memory_bytes, pids, live_memory_bytes;
};
struct cgroup_limits {
    uint64_t memory_bytes, pids, cpu_quota_us, cpu_period_us;
};
struct task_settings {
    uint64_t wall_us, cpu_us, deadline_us, output_bytes;
    struct cgroup_limits cgroup;
    uint64_t file_bytes, open_files, stack_bytes, profile, merge_stderr;
    uint64_t process_cpu_us; /* for each process, or 0 */
    uint64_t advised_memory_bytes;
    uint64_t kept_input; /* the kept file that is its stdin, or 0 */
    uint64_t most_turns; /* how many changes between stdout and stderr to tell of */
    uint64_t live_pieces, columns, rows; /* the output that it may send at first, if it is live; its terminal, or 0 */
    uint64_t joint, recorded_bytes, peer_cpu_us; /* where it meets its peer, or 0 */
    uint64_t guests; /* none if it is one itself; or one; or more, for any number */
    uint64_t dismissed_by; /* a bit for each of the peer's exit codes that ends it too */
};
/* To a live task. Input follows it. */
struct order {
    uint64_t more_pieces, signal, columns, rows, ends_input;
};
/* Output follows it. */
struct piece {
    uint64_t at_us, stream, size;
};
struct packing {
    uint64_t room_bytes, in_pages, empties_tmp;
};
struct collecting {
    uint64_t max_bytes, skipped_modes;
};
struct cgroup_usage {
    uint64_t memory_peak, page_cache, memory_limit_hits, oom_kills;
    uint64_t pids_peak, pids_limit_hits, throttled_periods, throttled_us;
};
struct report {
    uint64_t ending, status, failed_stage, error, wall_us, cpu_us, stdout_cut, stderr_cut;
    uint64_t memory_sampled, max_rss_bytes, pids_sampled, busiest_cpu_us, survivors, outlasted_peer;
    struct cgroup_usage usage;
};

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
void read_into(struct reader *reader, void *numbers, size_t size);
uint64_t read_number(struct reader *reader);
struct bytes read_bytes(struct reader *reader);
const char *read_text(struct reader *reader);
char **read_texts(struct reader *reader);

struct rule {
    const char *call;
    uint64_t action, condition_count, conditions[6][4]; /* each is an argument, an operator and two operands */
};
struct filter {
    uint64_t default_action, other_abis_action;
    struct reader rules;
};
/* All that CONFIGURE has. The last three are empty in a container that is itself the sandbox. */
struct setup {
    struct configuration configuration;
    uint64_t filter_count;
    struct filter filters[8];
    struct hosting hosting;
    char **masked_paths, **kept_mounts; /* from malloc */
};
struct script {
    struct reader reader;
    const char *start;
    uint64_t tags;
};
struct operation {
    uint64_t offset, kind, tag;
    struct reader body;
};
struct task {
    struct task_settings settings;
    const char *directory;
    char **candidates, **argv, **environment; /* from malloc */
    struct bytes input;
};
struct archive_entry {
    uint64_t mode, mtime_ns;
    const char *path;
    struct bytes content;
};

/* wire.c: these only read. What they yield points into the bytes that they were given. */
bool header_valid(struct header header);
struct setup read_setup(struct reader *body);
struct rule read_rule(struct reader *rules);
struct script script_of(struct bytes bytes);
struct operation read_operation(struct script *script);
struct task read_task(struct reader *body);
struct bytes read_order(struct reader *body, struct order *order);
struct archive_entry read_entry(struct reader *archive);

/* reply.c */
extern uint32_t current_plan;
void reply(enum reply kind, uint32_t tag, const void *data, size_t size);
void reply_flush(void);
void reply_hand_over(int channel);
bool reply_take_over(int channel);
