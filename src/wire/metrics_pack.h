/* Metrics on their way back from a child. Both take and give NULL. */
#ifndef SJTOP_WIRE_METRICS_PACK_H
#define SJTOP_WIRE_METRICS_PACK_H

#include "model/metrics.h"

void pack_metrics(const struct metrics *metrics);
struct metrics *unpack_metrics(const char **from);

#endif
