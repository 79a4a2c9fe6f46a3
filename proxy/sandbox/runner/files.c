/* Files into a workspace, from an archive: entries of mode, mtime, path and content.
 *
 * The runner does this as root, in a tree that tasks have had their hands on. So it happens only
 * while none of the plan's tasks runs, beneath a directory descriptor, and through no symlink.
 */
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

char files_culprit[PATH_MAX];

int open_beneath(int root, const char *path, int flags)
{
    struct open_how how = {
        .flags = flags | O_CLOEXEC | O_NONBLOCK,
        .mode = flags & O_CREAT ? 0600 : 0,
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV,
    };
    return syscall(SYS_openat2, root, path, &how, sizeof how);
}

int open_regular(int root, const char *path, int flags, struct stat *status)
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

/* Yields the time twice, for access and for modification. */
static const struct timespec *times_of(const struct archive_entry *entry, struct timespec times[2])
{
    int64_t ns = entry->mtime_ns, before_1970 = ns % BILLION < 0;
    times[0] = times[1] = (struct timespec){ns / BILLION - before_1970, ns % BILLION + before_1970 * BILLION};
    return times;
}

static bool stamp(int fd, const struct archive_entry *entry)
{
    struct timespec times[2];
    return !fchmod(fd, entry->mode & KEPT_MODES) &&
           (entry->mtime_ns == NO_TIME || !futimens(fd, times_of(entry, times)));
}

static int write_regular(int root, const struct archive_entry *entry, uid_t owner)
{
    struct stat status;
    int fd = open_regular(root, entry->path, O_WRONLY | O_CREAT | O_TRUNC, &status);
    if (fd < 0)
        return errno;
    return close_with(fd, write_all(fd, entry->content.data, entry->content.size) &&
                              !fchown(fd, owner, owner) && stamp(fd, entry));
}

static int open_parent(int root, const char *path, const char **name)
{
    char parent[PATH_MAX];
    const char *slash = strrchr(path, '/');
    *name = slash ? slash + 1 : path;
    snprintf(parent, sizeof parent, "./%.*s", (int)(*name - path), path);
    return open_beneath(root, parent, O_DIRECTORY);
}

static int make_hard_link(int root, const char *target, int parent, const char *name)
{
    const char *target_name;
    int target_parent = open_parent(root, target, &target_name);
    return target_parent < 0 ? errno : close_with(target_parent, !linkat(target_parent, target_name, parent, name, 0));
}

static int make_special(int root, const struct archive_entry *entry, uid_t owner)
{
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%.*s", (int)entry->content.size, entry->content.data);
    const char *name;
    int parent = open_parent(root, entry->path, &name);
    if (parent < 0)
        return errno;
    if (entry->mode == HARD_LINK)
        return close_with(parent, !(errno = make_hard_link(root, target, parent, name)));

    mode_t mask = umask(0);
    int made = S_ISDIR(entry->mode)   ? mkdirat(parent, name, entry->mode & KEPT_MODES)
               : S_ISLNK(entry->mode) ? symlinkat(target, parent, name)
                                      : mknodat(parent, name, entry->mode & (S_IFMT | KEPT_MODES), 0);
    umask(mask);
    if (made < 0) /* if what is there is no directory, the next entry beneath it fails */
        return close_with(parent, errno == EEXIST && S_ISDIR(entry->mode));
    struct timespec times[2];
    return close_with(parent, !fchownat(parent, name, owner, owner, AT_SYMLINK_NOFOLLOW) &&
                                  (entry->mtime_ns == NO_TIME ||
                                   !utimensat(parent, name, times_of(entry, times), AT_SYMLINK_NOFOLLOW)));
}

static int unpack_entry(int root, const struct archive_entry *entry, uid_t owner)
{
    if (S_ISREG(entry->mode))
        return write_regular(root, entry, owner);
    if (!S_ISDIR(entry->mode) || entry->mtime_ns == NO_TIME)
        return make_special(root, entry, owner);
    /* A directory comes again after what it holds, with its time. */
    int fd = open_beneath(root, entry->path, O_DIRECTORY);
    return fd < 0 ? errno : close_with(fd, stamp(fd, entry));
}

int files_unpack(int root, struct reader archive, uid_t owner)
{
    while (archive.left) {
        struct archive_entry entry = read_entry(&archive);
        snprintf(files_culprit, sizeof files_culprit, "%s", entry.path);
        int error = archive.broken ? EPROTO : unpack_entry(root, &entry, owner);
        if (error)
            return error;
    }
    return 0;
}

int files_write(int root, const char *path, struct bytes content, uid_t owner)
{
    snprintf(files_culprit, sizeof files_culprit, "%s", path);
    return write_regular(root, &(struct archive_entry){S_IFREG | 0644, NO_TIME, path, content}, owner);
}
