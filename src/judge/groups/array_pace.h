/* When an array will end, from the pace of its tasks and its throttle. Pure. */
#ifndef SJTOP_JUDGE_GROUPS_ARRAY_PACE_H
#define SJTOP_JUDGE_GROUPS_ARRAY_PACE_H

#include "model/job.h"

/* TASKS are all that is known of one array. UNKNOWN while none runs, and until three have completed or the
 * log of each that runs gives its end. */
int64_t array_remaining_s(const struct jobs *tasks);

#endif
