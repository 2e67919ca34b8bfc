/* When an array will end, from the pace of its tasks and its throttle. Pure. */
#ifndef SJTOP_JUDGE_GROUPS_ARRAY_PACE_H
#define SJTOP_JUDGE_GROUPS_ARRAY_PACE_H

#include "model/job.h"

/* TASKS are all that is known of one array. UNKNOWN until three have completed, and while none runs. */
int64_t array_remaining_s(const struct jobs *tasks);

#endif
