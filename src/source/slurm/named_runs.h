/* Picks, among the records that Slurm gives for some ids, those that a user means by them. */
#ifndef SJTOP_SOURCE_SLURM_NAMED_RUNS_H
#define SJTOP_SOURCE_SLURM_NAMED_RUNS_H

#include "model/job.h"

/* The first of IDS that no job answers to, or NULL. The caller frees it. */
char *named_runs_first_absent(const struct jobs *jobs, const char *ids);
/* Slurm uses its numbers again. Of the jobs that answer to each of IDS, this keeps those of the newest
 * submission. */
void named_runs_drop_reused(struct jobs *jobs, const char *ids);
/* One record stands for all the tasks that never started. This cuts it to those in IDS. */
void named_runs_narrow_range(struct job *job, const char *ids);
/* Keeps the last run of each job, and puts the running ones first, then the waiting. */
void named_runs_keep_latest(struct jobs *jobs);

#endif
