/* The runner is the first process of a warm container. It gives each task a fresh sandbox.
 *
 *   router (main.c)            reads the server's frames; one for the container
 *     plan (plan.c)            new PID, mount and network namespaces; serves one plan after another
 *       supervisor (task.c)    new PID, mount and IPC namespaces; watches one task
 *         program (program.c)  in the task's cgroup, unprivileged, under seccomp
 *
 * A container that may make no namespace or cgroup is itself the sandbox (`container.is_sandbox`): one
 * process is then the plan and the supervisor, and Docker has set the limits.
 *
 * It is only mechanism: limits, syscall rules and the meaning of an ending are the server's.
 */
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "wire.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define WORKSPACE "/box"
#define WORKSPACE_ALIAS "/faber"
#define MEETING_PLACE "/run/joint"

/* system.c */
void complain(const char *what);
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define must(call) checked((call), #call)
long checked(long result, const char *call);
uint64_t clock_us(clockid_t clock);
bool write_all(int fd, const void *data, size_t size);
struct header receive_frame(char payload[MAX_COMMAND_BYTES]);
void *allocate(size_t size, int sharing);
struct bytes map_file(int fd);
void unmap(struct bytes mapping);
pid_t spawn(uint64_t flags, int cgroup_fd);
pid_t spawn_with_channel(uint64_t flags, int *channel);
bool send_file(int channel, int fd, uint64_t number);
int receive_file(int channel, uint64_t *number);
int watch_children(void);

/* container.c */
extern struct container {
    uint64_t is_sandbox, first_uid, share_network;
    char workspace_options[96];
    char **masked_paths;
    int kept, proc; /* directories that no path leads to; the first has snapshots and stored data, by number */
    int own_network, tasks_network; /* namespaces; each plan puts its own in place of the second */
    int orders; /* where those for a live task come: the plan's channel, or else stdin */
    int last_fd; /* descriptors up to this one are shared by all of the runner's processes */
} container;
void container_prepare(const struct setup *setup);
int open_kept(uint64_t number, int flags);
struct bytes map_kept(uint64_t number);

/* policy.c */
void policy_compile(const struct setup *setup);
void policy_confine_runner(void);
bool policy_apply(uint64_t profile);

/* cgroup.c */
extern uint64_t cgroup_version;
/* Counts the plans opened, and names their cgroups. A plan's number is used again, and a cgroup that
 * outlived its supervisor would then pass its counters to a stranger. */
extern uint64_t plan_serial;
void cgroup_prepare(uint64_t memory_bytes, uint64_t pids, uint64_t live_memory_bytes);
void cgroup_adopt(void);
void cgroup_create(uint64_t task);
void cgroup_move_to_live(void);
void cgroup_limit(const struct cgroup_limits *limits);
pid_t cgroup_spawn(void);
void cgroup_remove(void);
bool cgroup_sweep(bool (*is_open)(uint64_t serial));

/* cgroup_usage.c */
struct threads {
    bool runnable; /* whether any is on a CPU or waiting for one */
    uint64_t count, ran_ns, delayed_ns; /* the times are 0 if the kernel keeps none */
};
uint64_t cgroup_cpu_us(void);
uint64_t cgroup_busiest_cpu_us(void);
uint64_t cgroup_memory(void);
uint64_t cgroup_pids(void);
uint64_t cgroup_oom_kills(void);
struct threads cgroup_threads(void);
bool task_is_busy(void);
struct cgroup_usage cgroup_usage(void);

/* waiting.c */
uint64_t newest_thread(void);
uint64_t waited_us(uint64_t now_us, uint64_t cpu_us);

/* files.c and walk.c: an int is 0 or an errno, with the path at fault in `files_culprit`. */
extern char files_culprit[];
int files_unpack(int root, struct reader archive, uid_t owner);
int files_write(int root, const char *path, struct bytes content, uid_t owner);
/* Packs a tree so that unpacking makes it again. Each file takes from `room` in whole blocks. */
int files_pack(int root, int archive, uint64_t *room, uint64_t block_bytes);
int files_clear(int root);
/* Packs the named files. One that cannot be read has an errno in place of its mode. */
void files_pick(int root, char **paths, int archive, uint64_t max_bytes);
/* The same for all files in a folder, less those with any of `skipped_modes`. A last number counts those that
 * were left out after the room for their names ran out. */
void files_collect(int root, const char *folder, int archive, uint64_t max_bytes, mode_t skipped_modes);

/* network.c */
void network_renew(void);

/* plan.c */
_Noreturn void plan_main(int channel);
void plan_adopt(void);
void plan_run_script(int script);

/* task.c. Each supervisor has one task, so this state and all that follows is its own. */
extern struct program {
    struct task task;
    uid_t uid;
    int streams[3];
} program;
extern const struct task_settings *const settings;
extern uint32_t task_tag;
_Noreturn void task_main(int channel, uid_t uid, uint64_t number);
void task_run_in_place(uid_t uid, int script, uint64_t offset);

/* streams.c */
extern struct output {
    int fd;
    char *data;
    uint64_t size; /* one more than the limit if it overflowed */
} outputs[2];
/* Bytes on their way into a pipe that may be full: a live task's stdin, or that of a recorded task's peer. */
extern struct feed {
    int fd;
    struct bytes left;
} feed;
void open_pipe(int ends[2]);
int nonblocking(int fd);
void feed_with(struct bytes bytes);
void feed_write(void);
void streams_prepare(void);
void streams_load(void);
void streams_replace(int stream, int fd);
int streams_readable(int stream);
bool streams_collect(int stream);
bool overflowed(int stream);
void streams_finish(void);

/* console.c */
void console_open(void);
bool console_has_room(void);
void console_send(const void *piece, size_t size);
void console_acknowledge(void);
void console_obey(pid_t first);

/* joint.c */
extern struct joint {
    int notes, drain; /* the first until the peer has ended, and the second from then on; or else -1 */
    bool withholds_end, told_of_end;
} joint;
void joint_open(void);
uint64_t joint_waited_us(uint64_t cpu_us, uint64_t waited);
bool joint_hear(void);
void joint_drain(void);
void joint_release(int children, pid_t first);
void joint_close(uint64_t exit_code);

/* program.c */
/* Memory that the program shares with its supervisor until it execs. */
struct launch {
    uint64_t failed_stage, error, started_us, setup_cpu_us;
};
_Noreturn void program_exec(struct launch *launch);
