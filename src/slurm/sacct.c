#include "slurm/sacct.h"

#include <stdlib.h>

struct query *sacct_jobs(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                         query_done *on_done, void *context)
{
    (void)slurm, (void)filter, (void)on_job, (void)on_done, (void)context;
    abort(); /* not built yet */
}
