#include "probe/guard.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe/files.h"
#include "probe/tasks.h"
#include "util/child.h"
#include "util/loop.h"

enum { POLL_MS = 20, STOP_POLLS = 3 };

static _Noreturn void become_debugger(char *const *argv)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    /* The signals stay ignored: those of scancel --signal are meant for the job. */
    signal(SIGCHLD, SIG_DFL);
    unsetenv("DEBUGINFOD_URLS"); /* a download, while the process is paused */
    setenv("LC_ALL", "C", 1);
    execv(argv[0], argv);
    _exit(CHILD_NOT_FOUND);
}

static bool is_stopped(int pid)
{
    struct task task = {0};
    return task_read(pid, &task) && task.whole.state == 'T';
}

static void wake(int pid)
{
    if (pid)
        kill(pid, SIGCONT);
}

static int64_t resident_bytes(int pid)
{
    struct task task = {0};
    return task_read(pid, &task) ? task.resident_pages * sysconf(_SC_PAGESIZE) : 0;
}

int guard_run(void *spec)
{
    const struct guard_spec *guard = spec;
    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD)
            signal(number, SIG_IGN);
    files_open("/");
    if (guard->target && is_stopped(guard->target)) /* by someone else, who would not want it continued */
        return GUARD_FAILED;
    pid_t debugger = fork();
    if (debugger < 0)
        return GUARD_FAILED;
    if (!debugger)
        become_debugger(guard->argv);

    int status = 0;
    bool cut_short = false;
    bool too_large = false;
    for (int64_t end_ms = clock_ms() + guard->deadline_ms; waitpid(debugger, &status, WNOHANG) == 0;) {
        bool orphaned = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, POLL_MS) > 0;
        too_large = resident_bytes(debugger) > guard->most_bytes;
        if (orphaned || too_large || clock_ms() >= end_ms) {
            kill(-debugger, SIGKILL);
            kill(debugger, SIGKILL);
            /* At once, since a debugger that hangs on a file server may outlive its SIGKILL. */
            wake(guard->target);
            waitpid(debugger, &status, 0);
            cut_short = true;
            break;
        }
    }
    /* SIGCONT also takes back a SIGSTOP that is still on its way. A job that handles it gets none needlessly.
     */
    bool needs_waking = cut_short || WIFSIGNALED(status);
    for (int i = 0; i < STOP_POLLS && guard->target && !needs_waking; i++) {
        poll(NULL, 0, POLL_MS);
        needs_waking = is_stopped(guard->target);
    }
    if (needs_waking)
        wake(guard->target);
    if (cut_short)
        return too_large ? GUARD_TOO_LARGE : GUARD_TIMED_OUT;
    return status ? GUARD_FAILED : GUARD_DONE;
}
