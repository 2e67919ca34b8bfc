/* Adds up accounting's jobs over a stretch of time. It asks for a few weeks at once, the latest first,
 * because sacct holds its whole answer in memory and prints nothing until it has it. It lives in its owner,
 * zeroed. */
#ifndef SJTOP_ANALYSIS_USAGE_HISTORY_H
#define SJTOP_ANALYSIS_USAGE_HISTORY_H

#include "judge/usage/savings.h"
#include "source/slurm/filter.h"
#include "source/source.h"

struct usage_slice {
    struct usage_history *history;
    struct job_filter filter;
    struct query *query;
    size_t jobs;
};

struct usage_history {
    struct tally tally;     /* in order once the reading is over */
    struct savings savings; /* the same */
    size_t jobs;            /* so far */
    bool saw_others;        /* some are not the caller's */
    enum query_status status;
    char *error;

    struct source *source;
    struct job_filter filter;     /* as last asked */
    struct usage_slice slices[2]; /* one can be fetched while the other is printed */
    int64_t now, next_span_s, done_s;
};

/* FILTER's strings must outlive it. */
void usage_history_start(struct usage_history *history, struct source *source,
                         const struct job_filter *filter, int64_t now);
bool usage_history_is_reading(const struct usage_history *history);
/* The part of the stretch that is done, from 0 to 100. */
double usage_history_pct(const struct usage_history *history);
void usage_history_clear(struct usage_history *history);

#endif
