/* Sleeps in the system call that it is named after, and ends if that returns, as a program that does not
 * retry would. Build: cc -pthread -o epoll sleeper.c */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <unistd.h>

static int semaphore = -1;

static void remove_semaphore(int signal)
{
    (void)signal;
    semctl(semaphore, 0, IPC_RMID); /* NOLINT(bugprone-signal-handler,cert-sig30-c): a bare system call */
    _exit(0);
}

static void *wait_in(void *name)
{
    static char bytes[1 << 20];
    int ends[2];
    long result = 0;
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    if (strcmp(name, "timed-recv") == 0)
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 600},
                   sizeof(struct timeval));
    dprintf(STDOUT_FILENO, "%s asleep\n", (char *)name);
    if (strstr(name, "epoll")) {
        result = epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1);
    } else if (strcmp(name, "semop") == 0) {
        semaphore = semget(IPC_PRIVATE, 1, 0600);
        signal(SIGTERM, remove_semaphore);
        result = semop(semaphore, &(struct sembuf){.sem_op = -1}, 1);
        semctl(semaphore, 0, IPC_RMID);
    } else if (strcmp(name, "sigtimedwait") == 0) {
        sigset_t none;
        sigemptyset(&none);
        result = sigtimedwait(&none, NULL, &(struct timespec){.tv_sec = 600});
    } else if (strcmp(name, "write") == 0) {
        result = write(ends[0], bytes, sizeof bytes);
    } else {
        result = recv(ends[0], bytes, 1, 0);
    }
    dprintf(STDOUT_FILENO, "%s woken with %ld\n", (char *)name, result);
    _exit(1);
}

int main(int argc, char **argv)
{
    (void)argc;
    char *name = strrchr(argv[0], '/') + 1;
    pthread_t thread;
    if (strstr(name, "thread") && pthread_create(&thread, NULL, wait_in, name) == 0)
        pause();
    wait_in(name);
    return 0;
}
