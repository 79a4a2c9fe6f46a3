/* Sleeps for ever, in the way that its argument names. It keeps writing to stderr the most microseconds
 * that it can have waited for a CPU, by a measure of its own. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define ON(name) if (!strcmp(argv[1], name))
#define HERD 40

static pthread_barrier_t gate;

static long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void tell(void)
{
    long waited_ns;
    FILE *figures = fopen("/proc/self/schedstat", "r");
    fscanf(figures, "%*d %ld", &waited_ns);
    fclose(figures);
    dprintf(2, "%ld\n", waited_ns / 1000);
}

static void *follow(void *unused)
{
    for (;;) {
        pthread_barrier_wait(&gate);
        for (long until = now_us() + 40; now_us() < until;) {}
        pthread_barrier_wait(&gate);
    }
    return NULL;
}

/* Threads that wake together on one CPU wait for each other, in all for far longer than they are awake. */
static void herd(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_barrier_init(&gate, NULL, HERD + 1);
    for (int i = 0; i < HERD; i++)
        pthread_create(&(pthread_t){0}, NULL, follow, NULL);
    for (long start = now_us(), naps = 1;; naps++) {
        usleep(25000);
        pthread_barrier_wait(&gate);
        pthread_barrier_wait(&gate);
        dprintf(2, "%ld\n", now_us() - start - naps * 25000);
    }
}

int main(int argc, char **argv)
{
    ON("herd") herd();
    ON("slack") prctl(PR_SET_TIMERSLACK, 100000000); /* any other timer on its CPU then wakes it too */
    for (;; tell()) {
        ON("usleep") usleep(1000);
        ON("short") for (int i = 0; i < 10; i++) usleep(100);
        ON("select") select(0, NULL, NULL, NULL, &(struct timeval){0, 500});
        ON("slack") clock_nanosleep(CLOCK_BOOTTIME, 0, &(struct timespec){0, 100000}, NULL);
    }
}
