/* libFuzzer's way into the runner's parsing. It is linked with wire.c, files.c and walk.c alone, so nothing
 * here can mount, signal or run anything. Each message is copied to a block of its exact size, so that
 * AddressSanitizer sees a read of one byte too many. */
#include "runner.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : die("not so: " #condition))
#define UNCHANGED ((uid_t)-1) /* as an owner */
#define PICK_BYTES 64

static int workspace;

/* In place of system.c's, which exits where libFuzzer needs a crash. */
void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarn(format, arguments);
    abort();
}

long checked(long result, const char *call)
{
    if (result < 0)
        die("%s", call);
    return result;
}

bool write_all(int fd, const void *data, size_t size)
{
    return write(fd, data, size) == (ssize_t)size;
}

static void isolated(void (*parse)(struct bytes), const char *data, size_t size)
{
    char *copy = memcpy(malloc(size), data, size);
    parse((struct bytes){copy, size});
    free(copy);
}

static void require_within(struct bytes whole, struct bytes part)
{
    REQUIRE(!part.size || (part.data >= whole.data && part.size <= whole.size &&
                           (size_t)(part.data - whole.data) <= whole.size - part.size));
}

static void use_text(struct bytes whole, const char *text)
{
    require_within(whole, (struct bytes){text, *text ? strlen(text) + 1 : 0});
}

static void use_texts(struct bytes whole, char **texts)
{
    for (char **text = texts; *text; text++)
        use_text(whole, *text);
    free(texts);
}

/* The runner acts on none of it unless all is whole, and then reads each filter's rules to their end. */
static void parse_setup(struct bytes bytes)
{
    struct reader body = reader_of(bytes);
    struct setup setup = read_setup(&body);
    REQUIRE(setup.filter_count <= COUNT(setup.filters) && !setup.masked_paths == !!setup.configuration.is_sandbox);
    if (setup.masked_paths) {
        use_texts(bytes, setup.masked_paths);
        use_texts(bytes, setup.kept_mounts);
    }
    for (uint64_t i = 0; i < setup.filter_count && !body.broken; i++) {
        struct reader rules = setup.filters[i].rules;
        require_within(bytes, (struct bytes){rules.at, rules.left});
        while (rules.left) {
            struct rule rule = read_rule(&rules);
            REQUIRE(!rules.broken && rule.condition_count <= COUNT(rule.conditions));
            use_text(bytes, rule.call);
        }
    }
}

static void parse_order(struct bytes bytes)
{
    struct reader body = reader_of(bytes);
    struct order order;
    struct bytes input = read_order(&body, &order);
    REQUIRE(body.broken == (bytes.size < sizeof order) && !body.left);
    REQUIRE(body.broken ? !input.size && !order.signal : input.size == bytes.size - sizeof order);
    require_within(bytes, input);
}

static void parse_task(struct bytes bytes)
{
    struct reader body = reader_of(bytes);
    struct task task = read_task(&body);
    REQUIRE(body.broken || !memcmp(&task.settings, bytes.data, sizeof task.settings));
    use_text(bytes, task.directory);
    use_texts(bytes, task.candidates);
    use_texts(bytes, task.argv);
    use_texts(bytes, task.environment);
    require_within(bytes, task.input);
}

/* The runner is root, and no mode stops it. This process is not. */
static void open_up(int parent, const char *name)
{
    struct stat status;
    must(fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW));
    if (!S_ISLNK(status.st_mode))
        must(fchmodat(parent, name, 0700, 0));
    if (!S_ISDIR(status.st_mode))
        return;
    DIR *listing = fdopendir(must(openat(parent, name, O_DIRECTORY)));
    for (struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
            open_up(dirfd(listing), entry->d_name);
    closedir(listing);
}

static void clear(void)
{
    struct stat above;
    must(fstatat(workspace, "..", &above, 0));
    static struct timespec first;
    if (!first.tv_sec)
        first = above.st_mtim;
    REQUIRE(!memcmp(&first, &above.st_mtim, sizeof first)); /* nothing was made beside the workspace */
    REQUIRE(!files_clear(workspace));
}

static char *read_whole(int archive, size_t *size)
{
    *size = must(lseek(archive, 0, SEEK_END));
    char *content = malloc(*size);
    must(pread(archive, content, *size, 0));
    close(archive);
    return content;
}

/* Whatever a path leads to, picking it gives one entry, of that name and within the limit. */
static void pick(const char *path)
{
    int archive = must(memfd_create("archive", 0));
    files_pick(workspace, (char *[]){(char *)path, NULL}, archive, PICK_BYTES);
    size_t size;
    char *picked = read_whole(archive, &size);
    struct reader entries = reader_of((struct bytes){picked, size});
    struct archive_entry entry = read_entry(&entries);
    REQUIRE(!entries.broken && !entries.left && !strcmp(entry.path, path) && entry.content.size <= PICK_BYTES);
    free(picked);
}

