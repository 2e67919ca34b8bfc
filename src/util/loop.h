/* The process's one poll loop: descriptors, timers and signals, with no threads.
 * A callback may add or remove any watch or timer, its own included. */
#ifndef SJTOP_UTIL_LOOP_H
#define SJTOP_UTIL_LOOP_H

#include <stdbool.h>
#include <stdint.h>

typedef void loop_callback(void *context);

/* Milliseconds that only go forward, and are never 0. */
int64_t clock_ms(void);
/* The clock for deadlines, which timers follow too. It stands still while the process is stopped or the
 * machine sleeps, since no answer can be read then. */
int64_t clock_awake_ms(void);
/* Seconds since the epoch. */
int64_t clock_now(void);
/* Has it stand at EPOCH, for showing a moment that was saved. */
void clock_stop_at(int64_t epoch);
/* The clock_ms at which clock_now will have moved on. Timers that are due then share one wake-up. */
int64_t clock_next_second_ms(void);

/* Calls READY whenever FD can be read, or has reached its end. */
void loop_watch(int fd, loop_callback *ready, void *context);
void loop_unwatch(int fd);

/* Lives in its owner, zeroed at first, and must be stopped before the owner is freed. */
struct timer {
    int64_t due_ms; /* 0 when not running */
    loop_callback *fire;
    void *context;
    struct timer *next;
};

/* Calls FIRE once, after DELAY_MS. A timer that is running starts over. */
void timer_start(struct timer *timer, int64_t delay_ms, loop_callback *fire, void *context);
void timer_stop(struct timer *timer);

/* Calls HANDLE from the loop, never from the signal handler, after SIGNAL arrives. */
void loop_on_signal(int signal, loop_callback *handle, void *context);

/* Waits for something to happen and serves it. */
void loop_step(void);
void loop_until(const bool *done);

#endif
