/* What --nodelist and --exclude leave of a partition. Pure. */
#ifndef SJTOP_JUDGE_LIMITS_NAMED_NODES_H
#define SJTOP_JUDGE_LIMITS_NAMED_NODES_H

#include "judge/limits/resource_request.h"

/* False where LIST is absent, or names a file or something else that is no list of nodes. */
bool named_nodes_read(const char *list, struct strings *names);
/* A copy of PARTITION that has only the members that REQUEST may get. It borrows all but that list, which the
 * caller frees with VEC_FREE. */
struct partition named_nodes_left(const struct site *site, const struct partition *partition,
                                  const struct resource_request *request);
/* NULL, or why the names keep REQUEST out of the partition, translated. The caller frees it. LEFT is what
 * they leave, with whether that SUFFICES, and with how many of the required nodes are SUITED to the job. */
char *named_nodes_refusal(const struct site *site, const struct partition *left,
                          const struct resource_request *request, bool suffices, int64_t suited);

#endif
