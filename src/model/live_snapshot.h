/* A running job as the live view shows it at one moment, from a cluster or a snapshot. It owns nothing. */
#ifndef SJTOP_MODEL_LIVE_SNAPSHOT_H
#define SJTOP_MODEL_LIVE_SNAPSHOT_H

#include "model/live_series.h"

/* Where the figures come from, the best first. */
enum scene_source { SCENE_PROBE, SCENE_SSTAT, SCENE_NODES };

struct scene {
    const struct job *job;
    const struct track *track;
    const struct findings *findings;
    enum scene_source source;
    const char *reason; /* why it shows less than every node's cores, or NULL */
    double now;
    /* From sstat: the mean so far, and the memory of the running steps. */
    double cpu_pct;
    int64_t mem_used_bytes;
};

#endif
