/* What accounting keeps about one job beside its usage: where it ran from, its logs and its script. How much
 * that is depends on Slurm's release and on the site. */
#ifndef SJTOP_SOURCE_SLURM_STORED_H
#define SJTOP_SOURCE_SLURM_STORED_H

#include "model/job.h"
#include "source/slurm/query.h"

/* Gives each job that accounting has its detail, or adds the submit line to the controller's. The jobs must
 * outlive the query. */
struct query *stored_detail(struct slurm *slurm, struct job *const *jobs, size_t count, query_done *on_done,
                            void *context);
/* The batch script, as the result's output: from the controller for one RPC, or from accounting (Slurm 21.08
 * and later, with AccountingStoreFlags=job_script). */
struct query *stored_script(struct slurm *slurm, const struct job *job, bool from_controller,
                            query_done *on_done, void *context);
/* The script within such an output, or NULL if it holds none. */
const char *stored_script_text(const char *output);

#endif
