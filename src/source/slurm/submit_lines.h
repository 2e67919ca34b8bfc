/* Fetches the submit lines of any number of jobs, and waits for those of jobs so new that accounting lacks
 * them. */
#ifndef SJTOP_SOURCE_SLURM_SUBMIT_LINES_H
#define SJTOP_SOURCE_SLURM_SUBMIT_LINES_H

#include "model/job.h"
#include "source/slurm/query.h"

/* As stored_detail, for those of JOBS that lack one. The tasks of an array get that of any one of them. JOBS
 * must outlive the query. */
struct query *submit_lines_fetch(struct slurm *slurm, const struct jobs *jobs, query_done *on_done,
                                 void *context);

#endif
