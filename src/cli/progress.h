/* A line on stderr, if that is a terminal, that shows a long wait is getting on. It starts after half a
 * second. */
#ifndef SJTOP_CLI_PROGRESS_H
#define SJTOP_CLI_PROGRESS_H

#include "util/loop.h"

#include <stddef.h>

struct progress {
    const char *doing; /* translated */
    const size_t *jobs;
    int64_t started_ms, shown_ms;
    struct timer timer;
};

/* JOBS, the count so far, must outlive it. */
void progress_start(struct progress *progress, const char *doing, const size_t *jobs);
/* The loop calls it; work that blocks must do so itself. */
void progress_tick(void *context);
void progress_end(struct progress *progress);

#endif
