/* The pieces of work among many jobs. */
#ifndef SJTOP_ANALYSIS_WORK_SET_H
#define SJTOP_ANALYSIS_WORK_SET_H

#include "judge/groups/job_set.h"

/* As job_set_view, but its id is interned. */
const struct job *job_set_get(const struct job_set *set, size_t index);
/* Adds the indexes, for job_set_get, of all the jobs in the work of the one at INDEX. */
void job_set_work_members(const struct job_set *set, size_t index, struct numbers *out);
/* Adds copies of them. */
void job_set_work_jobs(const struct job_set *set, size_t index, struct jobs *out);
/* Leaves one of ROWS for each piece of work. */
void job_set_fold_work(const struct job_set *set, struct job_set_rows *rows);

/* For jobs that are in no job set: calls PLACE with the place of each. */
typedef void work_placer(void *context, size_t index, const struct work_place *place);
void work_regroup_jobs(const struct jobs *jobs, work_placer *place, void *context);

#endif
