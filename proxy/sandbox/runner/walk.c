/* Files out of a workspace: into an archive, or away. What files.c says of the tree holds here too. */
#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MAX_DEPTH 128
#define NAMES_BYTES 65536 /* for the entries that say what was left out */

struct walk;
typedef int visitor(struct walk *walk, int parent, const char *name, const struct stat *status);

struct walk {
    visitor *before, *after; /* a directory's entries come between the two */
    int archive;
    uint64_t room, block_bytes;
    mode_t skipped_modes;
    uint64_t names_room, unnamed;
    void *linked; /* a tree of the files so far that have several names */
    int error;    /* the first; the walk goes on without the entry that caused it */
    char path[PATH_MAX];
};

static void append_head(int archive, uint64_t mode, uint64_t mtime_ns, const char *path, uint64_t size)
{
    uint64_t head[] = {mode, mtime_ns, strlen(path) + 1};
    if (!write_all(archive, head, sizeof head) || !write_all(archive, path, head[2]) ||
        !write_all(archive, &size, sizeof size))
        die("writing an archive");
}

/* Not through a mapping: that would fill a sparse file's holes, and fail in a full workspace. */
static void append_content(int archive, int fd, uint64_t size)
{
    for (ssize_t sent; size; size -= sent)
        if ((sent = sendfile(archive, fd, NULL, size)) <= 0)
            die("copying a file to an archive");
}

static bool take(uint64_t *room, const char *path, uint64_t size)
{
    uint64_t cost = 4 * sizeof size + strlen(path) + 1 + size;
    if (cost > *room)
        return false;
    *room -= cost;
    return true;
}

static bool note(struct walk *walk, int error)
{
    if (!error)
        return true;
    if (!walk->error) {
        walk->error = error;
        strcpy(files_culprit, walk->path);
    }
    if (take(&walk->names_room, walk->path, 0))
        append_head(walk->archive, error, 0, walk->path, 0);
    else
        walk->unnamed++;
    return false;
}

static void descend(struct walk *walk, int parent, const char *name, int depth)
{
    if (!note(walk, depth > MAX_DEPTH ? ENAMETOOLONG : 0))
        return;
    DIR *listing = fdopendir(must(open_beneath(parent, name, O_DIRECTORY)));
    if (!listing)
        die("listing the workspace");
    size_t length = strlen(walk->path), room = sizeof walk->path - length;
    for (struct dirent *entry; (entry = readdir(listing));) {
        const char *child = entry->d_name;
        if (!strcmp(child, ".") || !strcmp(child, ".."))
            continue;
        size_t added = snprintf(walk->path + length, room, "%s%s", length ? "/" : "", child);
        if (!note(walk, added < room ? 0 : ENAMETOOLONG))
            continue;
        struct stat status;
        must(fstatat(dirfd(listing), child, &status, AT_SYMLINK_NOFOLLOW));
        if (walk->before && !note(walk, walk->before(walk, dirfd(listing), child, &status)))
            continue;
        if (S_ISDIR(status.st_mode))
            descend(walk, dirfd(listing), child, depth + 1);
        if (walk->after)
            note(walk, walk->after(walk, dirfd(listing), child, &status));
    }
    walk->path[length] = 0;
    closedir(listing);
}

static uint64_t time_of(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * BILLION + status->st_mtim.tv_nsec;
}

/* Sparse files count in full, so the archive is bounded whatever the tree holds. */
static int append_entry(struct walk *walk, int parent, const char *name, const struct stat *status)
{
    bool regular = S_ISREG(status->st_mode), link = S_ISLNK(status->st_mode);
    uint64_t size = regular || link ? status->st_size : 0;
    if (!take(&walk->room, walk->path, roundup(size, walk->block_bytes)))
        return EFBIG;
    append_head(walk->archive, status->st_mode, S_ISDIR(status->st_mode) ? NO_TIME : time_of(status), walk->path, size);
    if (regular) {
        int fd = must(open_beneath(parent, name, O_RDONLY));
        append_content(walk->archive, fd, size);
        close(fd);
    } else if (link) {
        char target[PATH_MAX];
        if (!write_all(walk->archive, target, must(readlinkat(parent, name, target, sizeof target))))
            die("writing an archive");
    }
    return 0;
}

void files_pick(int root, char **paths, int archive, uint64_t max_bytes)
{
    for (; *paths; paths++) {
        struct stat status;
        int fd = open_regular(root, *paths, O_RDONLY, &status);
        int error = fd < 0 ? errno : (uint64_t)status.st_size > max_bytes ? EFBIG : 0;
        uint64_t size = error ? 0 : status.st_size;
        append_head(archive, error ? (uint64_t)error : status.st_mode, 0, *paths, size);
        append_content(archive, fd, size);
        max_bytes -= size;
        if (fd >= 0)
            close(fd);
    }
}

