/* Child processes served by the loop: started by argv, never through a shell, away from the terminal, and
 * always reaped. A child frees itself after on_exit, so its owner must forget the pointer there. */
#ifndef SJTOP_UTIL_CHILD_H
#define SJTOP_UTIL_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { CHILD_CANNOT_RUN = 126, CHILD_NOT_FOUND = 127 };

struct child_result {
    int status; /* the exit status, or -1 after a signal or a timeout */
    int signal;
    bool timed_out;
    const char *output; /* with keeps_output: all of stdout, also after a timeout */
    size_t output_len;
    const char *errors; /* the end of what it wrote to stderr, raw */
};

struct child_spec {
    char *const *argv;
    char *const *envp; /* NULL: this process's environment */
    int (*run)(
        void *context);  /* instead of argv: runs in the child, for file work that might hang; not the loop */
    void *run_context;   /* for run, if it differs from context; it need last only for child_start */
    int64_t deadline_ms; /* how long it may stay silent; 0 for no limit */
    bool with_input;     /* stdin is a pipe for child_write, not /dev/null */
    bool keeps_output;   /* for the result, in place of on_output */
    bool on_terminal;    /* it keeps this process's session, stdin and stdout */
    bool never_kill;     /* for srun, whose death would mark the job: it is stopped only by closing stdin */
    void (*on_output)(void *context, const char *bytes, size_t len);
    void (*on_exit)(void *context, const struct child_result *result);
    void *context;
};

struct child;

/* Never NULL: a failure to start arrives through on_exit. No callback runs before this returns. */
struct child *child_start(const struct child_spec *spec);
/* Queues bytes for the child's stdin, without blocking. False if it no longer listens. */
bool child_write(struct child *child, const void *bytes, size_t len);
/* Ends stdin once all that was queued is written. */
void child_close_input(struct child *child);
/* No more callbacks. The child is killed, or with never_kill has its stdin closed. Takes NULL. */
void child_abandon(struct child *child);
/* The same, and child_wait_all does not wait for it. */
void child_disown(struct child *child);
/* Serves the loop until every child is gone, or for TIMEOUT_MS. For just before exit. */
void child_wait_all(int64_t timeout_ms);

/* For a forked process: default signal handling, and no descriptor above stderr. */
void child_reset_inherited(void);

#endif
