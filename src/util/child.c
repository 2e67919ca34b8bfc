#include "util/child.h"

#include "util/buf.h"
#include "util/loop.h"
#include "util/units.h"
#include "util/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ERRORS_KEPT = 8192, RETRY_WRITE_MS = 20, READS_AFTER_EXIT = 64 };

struct child {
    struct child_spec spec; /* its argv and envp are valid only during child_start */
    pid_t pid;
    int input, output, error_output;
    struct buf queued, kept, errors;
    bool closing, exited, disowned;
    struct child_result result;
    struct timer deadline, writer;
};

static VEC(struct child *) children;

static void close_pipe(int *fd)
{
    if (*fd < 0)
        return;
    loop_unwatch(*fd);
    close(*fd);
    *fd = -1;
}

static void report_exit(struct child *child)
{
    struct child_spec spec = child->spec;
    child->spec.on_output = NULL;
    child->spec.on_exit = NULL;
    child->result.errors = buf_str(&child->errors);
    child->result.output = buf_str(&child->kept);
    child->result.output_len = child->kept.len;
    if (spec.on_exit)
        spec.on_exit(spec.context, &child->result);
}

static void expire(void *context)
{
    struct child *child = context;
    child->result = (struct child_result){.status = -1, .timed_out = true};
    /* Reported now and reaped later: a process stuck on a dead filesystem outlives SIGKILL. */
    report_exit(child);
    child_abandon(child);
}

static bool read_output(struct child *child)
{
    char bytes[65536];
    ssize_t got = read(child->output, bytes, sizeof bytes);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        close_pipe(&child->output);
    if (got <= 0)
        return false;
    if (child->deadline.due_ms)
        timer_start(&child->deadline, child->spec.deadline_ms, expire, child);
    if (child->spec.keeps_output)
        buf_add(&child->kept, bytes, (size_t)got);
    if (child->spec.on_output)
        child->spec.on_output(child->spec.context, bytes, (size_t)got);
    return true;
}

static bool read_errors(struct child *child)
{
    char bytes[4096];
    ssize_t got = read(child->error_output, bytes, sizeof bytes);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        close_pipe(&child->error_output);
    if (got <= 0)
        return false;
    buf_add(&child->errors, bytes, (size_t)got);
    if (child->errors.len > ERRORS_KEPT)
        buf_drop(&child->errors, child->errors.len - ERRORS_KEPT);
    return true;
}

static void output_ready(void *context)
{
    read_output(context);
}

static void errors_ready(void *context)
{
    read_errors(context);
}

static void finish(void *context)
{
    struct child *child = context;
    /* What it wrote is in the pipes by now. Their end is not awaited: a grandchild may hold them open. */
    for (int i = 0; i < READS_AFTER_EXIT && child->output >= 0 && read_output(child); i++)
        continue;
    for (int i = 0; i < READS_AFTER_EXIT && child->error_output >= 0 && read_errors(child); i++)
        continue;
    report_exit(child);
    for (size_t i = 0; i < children.len; i++)
        if (children.at[i] == child)
            VEC_REMOVE(&children, i);
    timer_stop(&child->deadline);
    timer_stop(&child->writer);
    close_pipe(&child->input);
    close_pipe(&child->output);
    close_pipe(&child->error_output);
    buf_free(&child->queued);
    buf_free(&child->kept);
    buf_free(&child->errors);
    free(child);
}

static void reap(void *unused)
{
    (void)unused;
    for (size_t i = 0; i < children.len;) {
        struct child *child = children.at[i];
        int status = 0;
        if (child->exited || waitpid(child->pid, &status, WNOHANG) != child->pid) {
            i++;
            continue;
        }
        child->exited = true;
        child->result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
        child->result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        finish(child);
    }
}

void child_reset_inherited(void)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0) == 0)
        return;
#endif
    for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
        close(fd);
}

