/* A running job as the live view shows it at one moment, from a cluster or a snapshot. It owns nothing. */
#ifndef SJTOP_MODEL_LIVE_SNAPSHOT_H
#define SJTOP_MODEL_LIVE_SNAPSHOT_H

#include "model/live_series.h"

/* Where the figures come from, the best first. */
enum live_source { FROM_PROBE, FROM_SSTAT, FROM_NODES };

struct live_snapshot {
    const struct job *job;
    const struct live_series *series;
    const struct findings *findings;
    enum live_source source;
    const char *reason; /* why it shows less than every node's cores, or NULL */
    double now;
    /* From sstat: the mean so far, and the memory of the running steps. */
    double cpu_pct;
    int64_t mem_used_bytes;
};

#endif
