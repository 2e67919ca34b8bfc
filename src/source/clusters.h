/* The clusters that a command is about: the local one, or those that -M or SLURM_CLUSTERS name. Each has its
 * own client, budget and site. The list owns them. */
#ifndef SJTOP_SOURCE_CLUSTERS_H
#define SJTOP_SOURCE_CLUSTERS_H

#include "source/source.h"

/* How long the others are waited for, once one cluster has answered. */
enum { CLUSTERS_LATE_MS = 3000 };

struct clusters {
    VEC_OF(struct source *);
};

/* NAMES is a list with commas, "all", or NULL for the local cluster, which comes first wherever it is named.
 * KIND is as for slurm_new. It serves the loop. Returns NULL, or why it failed, for the caller to free. */
char *clusters_open(struct clusters *clusters, const struct config *config, const char *kind,
                    const char *names);
/* The cluster that has job ID, or has it as the caller's own where several do. Otherwise NULL, with why in
 * *ERROR for the caller to free. With MUST_BE_SURE, every cluster has to answer. It serves the loop. */
struct source *clusters_find_job(const struct clusters *clusters, const char *id, bool must_be_sure,
                                 char **error);
void clusters_close(struct clusters *clusters);

#endif
