/* What running a pipeline again from its failed stages takes. Pure. */
#ifndef SJTOP_JUDGE_WORK_RERUN_H
#define SJTOP_JUDGE_WORK_RERUN_H

#include "model/job.h"

struct rerun_step {
    struct jobs jobs; /* the stage's job or tasks; borrowed */
    bool submits;     /* it has ended and is submitted again; otherwise it waits, and is told what for */
    char *dependency; /* with the numbers of the old jobs; NULL if it had none */
};

/* It owns its steps, which are in the order in which they must be taken. */
struct rerun {
    char *refusal;
    VEC(struct rerun_step) steps;
};

/* JOBS are all those of one pipeline, and must outlive the result. */
void rerun_plan(const struct jobs *jobs, struct rerun *out);
void rerun_free(struct rerun *rerun);

#endif
