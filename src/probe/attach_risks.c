#include "probe/attach_risks.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe/files.h"
#include "util/str.h"
#include "util/units.h"

#ifndef SYS_pidfd_getfd /* old headers; new calls have one number on every architecture */
#define SYS_pidfd_getfd 438
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* A thread that works between short waits is caught in one only by looking several times. */
enum { CHECKS = 10, CHECK_INTERVAL_MS = 5, CALL_ARGUMENTS = 6 };

/* The calls that the kernel resumes unseen after a stop. Any other may return EINTR, as epoll_wait, semop and
 * sigtimedwait do (signal(7)), or a short count, as a write to a full pipe does. */
static const struct {
    long number;
    bool receives;      /* it does not resume on a socket that has a timeout, */
    int flags_argument; /* nor with MSG_WAITALL in this argument */
} resumed_calls[] = {
    {.number = SYS_futex},
    {.number = SYS_nanosleep},
    {.number = SYS_clock_nanosleep},
    {.number = SYS_restart_syscall},
    {.number = SYS_ppoll},
    {.number = SYS_pselect6},
    {.number = SYS_wait4},
    {.number = SYS_waitid},
    {.number = SYS_rt_sigsuspend},
    {.number = SYS_flock},
    {.number = SYS_fcntl},
    {.number = SYS_openat},
    {.number = SYS_sched_yield},
    {.number = SYS_read, .receives = true},
    {.number = SYS_readv, .receives = true},
    {.number = SYS_accept4, .receives = true},
    {.number = SYS_recvfrom, .receives = true, .flags_argument = 3},
    {.number = SYS_recvmsg, .receives = true, .flags_argument = 2},
#ifdef SYS_accept
    {.number = SYS_accept, .receives = true},
#endif
#ifdef SYS_poll /* newer architectures have only the forms above */
    {.number = SYS_poll},
    {.number = SYS_select},
    {.number = SYS_pause},
    {.number = SYS_open},
#endif
};

/* Before Linux 5.6 a socket's timeout cannot be read, so every socket may have one. */
static bool may_have_timeout(int pid, int descriptor)
{
    char path[64];
    char target[16] = "";
    snprintf(path, sizeof path, "proc/%d/fd/%d", pid, descriptor);
    if (readlinkat(files_root(), path, target, sizeof target - 1) > 0 && !str_starts(target, "socket:"))
        return false;
    int process = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process < 0)
        return true;
    int copy = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    close(process);
    if (copy < 0)
        return true;
    struct timeval timeout = {0};
    bool known = getsockopt(copy, SOL_SOCKET, SO_RCVTIMEO, &timeout, &(socklen_t){sizeof timeout}) == 0;
    close(copy);
    return !known || timeout.tv_sec || timeout.tv_usec;
}

struct check {
    int pid;
    enum stack_trouble risk;
};

static void check_thread(void *context, int thread)
{
    struct check *check = context;
    const char *text = file_line("proc/%d/task/%d/syscall", check->pid, thread);
    if (!text) {
        if (file_line("proc/%d/task/%d/stat", check->pid, thread)) /* else it has ended */
            check->risk = TROUBLE_FORBIDDEN;
        return;
    }
    char *rest = NULL;
    long number = strtol(text, &rest, 10);
    if (rest == text || number < 0) /* "running", or in no call */
        return;
    unsigned long long arguments[CALL_ARGUMENTS];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = strtoull(rest, &rest, 16);
    for (size_t i = 0; i < COUNT_OF(resumed_calls); i++) {
        int flags_at = resumed_calls[i].flags_argument;
        if (resumed_calls[i].number == number && !(flags_at && arguments[flags_at] & MSG_WAITALL) &&
            !(resumed_calls[i].receives && may_have_timeout(check->pid, (int)arguments[0])))
            return;
    }
    check->risk = TROUBLE_CALL;
}

enum stack_trouble attach_risk_of_stop(int pid, bool all_threads)
{
    struct check check = {pid, TROUBLE_NONE};
    char threads[32];
    snprintf(threads, sizeof threads, "proc/%d/task", pid);
    for (int i = 0; i < CHECKS && check.risk == TROUBLE_NONE; i++) {
        poll(NULL, 0, i ? CHECK_INTERVAL_MS : 0);
        if (all_threads)
            file_each_numbered(threads, "", check_thread, &check);
        else
            check_thread(&check, pid);
    }
    return check.risk;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool attach_sees_other_files(int pid)
{
    char namespace[32];
    snprintf(namespace, sizeof namespace, "/proc/%d/ns/mnt", pid);
    if (is_same_file(namespace, "/proc/self/ns/mnt"))
        return false;
    /* Some sites give each step a namespace only for a private /tmp. */
    bool differs = false;
    for (char *rest = file_text("proc/%d/maps", pid); rest && !differs;) {
        const char *line = strsep(&rest, "\n");
        const char *path = strchr(line, '/');
        if (!path || !str_starts(strchr(line, ' '), " r-x") || str_ends(path, " (deleted)"))
            continue;
        char *own = xasprintf("/proc/%d/root%s", pid, path);
        differs = !is_same_file(own, path);
        free(own);
    }
    return differs;
}
