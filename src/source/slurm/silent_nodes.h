/* The nodes of a cluster that gave no answer when they were last asked, so that a command waits for each only
 * once and can name it. Slurm does not say which node of a step was silent, so all count until they answer.
 */
#ifndef SJTOP_SOURCE_SLURM_SILENT_NODES_H
#define SJTOP_SOURCE_SLURM_SILENT_NODES_H

#include "source/slurm/client.h"

/* How long that many nodes get for an answer. */
int64_t node_timeout_ms(const struct slurm *slurm, int64_t node_count);

/* NODES is a folded list, or NULL. */
void silent_nodes_add(struct slurm *slurm, const char *nodes);
void silent_nodes_remove(struct slurm *slurm, const char *nodes);
/* Whether one of NODES was silent a moment ago, too recently to wait for it again. */
bool silent_nodes_include(const struct slurm *slurm, const char *nodes);
/* A translated sentence that names them, to be freed; NULL if there is none. */
char *silent_nodes_sentence(const struct slurm *slurm);

#endif
