/* The runs that tell how long a waiting job takes. It costs the controller nothing. */
#ifndef SJTOP_SOURCE_SLURM_EARLIER_RUNS_H
#define SJTOP_SOURCE_SLURM_EARLIER_RUNS_H

#include "model/job.h"
#include "source/slurm/query.h"

/* Gives the ended runs of JOB's name and user in the last 30 days, or none if there are more than
 * MAX_FEW_RUNS. Those that ran JOB's own script, unedited since, have did_same_work set. JOB need not outlive
 * the call. */
struct query *earlier_runs_ask(struct slurm *slurm, const struct job *job, job_sink *on_job,
                               query_done *on_done, void *context);

#endif