_Noreturn static void become(const struct child_spec *spec, pid_t parent, int input, int output, int errors)
{
    if (!spec->on_terminal)
        setsid();
    if (!spec->never_kill && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(CHILD_CANNOT_RUN);
    if (!spec->on_terminal) {
        dup2(input >= 0 ? input : open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
    }
    dup2(errors, STDERR_FILENO);
    child_reset_inherited();
    if (spec->run) {
        int status = spec->run(spec->run_context ? spec->run_context : spec->context);
        _exit(fflush(stdout) != 0 || ferror(stdout) ? EXIT_FAILURE : status);
    }
    if (spec->never_kill && !spec->on_terminal)
        signal(SIGPIPE, SIG_IGN); /* it must outlive this process's end of the pipes */
    execvpe(spec->argv[0], spec->argv, spec->envp ? spec->envp : environ);
    int error = errno;
    dprintf(STDERR_FILENO, "%s: %s\n", spec->argv[0], strerror(error));
    _exit(error == ENOENT ? CHILD_NOT_FOUND : CHILD_CANNOT_RUN);
}

static int unblocked(int fd)
{
    if (fd >= 0)
        fcntl(fd, F_SETFL, O_NONBLOCK);
    return fd;
}

struct child *child_start(const struct child_spec *spec)
{
    loop_on_signal(SIGCHLD, reap, NULL);
    int in[2] = {-1, -1};
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    bool piped = (!spec->with_input || pipe2(in, O_CLOEXEC) == 0) && pipe2(out, O_CLOEXEC) == 0 &&
                 pipe2(err, O_CLOEXEC) == 0;
    pid_t parent = getpid();
    if (spec->run)
        fflush(stdout);
    pid_t pid = piped ? fork() : -1;
    int error = errno;
    if (pid == 0)
        become(spec, parent, in[0], out[1], err[1]);
    close_pipe(&in[0]);
    close_pipe(&out[1]);
    close_pipe(&err[1]);

    struct child *child = xmalloc(sizeof *child);
    *child = (struct child){.spec = *spec,
                            .pid = pid,
                            .input = unblocked(in[1]),
                            .output = unblocked(out[0]),
                            .error_output = unblocked(err[0])};
    VEC_PUSH(&children, child);
    if (pid < 0) {
        child->exited = true;
        child->result.status = CHILD_CANNOT_RUN;
        buf_puts(&child->errors, strerror(error));
        timer_start(&child->deadline, 0, finish, child);
        return child;
    }
    loop_watch(child->output, output_ready, child);
    loop_watch(child->error_output, errors_ready, child);
    if (spec->deadline_ms)
        timer_start(&child->deadline, spec->deadline_ms, expire, child);
    return child;
}

static void write_queued(void *context)
{
    struct child *child = context;
    if (child->input >= 0 && child->queued.len) {
        /* SIGPIPE stays fatal elsewhere, so that `sjtop list | head` ends quietly. */
        void (*before)(int) = signal(SIGPIPE, SIG_IGN);
        ssize_t written = write(child->input, child->queued.data, child->queued.len);
        bool broken = written < 0 && errno != EAGAIN && errno != EINTR;
        signal(SIGPIPE, before);
        buf_drop(&child->queued, broken ? child->queued.len : (size_t)MAX_OF(written, 0));
        if (broken)
            close_pipe(&child->input);
    }
    if (child->input >= 0 && child->queued.len)
        timer_start(&child->writer, RETRY_WRITE_MS, write_queued, child);
    else if (child->closing)
        close_pipe(&child->input);
}

bool child_write(struct child *child, const void *bytes, size_t len)
{
    if (child->input < 0 || child->closing)
        return false;
    buf_add(&child->queued, bytes, len);
    write_queued(child);
    return child->input >= 0;
}

void child_close_input(struct child *child)
{
    child->closing = true;
    write_queued(child);
}

void child_abandon(struct child *child)
{
    if (!child)
        return;
    child->spec.on_output = NULL;
    child->spec.on_exit = NULL;
    if (child->exited)
        return;
    timer_stop(&child->deadline);
    close_pipe(&child->input);
    /* The group takes a wrapper script's children too; it does not exist until the child has called setsid.
     */
    if (!child->spec.never_kill && kill(-child->pid, SIGKILL) != 0)
        kill(child->pid, SIGKILL);
}

void child_disown(struct child *child)
{
    if (child)
        child->disowned = true;
    child_abandon(child);
}

static bool any_is_awaited(void)
{
    VEC_EACH (child, &children)
        if (!(*child)->disowned)
            return true;
    return false;
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

void child_wait_all(int64_t timeout_ms)
{
    bool expired = false;
    struct timer timer = {0};
    timer_start(&timer, timeout_ms, set_flag, &expired);
    while (any_is_awaited() && !expired)
        loop_step();
    timer_stop(&timer);
}