/* Whatever the folder leads to, the result is whole entries within the limit, and a last number. Returns their count. */
static size_t collect(const char *folder, struct collecting collecting)
{
    int archive = must(memfd_create("archive", 0));
    files_collect(workspace, folder, archive, collecting.max_bytes, collecting.skipped_modes);
    size_t size;
    char *collected = read_whole(archive, &size);
    REQUIRE(size >= sizeof(uint64_t));
    struct reader entries = reader_of((struct bytes){collected, size - sizeof(uint64_t)});
    size_t count = 0;
    for (; entries.left; count++) {
        struct archive_entry entry = read_entry(&entries);
        REQUIRE(!entries.broken);
        REQUIRE(!S_ISREG(entry.mode) || entry.content.size <= collecting.max_bytes);
    }
    free(collected);
    return count;
}

/* What the runner packs of the result must unpack again, as a snapshot has to. */
static void parse_archive(struct bytes bytes)
{
    struct reader entries = reader_of(bytes);
    size_t whole = 0;
    while (entries.left) {
        struct archive_entry entry = read_entry(&entries);
        use_text(bytes, entry.path);
        require_within(bytes, entry.content);
        whole += !entries.broken;
    }
    if (!whole)
        return;
    int error = files_unpack(workspace, reader_of(bytes), UNCHANGED);
    REQUIRE(error || !entries.broken);
    must(fchmod(workspace, 0700));
    open_up(workspace, ".");
    for (entries = reader_of(bytes); whole; whole--) {
        const char *path = read_entry(&entries).path;
        pick(path);
        collect(path, (struct collecting){PICK_BYTES, 0});
    }

    int archive = must(memfd_create("archive", 0));
    error = files_pack(workspace, archive, &(uint64_t){UINT64_MAX}, 1);
    REQUIRE(!error || error == ENOTSUP); /* a time at the very end of the range */
    clear();
    size_t size;
    char *packed = read_whole(archive, &size);
    REQUIRE(error || !files_unpack(workspace, reader_of((struct bytes){packed, size}), UNCHANGED));
    clear();
    free(packed);
}

static void parse_piece(struct bytes bytes)
{
    struct reader body = reader_of(bytes);
    read_number(&body);
    require_within(bytes, (struct bytes){body.at, body.left});
}

/* The message stands in for the kept file. */
static void parse_filling(struct bytes bytes)
{
    struct reader body = reader_of(bytes);
    read_number(&body);
    const char *path = read_text(&body);
    use_text(bytes, path);
    REQUIRE(files_write(workspace, path, bytes, UNCHANGED) || !body.broken);
    pick(path);
    clear();
}

/* In a workspace that has a folder, and a link that leads out of it. */
static void parse_collecting(struct bytes bytes)
{
    struct reader body = reader_of(bytes);
    struct collecting collecting;
    read_into(&body, &collecting, sizeof collecting);
    const char *folder = read_text(&body);
    use_text(bytes, folder);
    must(mkdirat(workspace, "a", 0700));
    must(symlinkat("..", workspace, "up"));
    REQUIRE(!files_write(workspace, "a/file", bytes, UNCHANGED));
    REQUIRE(collect(folder, collecting) <= 3); /* more would be from outside */
    clear();
}

static void parse_script(struct bytes bytes)
{
    for (struct script script = script_of(bytes); script.reader.left && !script.reader.broken;) {
        struct operation operation = read_operation(&script);
        if (script.reader.broken)
            return;
        REQUIRE(operation.tag < script.tags && script.tags <= MAX_TAGS && operation.offset < bytes.size);
        require_within(bytes, (struct bytes){operation.body.at, operation.body.left});
        static void (*const parsers[])(struct bytes) = {
            [PUT] = parse_archive, [RUN] = parse_task, [KEEP] = parse_piece, [FILL] = parse_filling,
            [COLLECT] = parse_collecting};
        if (operation.kind < COUNT(parsers) && parsers[operation.kind])
            isolated(parsers[operation.kind], operation.body.at, operation.body.left);
    }
}

static void parse_frames(struct bytes bytes)
{
    char *script = malloc(bytes.size);
    size_t at = 0, script_size = 0;
    for (struct header header; bytes.size - at >= sizeof header; at += header.length) {
        memcpy(&header, bytes.data + at, sizeof header);
        at += sizeof header;
        if (!header_valid(header))
            break;
        REQUIRE(header.plan < MAX_PLANS && header.length <= MAX_COMMAND_BYTES); /* the router's two arrays */
        if (header.length > bytes.size - at)
            break;
        if (header.kind == CONFIGURE || header.kind == ORDER) {
            isolated(header.kind == ORDER ? parse_order : parse_setup, bytes.data + at, header.length);
            continue;
        }
        memcpy(script + script_size, bytes.data + at, header.length);
        script_size += header.length;
        if (header.kind == SUBMIT)
            isolated(parse_script, script, script_size);
        if (header.kind != APPEND)
            script_size = 0;
    }
    free(script);
}

/* The first byte says which layer the rest is, so that an inner one can change without the lengths around it. */
int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    static void (*const layers[])(struct bytes) = {
        parse_frames, parse_script, parse_task, parse_archive, parse_setup, parse_order, parse_collecting};
    if (!workspace) {
        char path[4096];
        REQUIRE(getuid() && getenv("FUZZ_DIR"));
        snprintf(path, sizeof path, "%s/XXXXXX", getenv("FUZZ_DIR"));
        REQUIRE(mkdtemp(path));
        workspace = must(open(path, O_DIRECTORY));
    }
    if (size)
        isolated(layers[(unsigned char)*data % COUNT(layers)], data + 1, size - 1);
    return 0;
}
