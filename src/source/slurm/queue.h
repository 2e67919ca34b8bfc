/* The controller's jobs, through the bridge or squeue: those queued, running, or ended in the last few
 * minutes. */
#ifndef SJTOP_SOURCE_SLURM_QUEUE_H
#define SJTOP_SOURCE_SLURM_QUEUE_H

#include "model/job.h"
#include "source/slurm/filter.h"
#include "source/slurm/query.h"

/* An id that the controller does not know gives no job, and no failure. Jobs asked for by id come with their
 * detail. */
struct query *queue_jobs(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                         query_done *on_done, void *context);
/* The controller RPCs that one such query costs. */
int queue_cost(const struct slurm *slurm);

#endif
