/* Running steps' usage on each node, from the nodes themselves, through sjtop-slurm. */
#ifndef SJTOP_SOURCE_SLURM_NODE_USAGE_H
#define SJTOP_SOURCE_SLURM_NODE_USAGE_H

#include "model/job.h"
#include "source/slurm/query.h"

typedef void node_usage_job_done(void *context, const struct job *job);

/* Whether the nodes would be asked about the step. Asking about one that has ended puts an error in their
 * log.
 */
bool node_usage_wants(const struct step *step);
/* The jobs, but not the list, must outlive the query, and hold accounting's steps. ON_JOB gets each job that
 * has its figures, or whose nodes are silent; sstat may do better for the others. NULL if there is nothing to
 * ask. */
struct query *node_usage_ask(struct slurm *slurm, const struct jobs *jobs, node_usage_job_done *on_job,
                             query_done *on_done, void *context);

#endif
