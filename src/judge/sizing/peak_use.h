/* What one run, or the largest of several, needed. A zeroed need has seen no run. Plain data. */
#ifndef SJTOP_JUDGE_SIZING_PEAK_USE_H
#define SJTOP_JUDGE_SIZING_PEAK_USE_H

#include "judge/findings/rules.h"

struct peak_use {
    uint32_t runs, cut_short, unfinished;
    bool runs_unseen;                  /* there are others that it does not cover */
    uint32_t cpu_doubted, mem_doubted; /* runs whose figure is missing or cannot be trusted */
    int32_t tasks;                     /* of the widest step */
    bool side_by_side;                 /* steps ran together, or the widest was not the one that worked */
    bool near_mem_limit, near_time_limit, hung, starved;
    bool out_of_memory, timed_out;
    double cores, task_cores; /* busy CPUs in all, and those of the busiest task */
    double own_cores;         /* cores, before it was made to cover other runs */
    double cpu_s;
    int64_t mem_bytes, node_bytes, task_bytes; /* upper bounds */
    int64_t elapsed_s, judged_s;               /* the longest run, and the longest that reached its end */
    int64_t expected_s;                        /* what the log of a run that timed out says the work takes */
    int64_t oom_node_bytes, timeout_s;         /* the most that was not enough */
};

void peak_use_add_run(struct peak_use *peak, const struct job_facts *facts);
/* Adds the runs in OTHER, as tasks of the same submission. */
void peak_use_merge(struct peak_use *peak, const struct peak_use *other);
/* Makes PEAK large enough for the runs in OTHER too. Their endings are no reason to change this job, and
 * their figures do not stand in for those that it lacks. */
void peak_use_cover(struct peak_use *peak, const struct peak_use *other);

#endif
