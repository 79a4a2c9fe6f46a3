/* Behaves, or misbehaves, in the way that its first argument names. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1 << 20)
#define ON(name) if (!strcmp(argv[1], name))

static char block[MIB];

static void touch(long mebibytes)
{
    while (mebibytes--)
        memset(malloc(MIB), 1, MIB);
}

static void spin(long milliseconds)
{
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
        for (volatile int i = 0; i < 100000; i++) {}
}

static void *rest(void *unused)
{
    for (;;)
        pause();
    return NULL;
}

static long recurse(long depth)
{
    volatile char frame[1024] = {1};
    return depth ? recurse(depth - 1) + frame[0] : 0;
}

static long sum_mapped(int sharing, long size)
{
    char *data = mmap(NULL, size, PROT_READ, sharing, 0, 0);
    long total = 0;
    for (long i = 0; data != MAP_FAILED && i < size; i += 4096)
        total += data[i] == 'x';
    return total;
}

static void examine_stdin(void)
{
    struct stat status;
    fstat(0, &status);
    long reopened = 0;
    for (long fd = open("/dev/stdin", O_RDONLY), got; (got = read(fd, block, 4096)) > 0;)
        reopened += got;
    int changed = write(0, "y", 1) > 0 || write(open("/dev/stdin", O_WRONLY), "y", 1) > 0 || !ftruncate(0, 0);
    printf("regular=%d size=%ld private=%ld shared=%ld reopened=%ld changed=%d\n", S_ISREG(status.st_mode),
           (long)status.st_size, sum_mapped(MAP_PRIVATE, status.st_size), sum_mapped(MAP_SHARED, status.st_size),
           reopened, changed);
}

/* Children report through a pipe that they have done their part, and then stay. */
static void gather(long children, long mebibytes)
{
    int ends[2];
    pipe(ends);
    for (long i = 0; i < children; i++) {
        if (!fork()) {
            touch(mebibytes);
            write(ends[1], "", 1);
            rest(NULL);
        }
    }
    while (children--)
        read(ends[0], block, 1);
}

int main(int argc, char **argv)
{
    long n = argc > 2 ? atol(argv[2]) : 0;
    ON("exit") return n;
    ON("abort") abort();
    ON("raise") raise(n);
    ON("segfault") *(volatile int *)n = 1;
    ON("recurse") recurse(n);
    ON("spin") spin(n);
    ON("sleep") usleep(n * 1000);
    ON("rest") rest(NULL);
    ON("stdin") examine_stdin();
    ON("heap") touch(n);
    ON("children") gather(n, atol(argv[3]));
    ON("deaf") {
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_IGN);
        close(1);
        close(2);
        rest(NULL);
    }
    ON("doze") for (;;) usleep(1000);
    ON("memfd") for (;;) posix_fallocate(memfd_create("", 0), 0, 8 * MIB);
    ON("sysv") for (;;) {
        char *segment = shmat(shmget(IPC_PRIVATE, 8 * MIB, 0600), NULL, 0);
        shmdt(memset(segment, 1, 8 * MIB));
    }
    ON("fork-bomb") {
        /* The first process leaves once any has been refused; the others never stop. */
        int ends[2];
        pipe(ends);
        if (!fork())
            for (;;)
                if (fork() < 0)
                    write(ends[1], "", 1);
        read(ends[0], block, 1);
    }
    ON("endless-fork-bomb") for (;;) fork();
    ON("threads") for (pthread_t thread; !pthread_create(&thread, NULL, rest, NULL);) {}
    ON("orphans") while (n--) {
        if (!fork())
            _exit(fork() < 0);
        wait(NULL);
        usleep(1000);
    }
    ON("daemon") {
        int ends[2];
        pipe(ends);
        if (!fork()) {
            setsid();
            signal(SIGTERM, SIG_IGN);
            signal(SIGHUP, SIG_IGN);
            if (fork())
                _exit(0);
            lockf(open("lock", O_CREAT | O_WRONLY, 0600), F_LOCK, 0);
            write(ends[1], "", 1);
            rest(NULL);
        }
        read(ends[0], block, 1);
    }
    ON("locked") printf("%d\n", lockf(open("lock", O_WRONLY), F_TEST, 0) != 0);
    ON("evict") return posix_fadvise(open(argv[2], O_RDONLY), 0, 0, POSIX_FADV_DONTNEED);
    ON("read") {
        touch(16);
        for (int fd = open(argv[2], O_RDONLY); read(fd, block, MIB) > 0;) {}
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%ld\n", usage.ru_inblock * 512);
    }
    return 0;
}
