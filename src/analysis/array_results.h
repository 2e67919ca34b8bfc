/* An array's tasks by the last value of one metric. It borrows the jobs, and owns the rest. */
#ifndef SJTOP_ANALYSIS_ARRAY_RESULTS_H
#define SJTOP_ANALYSIS_ARRAY_RESULTS_H

#include "model/job.h"

struct task_result {
    const struct job *job;
    size_t index;                /* among the jobs */
    const struct metric *metric; /* NULL where its log has none of that name */
    double order;                /* the least comes first; NAN without a finite value */
    bool diverged;
};

struct array_results {
    VEC_OF(struct task_result);     /* of the tasks that have started, the best first; empty if fewer than two
                                       have the metric */
    const char *name;               /* of the metric */
    const struct metrics *names;    /* those to choose from */
    const struct task_result *best; /* NULL unless the name shows which way is better */
    bool is_open;                   /* some of them have yet to end */
};

/* NAME is NULL for the main metric. */
void array_results_of(const struct jobs *tasks, const char *name, struct array_results *out);
/* The settings in which TASK differs from others, by its log or else its script: "lr=0.1 depth=4", or "". The
 * caller frees it. */
char *array_results_parameters(const struct array_results *results, const struct task_result *task);
void array_results_free(struct array_results *results);

#endif
