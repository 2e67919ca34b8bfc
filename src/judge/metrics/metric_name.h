/* What a metric's name says of it. */
#ifndef SJTOP_JUDGE_METRICS_METRIC_NAME_H
#define SJTOP_JUDGE_METRICS_METRIC_NAME_H

#include "model/metrics.h"

/* Sets its rank, which is 0 for a name that is not known, its direction and whether it can diverge. */
void metric_judge_name(struct metric *metric);
/* Whether NAME is of an id, a place or a time, which differ between runs and mean nothing. */
bool name_is_incidental(const char *name);

#endif
