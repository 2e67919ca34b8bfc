/* sjtop-probe: writes samples of the job that it runs in on stdout, and takes orders on stdin. However it
 * ends, its status is 0, because any other would become the job's derived exit code. */
#include "probe/sampler.h"

#include "model/step.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_SPAN_MS = 400, /* soon enough to feel instant, and long enough for 10 ms clock ticks */
    DEFAULT_INTERVAL_MS = 2000,
    SHORTEST_INTERVAL_MS = 100,
    MAX_INTERVAL_MS = 3600000,
    TIMEOUT_S = 60, /* if srun is killed, stdin never ends: only the orders stop coming */
    MAX_ORDER = 4096,
};

/* The file that srun --bcast made, until it is removed. */
static const char *volatile own_copy;

static void remove_copy(void)
{
    if (own_copy)
        unlink(own_copy);
    own_copy = NULL;
}

/* The guards of debuggers notice their closed pipes, and must be done before Slurm kills what is left. */
static void leave_now(void)
{
    enum { MAX_DESCRIPTORS = 256, POLL_MS = 20, MAX_POLLS = 250 };
    remove_copy();
    for (int fd = STDERR_FILENO + 1; fd < MAX_DESCRIPTORS; fd++)
        close(fd);
    for (int i = 0; i < MAX_POLLS && waitpid(-1, NULL, WNOHANG) >= 0; i++)
        poll(NULL, 0, POLL_MS);
    _exit(0);
}

static void leave(int signal_number)
{
    (void)signal_number;
    leave_now();
}

static void set_signals(void)
{
    static const int fatal[] = {SIGTERM, SIGALRM, SIGPIPE, SIGXCPU, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    /* scancel --signal reaches every step, and is meant for the job's own. */
    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD && (number != SIGINT || !isatty(STDIN_FILENO)))
            signal(number, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        signal(fatal[i], leave);
}

/* False at the end of the input. */
static bool read_orders(struct buf *pending, struct probe_order *order)
{
    char bytes[MAX_ORDER];
    ssize_t got = read(STDIN_FILENO, bytes, sizeof bytes);
    if (got <= 0)
        return got < 0 && (errno == EINTR || errno == EAGAIN);
    alarm(TIMEOUT_S);
    buf_add(pending, bytes, (size_t)got);
    for (char *end; (end = memchr(pending->data, '\n', pending->len));) {
        *end = '\0';
        order_read(pending->data, order);
        buf_drop(pending, (size_t)(end - pending->data) + 1);
    }
    if (pending->len > MAX_ORDER)
        buf_truncate(pending, 0);
    order->interval_ms = MIN_OF(MAX_OF(order->interval_ms, SHORTEST_INTERVAL_MS), MAX_INTERVAL_MS);
    return true;
}

/* While debuggers run, only the end of the input matters. */
static void check_input(void *unused)
{
    (void)unused;
    struct buf pending = {0};
    if (!read_orders(&pending, &(struct probe_order){0}))
        leave_now();
    buf_free(&pending);
}

static bool send_sample(struct sampler *sampler, const struct probe_order *order, int64_t now_ms)
{
    static bool sent_stacks;
    struct sample sample;
    struct buf out = {0};
    sampler_take(sampler, order, now_ms, &sample);
    sample_write(&out, &sample);
    if (order->stacks > 0 && !sent_stacks) {
        sent_stacks = true;
        /* The sample goes ahead, to show that this node answers. */
        buf_drop(&out, fwrite(out.data, 1, out.len, stdout));
        fflush(stdout);
        loop_watch(STDIN_FILENO, check_input, NULL);
        sampler_write_stacks(sampler, order, &sample, &out);
        loop_unwatch(STDIN_FILENO);
    }
    bool sent = fwrite(out.data, 1, out.len, stdout) == out.len && fflush(stdout) == 0;
    sample_free(&sample);
    buf_free(&out);
    return sent;
}

/* 0 without processes, 1 with them or their stacks, 2 with their threads. */
static int detail_of(const struct sampler *sampler, const struct probe_order *order)
{
    return sampler_is_in_view(sampler, order) ? 1 + (order->threads > 0) : order->stacks > 0;
}

static void serve(struct sampler *sampler, int64_t last_ms)
{
    struct probe_order order = {.interval_ms = DEFAULT_INTERVAL_MS};
    struct buf pending = {0};
    int detail_sent = UNKNOWN;
    for (bool going = true; going;) {
        bool awaited = detail_of(sampler, &order) > detail_sent;
        int64_t now_ms = clock_ms();
        int64_t wait_ms = last_ms + (awaited ? FIRST_SPAN_MS : order.interval_ms) - now_ms;
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (wait_ms <= 0) {
            going = send_sample(sampler, &order, now_ms);
            remove_copy(); /* not sooner: nodes that share /tmp must all have started */
            last_ms = now_ms;
            detail_sent = detail_of(sampler, &order);
        }
        if (going && poll(&input, 1, (int)MAX_OF(wait_ms, 0)) > 0)
            going = read_orders(&pending, &order);
    }
    buf_free(&pending);
}

int main(int argc, char **argv)
{
    set_signals();
    own_copy = str_starts(argv[0], PROBE_COPY_PREFIX) && !strchr(argv[0] + strlen(PROBE_COPY_PREFIX), '/')
                   ? argv[0]
                   : NULL;
    prctl(PR_SET_NAME, PROBE_STEP_NAME);
    alloc_on_failure(leave_now);
    alarm(TIMEOUT_S);
    int64_t now_ms = clock_ms();
    struct sampler *sampler = argc == 1 ? sampler_new("/", now_ms) : NULL;
    if (!sampler) {
        fputs("sjtop-probe " PACKAGE_VERSION " is started by sjtop inside a job. Try: sjtop live JOB\n",
              stderr);
        return 0;
    }
    serve(sampler, now_ms);
    remove_copy();
    sampler_free(sampler);
    return 0;
}
