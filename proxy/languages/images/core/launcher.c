/* Stands in the place of java, javac or node, and starts the real one with sizes that follow the task's limits,
 * where it would go by the host's. Flags on the command line come later, and so win.
 *
 * A task cannot see its cgroup, so the runner repeats the memory limit as RLIMIT_RSS, which Linux does not enforce. */
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#ifndef PREFIX
#define PREFIX ""
#endif
#define MOST_FLAGS 20

static char **words;
static int count;

__attribute__((format(printf, 1, 2))) static void add(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (vasprintf(&words[count++], format, values) < 0)
        exit(127);
    va_end(values);
}

/* 0 if there is none, as while an image is built. */
static long limit_kb(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY ? 0 : limit.rlim_cur / 1024;
}

#ifdef NODE
static void add_flags(long memory_mb, long stack_kb, char **given)
{
    bool builds_a_snapshot = false;
    for (; *given; given++)
        builds_a_snapshot |= !strncmp(*given, "--build-snapshot", strlen("--build-snapshot"));
    if (!builds_a_snapshot)
        add("--snapshot-blob=/opt/node/start.blob");
    add("--max-old-space-size=%ld", MAX(MIN(memory_mb - 36, memory_mb * 85 / 100), MAX(memory_mb / 2, 8)));
    add("--max-semi-space-size=4");
    /* Just short of the real stack, so that an overflow is still a RangeError. */
    if (stack_kb)
        add("--stack-size=%ld", stack_kb - MIN(stack_kb / 4, 512));
}
#else
static bool names_a_collector(const char *text)
{
    return text && (strstr(text, "+UseG1GC") || strstr(text, "+UseParallelGC") || strstr(text, "+UseZGC") ||
                    strstr(text, "+UseShenandoahGC") || strstr(text, "+UseEpsilonGC"));
}

static void add_flags(long memory_mb, long stack_kb, char **given)
{
    bool has_collector = names_a_collector(getenv("JAVA_TOOL_OPTIONS")) || names_a_collector(getenv("JDK_JAVA_OPTIONS"));
    for (; *given; given++)
        has_collector |= names_a_collector(*given);
    /* The serial collector and two processors keep the thread count the same on any machine. A small young
     * generation leaves nearly all of the heap to one large array. */
    if (!has_collector) {
        add(PREFIX "-XX:+UseSerialGC");
        add(PREFIX "-XX:NewRatio=11");
    }
    add(PREFIX "-XX:ActiveProcessorCount=2");
    add(PREFIX "-XX:-UsePerfData");
    /* At the address that it was made for, a class archive is used as it lies, with no pointer to rewrite. */
    add(PREFIX "-XX:+UnlockDiagnosticVMOptions");
    add(PREFIX "-XX:ArchiveRelocationMode=0");
    /* With reserved pages, the JVM walks the whole of a stack that has overflowed, and runs out of memory. */
    add(PREFIX "-XX:StackReservedPages=0");
    if (getenv("ONLINE_JUDGE"))
        add(PREFIX "-DONLINE_JUDGE=true");
    /* Unlike -Xmx, these give way to a larger -Xms. */
    add(PREFIX "-XX:MaxRAM=%ldm", MAX(MIN(memory_mb - 30, memory_mb * 88 / 100), MAX(memory_mb / 2, 8)));
    add(PREFIX "-XX:MaxRAMPercentage=100");
    add(PREFIX "-XX:MinRAMPercentage=100");
    add(PREFIX "-XX:InitialRAMPercentage=30");
    if (stack_kb)
        add(PREFIX "-Xss%ldk", MIN(MAX(stack_kb, 256), 1024 * 1024));
}
#endif

int main(int argc, char **argv)
{
    if (!(words = calloc(argc + MOST_FLAGS, sizeof *words)))
        return 127;
    add("%s", argv[0]);
    if (limit_kb(RLIMIT_RSS))
        add_flags(limit_kb(RLIMIT_RSS) / 1024, limit_kb(RLIMIT_STACK), argv);
    memcpy(words + count, argv + 1, argc * sizeof *argv);
    execv(REAL, words);
    perror(REAL);
    return 127;
}
