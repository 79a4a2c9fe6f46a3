/* Answers the number on stdin, so that a result is known to be its own, and then does what its argument names. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#define ON(name) if (!strcmp(argv[1], name))

static char block[1 << 16];

int main(int argc, char **argv)
{
    long number;
    int ends[2];
    scanf("%ld", &number);
    dprintf(1, "%ld\n", 2 * number + 1);
    memset(block, 'x', sizeof block);

    ON("fail") return 3;
    ON("crash") abort();
    ON("spin") for (;;) {}
    ON("sleep") pause();
    ON("flood") for (;;) write(1, block, sizeof block);
    ON("memory") for (;;) memset(malloc(1 << 20), 1, 1 << 20);
    ON("syscall") mount("none", "/tmp", "tmpfs", 0, NULL);
    ON("disk") {
        /* Files with no name, in /tmp: the room is back for the next step, and siblings never need it. */
        for (;;) {
            int file = fileno(tmpfile());
            for (int i = 0; i < 4; i++)
                if (write(file, block, sizeof block) < 0)
                    return errno == ENOSPC ? 4 : 1;
        }
    }
    ON("forks") {
        pipe(ends);
        if (!fork()) {
            while (fork() >= 0) {}
            write(ends[1], "", 1);
            pause();
        }
        read(ends[0], block, 1);
        return 5;
    }
    ON("daemon") {
        pipe(ends);
        if (!fork()) {
            setsid();
            if (fork())
                _exit(0);
            write(ends[1], "", 1);
            pause();
        }
        read(ends[0], block, 1);
    }
    return 0;
}
