/* Files into and out of a workspace, as an archive: entries of mode, mtime, path and content.
 *
 * The runner does this as root, in a tree that tasks have had their hands on. So it happens only
 * while none of the plan's tasks runs, beneath a directory descriptor, and through no symlink.
 */
#include "runner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_DEPTH 128
#define BILLION 1000000000ull

char files_culprit[PATH_MAX];

static int open_beneath(int root, const char *path, int flags)
{
    struct open_how how = {
        .flags = flags | O_CLOEXEC | O_NONBLOCK,
        .mode = flags & O_CREAT ? 0600 : 0,
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV,
    };
    return syscall(SYS_openat2, root, path, &how, sizeof how);
}

static int open_regular(int root, const char *path, int flags, struct stat *status)
{
    int fd = open_beneath(root, path, flags);
    if (fd < 0)
        return -1;
    must(fstat(fd, status));
    if (S_ISREG(status->st_mode))
        return fd;
    close(fd);
    errno = S_ISDIR(status->st_mode) ? EISDIR : ENXIO;
    return -1;
}

static int close_with(int fd, bool succeeded)
{
    int error = succeeded ? 0 : errno;
    close(fd);
    return error;
}

static int write_regular(int root, const struct entry *entry, uid_t owner)
{
    struct stat status;
    int fd = open_regular(root, entry->path, O_WRONLY | O_CREAT | O_TRUNC, &status);
    if (fd < 0)
        return errno;
    struct timespec mtime = {entry->mtime_ns / BILLION, entry->mtime_ns % BILLION};
    return close_with(fd, write_all(fd, entry->content.data, entry->content.size) &&
                              !fchown(fd, owner, owner) && !fchmod(fd, entry->mode & 0777) &&
                              (!entry->mtime_ns || !futimens(fd, (struct timespec[]){mtime, mtime})));
}

static int make_special(int root, const struct entry *entry, uid_t owner)
{
    char parent_path[PATH_MAX], target[PATH_MAX];
    const char *slash = strrchr(entry->path, '/'), *name = slash ? slash + 1 : entry->path;
    snprintf(parent_path, sizeof parent_path, "./%.*s", (int)(name - entry->path), entry->path);
    snprintf(target, sizeof target, "%.*s", (int)entry->content.size, entry->content.data);
    int parent = open_beneath(root, parent_path, O_DIRECTORY);
    if (parent < 0)
        return errno;

    mode_t mask = umask(0);
    int made = S_ISDIR(entry->mode)   ? mkdirat(parent, name, entry->mode & 0777)
               : S_ISLNK(entry->mode) ? symlinkat(target, parent, name)
                                      : mknodat(parent, name, entry->mode & (S_IFMT | 0777), 0);
    umask(mask);
    if (made < 0) /* if what is there is no directory, the next entry beneath it fails */
        return close_with(parent, errno == EEXIST && S_ISDIR(entry->mode));
    return close_with(parent, !fchownat(parent, name, owner, owner, AT_SYMLINK_NOFOLLOW));
}

int files_unpack(int root, struct reader archive, uid_t owner)
{
    while (archive.left) {
        struct entry entry = read_entry(&archive);
        snprintf(files_culprit, sizeof files_culprit, "%s", entry.path);
        if (archive.broken)
            return EPROTO;
        int error = (S_ISREG(entry.mode) ? write_regular : make_special)(root, &entry, owner);
        if (error)
            return error;
    }
    return 0;
}

struct walk {
    /* Called for a directory before its entries if `directories_first`, and otherwise after. */
    int (*visit)(struct walk *walk, int parent, const char *name, const struct stat *status);
    bool directories_first;
    int archive;
    uint64_t room, block_bytes;
    mode_t skipped_modes; /* a regular file with any of these bits is left out */
    int error; /* the first; the walk goes on without the entry that caused it */
    char path[PATH_MAX];
};

static bool note(struct walk *walk, int error)
{
    if (error && !walk->error) {
        walk->error = error;
        strcpy(files_culprit, walk->path);
    }
    return !error;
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
        if (walk->directories_first && !note(walk, walk->visit(walk, dirfd(listing), child, &status)))
            continue;
        if (S_ISDIR(status.st_mode))
            descend(walk, dirfd(listing), child, depth + 1);
        if (!walk->directories_first)
            note(walk, walk->visit(walk, dirfd(listing), child, &status));
    }
    walk->path[length] = 0;
    closedir(listing);
}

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

/* Sparse files and hard links count in full, so the archive is bounded whatever the tree holds. */
static int pack_entry(struct walk *walk, int parent, const char *name, const struct stat *status)
{
    bool regular = S_ISREG(status->st_mode), link = S_ISLNK(status->st_mode);
    if (regular && status->st_mode & walk->skipped_modes)
        return 0;
    uint64_t size = regular || link ? status->st_size : 0;
    uint64_t cost = 4 * sizeof size + strlen(walk->path) + 1 + roundup(size, walk->block_bytes);
    if (cost > walk->room)
        return EFBIG;
    walk->room -= cost;

    append_head(walk->archive, status->st_mode, status->st_mtim.tv_sec * BILLION + status->st_mtim.tv_nsec,
                walk->path, size);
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

int files_pack(int root, int archive, uint64_t max_bytes, uint64_t block_bytes, mode_t skipped_modes)
{
    struct walk walk = {pack_entry, .directories_first = true, .archive = archive, .room = max_bytes,
                        .block_bytes = block_bytes, .skipped_modes = skipped_modes};
    descend(&walk, root, ".", 0);
    return walk.error;
}

static int remove_entry(struct walk *walk, int parent, const char *name, const struct stat *status)
{
    (void)walk;
    return unlinkat(parent, name, S_ISDIR(status->st_mode) ? AT_REMOVEDIR : 0) < 0 ? errno : 0;
}

int files_clear(int root)
{
    struct walk walk = {.visit = remove_entry};
    descend(&walk, root, ".", 0);
    return walk.error;
}
