/* The sbatch command that submits a job again. Pure. A plan owns all that it holds; its sentences are
 * translated. */
#ifndef SJTOP_JUDGE_RESUBMIT_RESUBMIT_PLAN_H
#define SJTOP_JUDGE_RESUBMIT_RESUBMIT_PLAN_H

#include "model/job.h"

struct resubmit_wish {
    const struct job *job; /* with its detail and its script as it is now; for an array, any task */
    const char *tasks;     /* for --array, or NULL for all that it had */
    const struct strings *advice, *extra;
    const struct jobs *remembered; /* those of its dependencies that the controller still has */
};

struct resubmit_plan {
    char *refusal; /* why it cannot be done; the rest is then empty */
    char *doubt;   /* why a person should look at the command first, or NULL */
    struct strings command;
    char *directory;
    struct strings notes;
};

void resubmit_plan_make(const struct resubmit_wish *wish, struct resubmit_plan *out);
void resubmit_plan_free(struct resubmit_plan *plan);
/* What JOB was told to wait for, or NULL. The caller frees it. */
char *resubmit_dependencies(const struct job *job);

#endif
