/* The queries that fill a site, part by part. Partitions, nodes and reservations come through the bridge or
 * scontrol; settings and limits always through scontrol. */
#ifndef SJTOP_SOURCE_SLURM_SITE_H
#define SJTOP_SOURCE_SLURM_SITE_H

#include "model/site.h"
#include "source/slurm/query.h"

/* On success, just before ON_DONE, replaces that part of the cluster's site. The limits are
 * those of every account and QOS, and of USER's associations (NULL for the caller). */
struct query *site_ask(struct slurm *slurm, enum site_part part, const char *user, query_done *on_done,
                       void *context);
/* How often PART is worth asking for, and whether its last answer is recent enough to spare a request. */
int64_t site_interval_s(enum site_part part);
bool site_is_fresh(const struct slurm *slurm, enum site_part part);
/* The controller RPCs that one such query costs. */
int site_cost(const struct slurm *slurm, enum site_part part);

#endif
