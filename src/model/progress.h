/* How far a job has come, by its log. Plain data that owns nothing, so it crosses a pipe as it is. */
#ifndef SJTOP_MODEL_PROGRESS_H
#define SJTOP_MODEL_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

enum { PROGRESS_LINE = 200, PROGRESS_MARKS = 12 };

struct job_progress {
    double pct;               /* NAN without a trustworthy total */
    int64_t remaining_s;      /* from the time of the look; UNKNOWN without a trustworthy rate */
    int64_t line_age_s;       /* since the log was last written, or UNKNOWN */
    bool will_time_out;       /* it is clear that the work outlasts the time limit */
    bool is_in_doubt;         /* it may, and more looks would tell */
    bool advanced;            /* the log was still growing at the job's end, or is now */
    char line[PROGRESS_LINE]; /* that gave the count, or else the last; empty if there is none */
};

/* What earlier looks at one job saw. A zeroed one has seen nothing. */
struct progress_history {
    int64_t start;   /* of the run */
    uint64_t series; /* the kind of line that was counted */
    uint64_t inner;  /* a kind whose count went back, so that it is not the whole run */
    double total;
    bool will_time_out; /* as of the last look */
    bool needs_start;   /* the count cannot be read without the log's first lines */
    bool kept_verdict;  /* the same, as the archive has it */
    int64_t kept_at;    /* when it was last put in the archive, or 0 */
    int count;
    struct progress_mark {
        double done;
        int64_t at;
    } marks[PROGRESS_MARKS];
};

#endif
