/* A plan's process: it owns the workspace, and carries out the server's scripts in order. After the
 * plan's last script it makes a new workspace, and serves the next plan.
 *
 * A script is a list of operations, each a kind, a tag and a body. Replies carry the tag, and an
 * operation that fails cancels later ones with the same tag: a task whose files could not be
 * written is not run.
 */
#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_RUNNING 1024

static uid_t uid;
static int workspace, scratch;
static int spare; /* the channel to a supervisor made ahead of its task, or 0 */
static int running[MAX_RUNNING];
static size_t running_count;

static int mount_tmpfs(const char *path, const char *mode)
{
    char options[192];
    snprintf(options, sizeof options, "%s,mode=%s,uid=%u,gid=%u", container.workspace_options, mode,
             uid, uid);
    must(mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV, options));
    return must(open(path, O_DIRECTORY | O_CLOEXEC));
}

static int new_supervisor(void)
{
    static uint64_t made;
    int channel;
    made++;
    reply_flush(); /* or the supervisor would inherit these bytes, and send them again */
    pid_t pid = spawn_with_channel(CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWIPC, &channel);
    if (pid < 0)
        die("starting a supervisor");
    if (!pid)
        task_main(channel, uid, made);
    return channel;
}

static void start_task(int script, uint64_t offset)
{
    errno = E2BIG;
    if (running_count == MAX_RUNNING)
        die("starting a task");
    int supervisor = spare ? spare : new_supervisor();
    spare = 0;
    running[running_count++] = supervisor;
    if (!send_file(supervisor, script, offset))
        die("passing on a task");
}

static void await_tasks(void)
{
    while (running_count) {
        int supervisor = running[--running_count];
        errno = EPIPE;
        if (!reply_take_over(supervisor))
            die("a supervisor ended without a report");
        close(supervisor);
    }
}

/* A snapshot is two archives, each after its size: the workspace's, and that of /tmp. */
static int replace(struct reader snapshot)
{
    int roots[] = {workspace, scratch}, error = 0;
    for (size_t i = 0; i < COUNT(roots) && !error; i++)
        if (!(error = files_clear(roots[i])))
            error = files_unpack(roots[i], reader_of(read_bytes(&snapshot)), uid);
    return error;
}

static int write_snapshot(int snapshot, struct reader *body)
{
    struct packing packing;
    read_into(body, &packing, sizeof packing);
    int roots[] = {workspace, scratch}, error = packing.empties_tmp ? files_clear(scratch) : 0;
    for (size_t i = 0; i < COUNT(roots) && !error; i++) {
        uint64_t size, start = must(lseek(snapshot, sizeof size, SEEK_CUR));
        /* A tmpfs holds files in whole pages, and a snapshot has to fit when it is restored. */
        error = files_pack(roots[i], snapshot, &packing.room_bytes, packing.in_pages ? getpagesize() : 1);
        size = must(lseek(snapshot, 0, SEEK_CUR)) - start;
        must(pwrite(snapshot, &size, sizeof size, start - sizeof size));
    }
    return error;
}

static int restore(struct reader *body)
{
    struct bytes archive = map_kept(read_number(body));
    int error = replace(reader_of(archive));
    unmap(archive);
    return error;
}

static int save(uint32_t tag, struct reader *body)
{
    int snapshot = open_kept(read_number(body), O_WRONLY | O_CREAT | O_EXCL);
    int error = write_snapshot(snapshot, body);
    uint64_t size = must(lseek(snapshot, 0, SEEK_CUR));
    close(snapshot);
    reply(DATA, tag, &size, sizeof size);
    return error;
}

/* Adds a piece to a kept file. */
static int keep(struct reader *body)
{
    int file = open_kept(read_number(body), O_WRONLY | O_CREAT | O_APPEND);
    if (!write_all(file, body->at, body->left))
        die("keeping data");
    close(file);
    return 0;
}

/* The workspace gets a copy, so that no task has a way to the kept file. */
static int fill(struct reader *body)
{
    struct bytes content = map_kept(read_number(body));
    int error = files_write(workspace, read_text(body), content, uid);
    unmap(content);
    return error;
}

static void reply_with_archive(uint32_t tag, int archive)
{
    struct bytes content = map_file(archive);
    close(archive);
    reply(DATA, tag, content.data, content.size);
    unmap(content);
}

static int pack(uint32_t tag, struct reader *body)
{
    int snapshot = must(memfd_create("snapshot", MFD_CLOEXEC));
    int error = write_snapshot(snapshot, body);
    reply_with_archive(tag, snapshot);
    return error;
}

