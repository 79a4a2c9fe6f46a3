/* What the three cgroup files share. Each supervisor has one cgroup, so this state is its own. */
#pragma once
#include "runner.h"

#define V2 (cgroup_version == 2)

enum controller { MEMORY, PIDS, CPU, CPUACCT, CONTROLLERS };

/* Every task uses those before SELDOM, so they are opened ahead of it. */
enum file {
    MEMORY_MAX, SWAP_MAX, PIDS_MAX, CPU_QUOTA, CPU_PERIOD, LAST_LIMIT = CPU_PERIOD,
    CPU_USED, CPU_STAT, MEMORY_PEAK, MEMORY_STAT, MEMORY_EVENTS, PIDS_USED, PIDS_PEAK, PIDS_EVENTS,
    SELDOM, MEMORY_USED = SELDOM, MEMORY_HITS, SWAP_HITS, FILES
};

/* cgroup_files.c */
extern int own_cgroup[CONTROLLERS];
const char *file_name(enum file file);
int file_open(enum file file); /* -1 if the kernel lacks it */
void file_close_all(void);
void file_write(enum file file, uint64_t value, uint64_t second_value);
const char *file_text(int fd);
uint64_t file_field(const char *text, const char *key);
uint64_t file_optional(enum file file);
uint64_t file_required(enum file file, const char *key);

/* cgroup_usage.c */
void cgroup_note_baseline(void);
