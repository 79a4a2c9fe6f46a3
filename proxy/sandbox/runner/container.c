/* What is done once, at the container's start, so that every plan inherits it. */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <malloc.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct container container;

/* A file system that no path leads to: only this descriptor reaches it. */
static int hidden_directory(void)
{
    must(mount("kept", "/tmp", "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=700,size=0"));
    int directory = must(open("/tmp", O_DIRECTORY | O_CLOEXEC));
    must(umount2("/tmp", MNT_DETACH));
    return directory;
}

int open_kept(uint64_t number, int flags)
{
    char name[24];
    snprintf(name, sizeof name, "%" PRIu64, number);
    return must(openat(container.kept, name, flags | O_CLOEXEC, 0600));
}

struct bytes map_kept(uint64_t number)
{
    int file = open_kept(number, O_RDONLY);
    struct bytes content = map_file(file);
    close(file);
    return content;
}

/* Docker leaves the file empty in a container that is on no network. */
static void name_localhost(void)
{
    static const char hosts[] = "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n";
    must(mount("hosts", "/tmp", "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL));
    int file = must(open("/tmp/hosts", O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
    if (!write_all(file, hosts, strlen(hosts)))
        die("writing the hosts file");
    close(file);
    must(mount(NULL, "/tmp", NULL, MS_REMOUNT | MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL));
    must(mount("/tmp/hosts", "/etc/hosts", NULL, MS_BIND, NULL));
    must(umount2("/tmp", MNT_DETACH));
}

static bool is_among(const char *path, char **paths)
{
    while (*paths && strcmp(*paths, path))
        paths++;
    return *paths;
}

/* Whatever else Docker mounted (/sys, /dev/shm, /dev/mqueue, /dev/pts, an image's volumes) would
 * be shared between plans. Fewer mounts also make each new mount namespace cheaper. */
static void detach_mounts(char **kept)
{
    FILE *table = setmntent("/proc/self/mounts", "r");
    if (!table)
        die("reading the mount table");
    char **doomed = NULL;
    size_t count = 0;
    for (struct mntent *entry; (entry = getmntent(table));) {
        if (is_among(entry->mnt_dir, kept))
            continue;
        if (!(doomed = reallocarray(doomed, count + 1, sizeof *doomed)) || !(doomed[count++] = strdup(entry->mnt_dir)))
            die("listing mounts");
    }
    endmntent(table);
    while (count--) {
        if (umount2(doomed[count], MNT_DETACH) < 0 && errno != EINVAL && errno != ENOENT)
            die("detaching %s", doomed[count]);
        free(doomed[count]);
    }
    free(doomed);
    must(rmdir("/dev/shm"));
    must(symlink("/tmp", "/dev/shm"));
    must(mount(NULL, "/dev", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID, NULL));
}

/* The runner keeps the capabilities that it has, but nothing that it starts can gain one. */
static void limit_capabilities(void)
{
    for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; capability++)
        must(prctl(PR_CAPBSET_DROP, capability));
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    must(syscall(SYS_capget, &header, sets));
    sets[0].inheritable = sets[1].inheritable = 0;
    must(syscall(SYS_capset, &header, sets));
}

static void prepare_for_plans(struct hosting hosting, char **kept_mounts)
{
    container.share_network = hosting.share_network;
    snprintf(container.workspace_options, sizeof container.workspace_options,
             "size=%" PRIu64 ",nr_inodes=%" PRIu64, hosting.workspace_bytes, hosting.workspace_files);

    must(unshare(CLONE_NEWNS));
    must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
    cgroup_prepare(hosting.memory_bytes, hosting.pids, hosting.live_memory_bytes);
    container.proc = must(open("/proc", O_DIRECTORY | O_CLOEXEC));
    container.own_network = must(open("/proc/self/ns/net", O_CLOEXEC));
    container.tasks_network = must(fcntl(container.own_network, F_DUPFD_CLOEXEC, 0));
    container.last_fd = container.kept = hidden_directory();
    if (!container.share_network)
        name_localhost();
    detach_mounts(kept_mounts);
}

void container_prepare(const struct setup *setup)
{
    container.is_sandbox = setup->configuration.is_sandbox;
    container.first_uid = setup->configuration.first_uid;
    container.masked_paths = setup->masked_paths;
    policy_compile(setup);

    struct rlimit files;
    must(getrlimit(RLIMIT_NOFILE, &files));
    files.rlim_cur = files.rlim_max;
    must(setrlimit(RLIMIT_NOFILE, &files));
    /* One byte is too small for a core file and, unlike zero, also keeps a host's crash handler away. */
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1}) < 0)
        die("setting the core limit to 1 byte");
    umask(022);

    if (container.is_sandbox)
        cgroup_adopt();
    else
        prepare_for_plans(setup->hosting, setup->kept_mounts);
    limit_capabilities();
    policy_confine_runner();
    malloc_trim(0); /* what libseccomp used would be copied at every fork */
}