static int collect_entry(struct walk *walk, int parent, const char *name, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
        return S_ISLNK(status->st_mode) ? ELOOP : ENXIO;
    if (S_ISREG(status->st_mode) && status->st_mode & walk->skipped_modes)
        return ENOEXEC;
    return append_entry(walk, parent, name, status);
}

void files_collect(int root, const char *folder, int archive, uint64_t max_bytes, mode_t skipped_modes)
{
    struct walk walk = {.before = collect_entry, .archive = archive, .room = max_bytes, .block_bytes = 1,
                        .skipped_modes = skipped_modes, .names_room = NAMES_BYTES};
    int top = open_beneath(root, folder, O_DIRECTORY);
    if (top >= 0) {
        descend(&walk, top, ".", 0);
        close(top);
    }
    if (!write_all(archive, &walk.unnamed, sizeof walk.unnamed))
        die("writing an archive");
}

/* Those of the security namespace are the host's labels, which a task cannot set. */
static bool has_attributes(int parent, const char *name)
{
    char names[1024];
    int fd = must(open_beneath(parent, name, O_RDONLY));
    ssize_t size = flistxattr(fd, names, sizeof names);
    bool found = size < 0 && errno != ENOTSUP;
    close(fd);
    for (ssize_t at = 0; at < size; at += strlen(names + at) + 1)
        found |= strncmp(names + at, "security.", strlen("security.")) != 0;
    return found;
}

static bool restorable(int parent, const char *name, const struct stat *status)
{
    bool can_open = S_ISREG(status->st_mode) || S_ISDIR(status->st_mode);
    return !(status->st_mode & ~(S_IFMT | KEPT_MODES)) && status->st_mtim.tv_sec > INT64_MIN / BILLION &&
           status->st_mtim.tv_sec < INT64_MAX / BILLION && !(can_open && has_attributes(parent, name));
}

struct first_name {
    ino_t inode;
    char path[];
};

static int by_inode(const void *a, const void *b)
{
    ino_t left = ((const struct first_name *)a)->inode, right = ((const struct first_name *)b)->inode;
    return (left > right) - (left < right);
}

static void remember_name(struct walk *walk, ino_t inode)
{
    struct first_name *first = malloc(sizeof *first + strlen(walk->path) + 1);
    if (!first)
        die("listing hard links");
    first->inode = inode;
    strcpy(first->path, walk->path);
    if (!tsearch(first, &walk->linked, by_inode))
        die("listing hard links");
}

static int append_hard_link(struct walk *walk, const char *target)
{
    if (!take(&walk->room, walk->path, strlen(target)))
        return EFBIG;
    append_head(walk->archive, HARD_LINK, NO_TIME, walk->path, strlen(target));
    if (!write_all(walk->archive, target, strlen(target)))
        die("writing an archive");
    return 0;
}

static int pack_entry(struct walk *walk, int parent, const char *name, const struct stat *status)
{
    if (!restorable(parent, name, status))
        return ENOTSUP;
    struct first_name **first = tfind(&(struct first_name){status->st_ino}, &walk->linked, by_inode);
    if (first)
        return append_hard_link(walk, (*first)->path);
    int error = append_entry(walk, parent, name, status);
    if (!error && status->st_nlink > 1 && !S_ISDIR(status->st_mode))
        remember_name(walk, status->st_ino);
    return error;
}

static int pack_time(struct walk *walk, int parent, const char *name, const struct stat *status)
{
    (void)parent, (void)name;
    if (!S_ISDIR(status->st_mode))
        return 0;
    if (!take(&walk->room, walk->path, 0))
        return EFBIG;
    append_head(walk->archive, status->st_mode, time_of(status), walk->path, 0);
    return 0;
}

int files_pack(int root, int archive, uint64_t *room, uint64_t block_bytes)
{
    struct walk walk = {pack_entry, pack_time, .archive = archive, .room = *room, .block_bytes = block_bytes};
    descend(&walk, root, ".", 0);
    tdestroy(walk.linked, free);
    struct stat status;
    must(fstat(root, &status));
    strcpy(walk.path, ".");
    note(&walk, restorable(root, ".", &status) ? pack_time(&walk, root, ".", &status) : ENOTSUP);
    *room = walk.room;
    return walk.error;
}

static int remove_entry(struct walk *walk, int parent, const char *name, const struct stat *status)
{
    (void)walk;
    return unlinkat(parent, name, S_ISDIR(status->st_mode) ? AT_REMOVEDIR : 0) < 0 ? errno : 0;
}

int files_clear(int root)
{
    struct walk walk = {.after = remove_entry};
    descend(&walk, root, ".", 0);
    return walk.error;
}
