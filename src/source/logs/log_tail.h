/* The last words of a job that failed. A tail lives in its owner, zeroed at first, until log_tail_close. */
#ifndef SJTOP_SOURCE_LOGS_LOG_TAIL_H
#define SJTOP_SOURCE_LOGS_LOG_TAIL_H

#include "source/logs/log_window.h"

struct log_tail {
    struct strings lines; /* the last few of stderr, ending at the last that looks like an error */
    struct log_window window;
    uint32_t tries;
    int64_t tried_ms;
};

/* Call it before each draw. It reads the log once the job has ended badly and its detail is in. */
void log_tail_update(struct log_tail *tail, const struct job *job);
void log_tail_close(struct log_tail *tail);

#endif