static int collect(uint32_t tag, struct reader *body)
{
    struct collecting collecting;
    read_into(body, &collecting, sizeof collecting);
    int archive = must(memfd_create("archive", MFD_CLOEXEC));
    files_collect(workspace, read_text(body), archive, collecting.max_bytes, collecting.skipped_modes);
    reply_with_archive(tag, archive);
    return 0;
}

static int get(uint32_t tag, struct reader *body)
{
    uint64_t max_bytes = read_number(body);
    char **paths = read_texts(body);
    int archive = must(memfd_create("archive", MFD_CLOEXEC));
    files_pick(workspace, paths, archive, max_bytes);
    reply_with_archive(tag, archive);
    free(paths);
    return 0;
}

static int operate_on_files(uint64_t operation, uint32_t tag, struct reader *body)
{
    await_tasks();
    switch (operation) {
    case RESTORE: return restore(body);
    case REPLACE: return replace(*body);
    case PUT: return files_unpack(workspace, *body, uid);
    case GET: return get(tag, body);
    case COLLECT: return collect(tag, body);
    case PACK: return pack(tag, body);
    case SAVE: return save(tag, body);
    case KEEP: return keep(body);
    case FILL: return fill(body);
    }
    errno = EPROTO;
    die("operation %" PRIu64, operation);
}

void plan_run_script(int fd)
{
    struct bytes whole = map_file(fd);
    if (!whole.size)
        return;
    static bool failed[MAX_TAGS];
    struct script script = script_of(whole);
    for (uint64_t tag = 0; tag < MIN(script.tags, MAX_TAGS); tag++)
        failed[tag] = false;
    while (script.reader.left) {
        struct operation operation = read_operation(&script);
        uint64_t tag = operation.tag, error = 0;
        errno = EPROTO;
        if (script.reader.broken)
            die("reading a script");
        if (failed[tag])
            continue;
        if (operation.kind == RUN && container.is_sandbox)
            task_run_in_place(uid, fd, operation.offset);
        else if (operation.kind == RUN)
            start_task(fd, operation.offset);
        else
            error = operate_on_files(operation.kind, tag, &operation.body);
        if (error) {
            failed[tag] = true;
            reply(FAILED, tag, &error, sizeof error);
            reply(FAILED, tag, files_culprit, strlen(files_culprit));
        }
    }
    await_tasks();
    reply(DONE, 0, "", 0);
    reply_flush();
    unmap(whole);
}

void plan_adopt(void)
{
    uid = container.first_uid;
    container.kept = open(MEETING_PLACE, O_DIRECTORY | O_CLOEXEC); /* only a joined task's container has one */
    scratch = must(open("/tmp", O_DIRECTORY | O_CLOEXEC));
    workspace = must(open(WORKSPACE, O_DIRECTORY | O_CLOEXEC));
}

static void make_sandbox(void)
{
    if (!container.share_network)
        network_renew();
    scratch = mount_tmpfs("/tmp", "1777");
    workspace = mount_tmpfs(WORKSPACE, "755");
    must(mount(WORKSPACE, WORKSPACE_ALIAS, NULL, MS_BIND, NULL));
}

static void dismiss_spare(void)
{
    if (spare)
        close(spare);
    spare = 0;
}

/* No task is left by now: a supervisor reports only when it has reaped all of its namespace. */
static void discard_sandbox(void)
{
    dismiss_spare();
    close(scratch);
    close(workspace);
    must(umount2(WORKSPACE_ALIAS, MNT_DETACH));
    must(umount2(WORKSPACE, MNT_DETACH));
    must(umount2("/tmp", MNT_DETACH));
}

void plan_main(int channel)
{
    uid = container.first_uid + current_plan;
    container.last_fd = container.orders = channel; /* a live task's supervisor reads it while this process waits */
    signal(SIGCHLD, SIG_IGN); /* the kernel reaps the supervisors */
    must(unshare(CLONE_NEWNS));
    make_sandbox();
    spare = new_supervisor();

    uint64_t is_last;
    for (int script; (script = receive_file(channel, &is_last)) >= 0;) {
        plan_run_script(script);
        close(script);
        if (is_last) {
            discard_sandbox();
            make_sandbox();
        }
        if (!spare)
            spare = new_supervisor();
    }

    dismiss_spare();
    wait(NULL); /* until every supervisor has removed its cgroup */
    _exit(0);
}
