/* The usage so far of a running job's running steps. Slurm gives it only to the job's owner. */
#ifndef SJTOP_SOURCE_SLURM_SSTAT_H
#define SJTOP_SOURCE_SLURM_SSTAT_H

#include "model/job.h"
#include "source/slurm/query.h"

enum { SSTAT_COST = 3 }; /* controller RPCs */

/* On success, just before ON_DONE, lays the figures over JOB's steps and sets its sampled_at. JOB must
 * outlive the query. sstat knows neither step names nor finished steps, so JOB should hold accounting's steps
 * by then. */
struct query *sstat_sample(struct slurm *slurm, struct job *job, query_done *on_done, void *context);

#endif
