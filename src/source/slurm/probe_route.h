/* Decides how sjtop-probe reaches a job's nodes. A task that cannot be executed shows in the job's derived
 * exit code, so its path is given to srun only where the nodes surely have it or a copy has failed, and
 * failures are remembered.
 */
#ifndef SJTOP_SOURCE_SLURM_PROBE_ROUTE_H
#define SJTOP_SOURCE_SLURM_PROBE_ROUTE_H

#include "model/job.h"

enum route { ROUTE_BY_PATH, ROUTE_BY_COPY };

bool route_is_on_network(const char *path);
/* Whether all of NODES, a folded list, are among ALIASES, the output of `scontrol show aliases`. */
bool route_stays_here(const char *nodes, const char *aliases);
/* Whether NODE, as scontrol describes it, has another CPU architecture than this machine. */
bool route_is_foreign(const char *node);
/* Whether srun's stderr says that a task could not be executed or linked. */
bool route_failed(const char *errors);
/* Whether the stderr of srun or sbcast says that a node did not take the copy. */
bool route_copy_failed(const char *errors);
/* Whether it says so of a node that did not answer, which no other route would reach either. */
bool route_node_is_silent(const char *errors);
bool route_has_failed(uint32_t raw_id, enum route route);
void route_note_failure(uint32_t raw_id, enum route route);
/* A name on the nodes that nobody can guess, which the caller frees. */
char *route_name_copy(void);

#endif
