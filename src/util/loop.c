#include "util/loop.h"

#include "util/units.h"
#include "util/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_LATE_MS = 500,     /* a timer that is later than this shows that the process did not run */
    AFTER_PAUSE_MS = 2000, /* what a timer then has left, if it may have had as much when the pause began */
};

struct watch {
    int fd; /* -1 once removed: the slot is reclaimed between steps, so that indexes hold during one */
    loop_callback *ready;
    void *context;
};

static VEC(struct watch) watches;
static VEC(struct pollfd) polled;
static struct timer *timers; /* soonest first */
static int64_t last_awake_ms, paused_ms;
static struct {
    volatile sig_atomic_t pending;
    loop_callback *handle;
    void *context;
} signals[NSIG];
static int signal_pipe[2] = {-1, -1};

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000 + 1;
}

/* Returns clock_ms. Nothing announces SIGSTOP or a sleep, so they are told by the first timer's lateness. */
static int64_t postpone_timers_after_pause(void)
{
    int64_t now = clock_ms();
    if (timers && now - MAX_OF(timers->due_ms, last_awake_ms) > MAX_LATE_MS) {
        int64_t pause_ms = now - MAX_OF(timers->due_ms - AFTER_PAUSE_MS, last_awake_ms);
        for (struct timer *timer = timers; timer; timer = timer->next)
            timer->due_ms += pause_ms;
        paused_ms += pause_ms;
    }
    return last_awake_ms = now;
}

int64_t clock_awake_ms(void)
{
    int64_t now = postpone_timers_after_pause();
    return now - paused_ms;
}

static int64_t stopped_at;

int64_t clock_now(void)
{
    return stopped_at ? stopped_at : time(NULL);
}

void clock_stop_at(int64_t epoch)
{
    stopped_at = epoch;
}

int64_t clock_next_second_ms(void)
{
    enum { LATE_MS = 10 }; /* time() follows a coarser clock */
    struct timespec steady;
    struct timespec wall;
    clock_gettime(CLOCK_BOOTTIME, &steady);
    clock_gettime(CLOCK_REALTIME, &wall);
    int64_t now_ns = (int64_t)steady.tv_sec * 1000000000 + steady.tv_nsec;
    return (now_ns - wall.tv_nsec) / 1000000 + 1000 + LATE_MS;
}

void loop_watch(int fd, loop_callback *ready, void *context)
{
    VEC_PUSH(&watches, ((struct watch){fd, ready, context}));
}

void loop_unwatch(int fd)
{
    VEC_EACH (watch, &watches)
        if (watch->fd == fd)
            watch->fd = -1;
}

void timer_stop(struct timer *timer)
{
    struct timer **link = &timers;
    while (*link && *link != timer)
        link = &(*link)->next;
    if (*link)
        *link = timer->next;
    timer->due_ms = 0;
}

void timer_start(struct timer *timer, int64_t delay_ms, loop_callback *fire, void *context)
{
    int64_t due_ms = postpone_timers_after_pause() + MAX_OF(delay_ms, 0);
    timer_stop(timer);
    struct timer **link = &timers;
    while (*link && (*link)->due_ms <= due_ms)
        link = &(*link)->next;
    *timer = (struct timer){due_ms, fire, context, *link};
    *link = timer;
}

static void note_signal(int signal)
{
    int saved = errno;
    signals[signal].pending = 1;
    ssize_t written = write(signal_pipe[1], "", 1); /* a full pipe will wake the loop just as well */
    (void)written;
    errno = saved;
}

static void serve_signals(void *unused)
{
    (void)unused;
    char drained[256];
    while (read(signal_pipe[0], drained, sizeof drained) > 0)
        continue;
    /* Those that come from here on wait for the next turn, or SIGCONT could be served before the SIGTERM that
     * came first. For the same reason the higher numbers are taken first. */
    bool is_due[NSIG];
    for (int signal = NSIG - 1; signal > 0; signal--) {
        is_due[signal] = signals[signal].pending;
        if (is_due[signal])
            signals[signal].pending = 0;
    }
    for (int signal = 1; signal < NSIG; signal++)
        if (is_due[signal])
            signals[signal].handle(signals[signal].context);
}

void loop_on_signal(int signal, loop_callback *handle, void *context)
{
    if (signal_pipe[0] < 0) {
        if (pipe2(signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0) {
            perror("sjtop: pipe");
            exit(EXIT_FAILURE);
        }
        loop_watch(signal_pipe[0], serve_signals, NULL);
    }
    signals[signal].handle = handle;
    signals[signal].context = context;
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART | SA_NOCLDSTOP};
    sigaction(signal, &action, NULL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

static void fire_timers(void)
{
    /* Bounded, so that a timer that restarts itself at once cannot starve the keys. */
    int64_t now = postpone_timers_after_pause();
    for (int fired = 0; fired < 64 && timers && timers->due_ms <= now; fired++) {
        struct timer *timer = timers;
        timer_stop(timer);
        timer->fire(timer->context);
    }
}

void loop_step(void)
{
    polled.len = 0;
    size_t kept = 0;
    VEC_EACH (watch, &watches) {
        if (watch->fd >= 0) {
            VEC_PUSH(&polled, ((struct pollfd){.fd = watch->fd, .events = POLLIN}));
            watches.at[kept++] = *watch;
        }
    }
    watches.len = kept;

    int64_t now = postpone_timers_after_pause();
    int64_t wait_ms = timers ? timers->due_ms - now : INT_MAX;
    if (poll(polled.at, polled.len, (int)MIN_OF(MAX_OF(wait_ms, 0), INT_MAX)) > 0) {
        for (size_t i = 0; i < kept; i++)
            if (polled.at[i].revents && watches.at[i].fd >= 0)
                watches.at[i].ready(watches.at[i].context);
    }
    fire_timers();
}

void loop_until(const bool *done)
{
    while (!*done)
        loop_step();
}
