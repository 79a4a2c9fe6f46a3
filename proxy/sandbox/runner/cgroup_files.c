/* A cgroup's files, by their names on v1 and on v2. */
#include "cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    enum controller controller;
    const char *v1, *v2;
} files[FILES] = {
    [MEMORY_MAX] = {MEMORY, "memory.limit_in_bytes", "memory.max"},
    [SWAP_MAX] = {MEMORY, "memory.memsw.limit_in_bytes", "memory.swap.max"},
    [PIDS_MAX] = {PIDS, "pids.max", "pids.max"},
    [CPU_QUOTA] = {CPU, "cpu.cfs_quota_us", "cpu.max"},
    [CPU_PERIOD] = {CPU, "cpu.cfs_period_us", ""},
    [CPU_USED] = {CPUACCT, "cpuacct.usage", "cpu.stat"},
    [CPU_STAT] = {CPU, "cpu.stat", "cpu.stat"},
    [MEMORY_PEAK] = {MEMORY, "memory.max_usage_in_bytes", "memory.peak"},
    [MEMORY_STAT] = {MEMORY, "memory.stat", "memory.stat"},
    [MEMORY_EVENTS] = {MEMORY, "memory.oom_control", "memory.events"},
    [PIDS_USED] = {PIDS, "pids.current", "pids.current"},
    [PIDS_PEAK] = {PIDS, "pids.peak", "pids.peak"},
    [PIDS_EVENTS] = {PIDS, "pids.events", "pids.events"},
    [MEMORY_USED] = {MEMORY, "memory.usage_in_bytes", "memory.current"},
    [MEMORY_HITS] = {MEMORY, "memory.failcnt", "memory.events"},
    [SWAP_HITS] = {MEMORY, "memory.memsw.failcnt", ""},
};

int own_cgroup[CONTROLLERS];
static int opened[FILES]; /* 0 until its first use, and -1 if the kernel lacks it */

const char *file_name(enum file file)
{
    return V2 ? files[file].v2 : files[file].v1;
}

int file_open(enum file file)
{
    int access = file <= LAST_LIMIT ? O_WRONLY : O_RDONLY;
    errno = ENOENT;
    if (!opened[file])
        opened[file] = openat(own_cgroup[files[file].controller], file_name(file), access | O_CLOEXEC);
    if (opened[file] < 0 && errno != ENOENT)
        die("opening the cgroup's %s", file_name(file));
    return opened[file];
}

void file_close_all(void)
{
    for (int file = 0; file < FILES; file++) {
        if (opened[file] > 0)
            close(opened[file]);
        opened[file] = 0;
    }
}

void file_write(enum file file, uint64_t value, uint64_t second_value)
{
    char text[48];
    int size = snprintf(text, sizeof text, second_value ? "%" PRIu64 " %" PRIu64 : "%" PRIu64, value, second_value);
    if (file_open(file) < 0 || write(opened[file], text, size) < 0)
        die("setting the cgroup's %s to %s", file_name(file), text);
}

/* The file's text after a newline, so that every key has one before it. Valid until the next call. */
const char *file_text(int fd)
{
    static char text[8192] = "\n";
    ssize_t size = fd < 0 ? 0 : pread(fd, text + 1, sizeof text - 2, 0);
    text[size < 0 ? 1 : 1 + size] = 0;
    return text;
}

uint64_t file_field(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found && text[1] ? strtoull(found + strlen(key), NULL, 10) : UNKNOWN;
}

uint64_t file_optional(enum file file)
{
    return file_field(file_text(file_open(file)), "\n");
}

uint64_t file_required(enum file file, const char *key)
{
    uint64_t value = file_field(file_text(file_open(file)), key);
    if (value == UNKNOWN)
        die("reading the cgroup's %s", file_name(file));
    return value;
}
