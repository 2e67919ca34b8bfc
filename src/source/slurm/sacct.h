/* Accounting's records, through sacct. It asks slurmdbd, so it costs the controller nothing. */
#ifndef SJTOP_SOURCE_SLURM_SACCT_H
#define SJTOP_SOURCE_SLURM_SACCT_H

#include "model/job.h"
#include "source/slurm/filter.h"
#include "source/slurm/query.h"

/* Gives each run of each job, with its steps and marked as accounted; a requeued job's runs come oldest
 * first, unless FILTER asks for the newest first. A window that is too long for the site's limit or its speed
 * is fetched in slices, and no run comes twice. FILTER need not outlive the call. */
struct query *sacct_jobs(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                         query_done *on_done, void *context);

#endif
