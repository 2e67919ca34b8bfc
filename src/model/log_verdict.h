/* What a job's log was found to say when it was last read. Jobs share it, and it never changes. */
#ifndef SJTOP_MODEL_LOG_VERDICT_H
#define SJTOP_MODEL_LOG_VERDICT_H

#include "model/cause.h"
#include "model/metrics.h"
#include "model/progress.h"

struct log_progress {
    struct job_progress latest;
    struct progress_history history;
};

struct log_verdict {
    unsigned sharers;    /* beside the first */
    struct cause *cause; /* may be NULL */
    char *no_cause;      /* for a job that failed, why there is none; or NULL */
    char *setup_error;   /* on a module or an environment that failed, where the job went on; or NULL */
    char *notebook;      /* the address that a running notebook server printed, with its token: for the screen
                            alone */
    struct log_progress *progress; /* of a job that runs or ran out of time; or NULL */
    struct metrics *metrics;       /* may be NULL */
    int64_t read_at, written_at;   /* the second may be UNKNOWN */
    int64_t judged_size;           /* of the logs, when they were last searched for a cause */
    bool is_empty;                 /* or could not be read */
    bool kept_growing;             /* up to the job's end */
};

/* These take NULL. */
struct log_verdict *log_verdict_share(struct log_verdict *log);
void log_verdict_free(struct log_verdict *log);

#endif
