/* The spread of an array's tasks, its outliers and failures, and what is left to redo. A summary owns its
 * lists. */
#ifndef SJTOP_JUDGE_GROUPS_ARRAY_SUMMARY_H
#define SJTOP_JUDGE_GROUPS_ARRAY_SUMMARY_H

#include "judge/groups/job_set.h"

enum task_figure { TASK_CPU, TASK_MEM, TASK_TIME, TASK_COUNT };
enum { SPREAD_BINS = 10, MAX_OUTLIERS = 3 };

/* CPU in percent, memory in bytes, time in seconds. */
struct histogram {
    size_t count; /* of tasks with that figure; the rest is zero without any */
    double least, median, most;
    double top; /* of the last bin; the first starts at zero */
    size_t bins[SPREAD_BINS];
};

struct outlier {
    enum task_figure measure;
    uint32_t job; /* in the job store */
    double value;
};

struct node_failures {
    const char *node; /* borrowed from the job store */
    size_t count;
};

struct failure_group {
    char *words;         /* a few, translated */
    struct cause *known; /* of the first of them; NULL if nothing shows it */
    enum job_state state;
    int exit_code, exit_signal;
    struct numbers jobs;             /* in the job store */
    char *tasks;                     /* as a range */
    VEC(struct node_failures) nodes; /* the most first */
};

struct array_summary {
    struct histogram spreads[TASK_COUNT];
    VEC(struct outlier) outliers;
    VEC(struct failure_group) causes; /* the commonest first */
    char *redo;                       /* for --array=, or NULL */
    size_t failed, logs_unread;
    const char *failing_node; /* where nearly all failures were, although others ran its jobs well; borrowed,
                                 or NULL */
    size_t failed_there;
};

/* GROUP may be a workflow too, which has no task numbers. */
void array_summary_of(const struct job_set *set, const struct group *group, struct array_summary *out);
void array_summary_free(struct array_summary *summary);

#endif
