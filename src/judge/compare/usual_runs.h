/* Holds a job against its other runs: how long they usually take, and which size paid. Pure. */
#ifndef SJTOP_JUDGE_COMPARE_USUAL_RUNS_H
#define SJTOP_JUDGE_COMPARE_USUAL_RUNS_H

#include "model/job.h"
#include "util/config.h"

/* Whether its other runs are worth asking for. */
bool usual_runs_matter(const struct job *job, const struct config *config);
/* Adds those of NAMED, oldest first, that may bear on JOB, going by their records alone. */
void usual_runs_choose(const struct job *job, const struct jobs *named, struct jobs *chosen);
/* Sets what they say on JOB. All now have their submit lines and scripts. */
void usual_runs_judge(struct job *job, const struct jobs *chosen);

#endif
