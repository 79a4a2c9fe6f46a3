/* `leave` makes one of each thing that could outlast a task, and then becomes the command after it.
 * `find` prints those that it can see. */
#include <fcntl.h>
#include <mqueue.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define KEY 0x7ace

static void note(const char *name, long result)
{
    if (result >= 0)
        puts(name);
}

int main(int argc, char **argv)
{
    int leave = !strcmp(argv[1], "leave");
    int flags = O_RDWR | (leave ? O_CREAT : 0), ipc = leave ? IPC_CREAT | 0666 : 0;
    note("workspace", open("/faber/trace", flags, 0666));
    note("tmp", open("/tmp/trace", flags, 0666));
    note("dev-shm", shm_open("/shared-trace", flags, 0666));
    note("sysv-memory", shmget(KEY, 4096, ipc));
    note("sysv-semaphore", semget(KEY, 1, ipc));
    note("sysv-queue", msgget(KEY, ipc));
    note("posix-queue", mq_open("/trace", flags, 0666, NULL));

    struct sockaddr_un address = {AF_UNIX, "\0trace"};
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    note("abstract-socket", leave ? bind(fd, (void *)&address, sizeof address) | listen(fd, 16)
                                  : connect(fd, (void *)&address, sizeof address));
    fflush(stdout);
    return argc > 2 ? execvp(argv[2], argv + 2) : 0;
}
