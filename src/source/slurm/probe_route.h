/* Decides how sjtop-probe reaches a job's nodes. A task that cannot be executed shows in the job's derived
 * exit code, so its path is given to srun only where the nodes surely have it, and failures are remembered.
 */
#ifndef SJTOP_SOURCE_SLURM_PROBE_ROUTE_H
#define SJTOP_SOURCE_SLURM_PROBE_ROUTE_H

#include "model/job.h"

/* Each is tried after the one before it has failed. */
enum route { ROUTE_BY_PATH, ROUTE_BY_COPY, ROUTE_NONE };

bool route_is_on_network(const char *path);
/* Whether all of NODES, a folded list, are among ALIASES, the output of `scontrol show aliases`. */
bool route_stays_here(const char *nodes, const char *aliases);
/* Whether NODE, as scontrol describes it, has another CPU architecture than this machine. */
bool route_is_foreign(const char *node);
/* Whether srun's stderr says that a task could not be executed or linked. */
bool route_failed(const char *errors);
/* The first route that has not failed in that job. */
enum route route_first_left(uint32_t raw_id);
void route_note_failure(uint32_t raw_id, enum route route);
/* A name on the nodes that nobody can guess, which the caller frees. */
char *route_name_copy(void);

#endif
