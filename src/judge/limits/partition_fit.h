/* Whether a partition can take a demand, ever or now. Pure. The sentences are translated, and the caller's to
 * free. Both answers err on the safe side: a refusal is certain, and so is a fit, as far as sjtop can see. */
#ifndef SJTOP_JUDGE_LIMITS_PARTITION_FIT_H
#define SJTOP_JUDGE_LIMITS_PARTITION_FIT_H

#include "judge/limits/resource_request.h"
#include "model/queue_info.h"

/* NULL, or why the user may not use it. STANDING may be NULL. */
char *fit_barred(const struct site *site, const struct partition *partition, const struct demand *demand,
                 const struct standing *standing);
/* Whether an account above the demand's, which the site hides, may be let in. */
bool fit_bar_unsure(const struct site *site, const struct partition *partition, const struct demand *demand);
/* NULL, or why it never could run there. *OPTION gets the sbatch option at fault. */
char *fit_refusal(const struct site *site, const struct partition *partition, const struct demand *demand,
                  const char **option);
/* Whether what is free there would do, on nodes that no reservation claims before the job would end. */
bool fit_now(const struct site *site, const struct partition *partition, const struct demand *demand,
             int64_t now);
/* The first reservation, under way or to come, that would be in the job's way if it started NOW and leaves it
 * too few nodes. */
const struct reservation *fit_obstacle(const struct site *site, const struct partition *partition,
                                       const struct demand *demand, int64_t now);
/* Whether NODE is large enough for its part of the job, and has the features. */
bool fit_node(const struct node *node, const struct demand *demand);

#endif
