/* Whether a partition lets a user in, and has room for a request now. Pure. The sentences are translated, and
 * the caller's to free. */
#ifndef SJTOP_JUDGE_LIMITS_PARTITION_FIT_H
#define SJTOP_JUDGE_LIMITS_PARTITION_FIT_H

#include "judge/limits/resource_request.h"
#include "model/queue_info.h"

/* NULL, or why the user may not use it. QUEUE_INFO may be NULL. */
char *partition_bars_user(const struct site *site, const struct partition *partition,
                          const struct resource_request *request, const struct queue_info *queue_info);
/* Whether an account above the request's, which the site hides, may be let in. */
bool partition_may_allow_parent(const struct site *site, const struct partition *partition,
                                const struct resource_request *request);
/* Whether what is free there would do, on nodes that no reservation claims before the job would end. */
bool partition_has_room(const struct site *site, const struct partition *partition,
                        const struct resource_request *request, int64_t now);
/* The first reservation, under way or to come, that would be in the job's way if it started NOW and leaves it
 * too few nodes. */
const struct reservation *reservation_in_the_way(const struct site *site, const struct partition *partition,
                                                 const struct resource_request *request, int64_t now);
/* Whether NODE is large enough for its part of the job, and has the features. */
bool node_suits(const struct site *site, const struct partition *partition, const struct node *node,
                const struct resource_request *request);

#endif
