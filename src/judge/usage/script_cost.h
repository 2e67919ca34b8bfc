/* What a script would cost at most, and whether that fits the budgets. Pure. */
#ifndef SJTOP_JUDGE_USAGE_SCRIPT_COST_H
#define SJTOP_JUDGE_USAGE_SCRIPT_COST_H

#include "judge/limits/allocation.h"
#include "judge/usage/job_cost.h"
#include "model/finding.h"
#include "model/queue_info.h"

struct cost_setup {
    const struct site *site;
    const struct queue_info *queue_info; /* its grants; may be NULL */
    const struct jobs *queue;            /* what else may spend from the budgets; may be NULL */
    const char *user;
};

/* In the dearest of its partitions. Unless FINDINGS is NULL, over-budget goes there, in the order of their
 * lines. */
struct job_cost script_cost(const struct directives *directives, const struct cost_setup *setup,
                            struct findings *findings);
/* What it would get in any of its partitions. */
struct allocation script_allocation(const struct directives *directives, const struct cost_setup *setup);
/* The cost of the sbatch COMMAND that submits JOB's script again. */
struct job_cost script_cost_again(const struct job *job, const struct strings *command,
                                  const struct site *site);

#endif
