/* What samples taken on the nodes, by the probe or in a recording, say of a job. Its job owns it. */
#ifndef SJTOP_MODEL_OBSERVED_H
#define SJTOP_MODEL_OBSERVED_H

#include "model/finding.h"

#include <stdbool.h>
#include <stdint.h>

struct observed {
    int64_t first_at, last_at; /* the stretch of time that the samples cover */
    bool all_nodes;            /* if not, the figures say nothing of the job as a whole */
    bool sees_cache;           /* a live probe reads the cgroups, which tell page cache apart */
    double cpu_pct;            /* the mean over that stretch, of the job's CPUs */
    double cpu_now_pct;
    double gpu_pct;                    /* the mean over that stretch and the job's GPUs */
    int64_t mem_bytes, mem_peak_bytes; /* summed over the nodes, without page cache */
    int64_t mem_node_peak_bytes;       /* of the fullest node */
    /* Without a memory cgroup: the fullest node's peak sum of resident sets, which OverMemoryKill enforces.
     */
    int64_t mem_node_resident_bytes;
    struct findings findings; /* those that need samples: cores-idle, stalled, ... */
};

/* Every figure starts unknown. */
struct observed *observed_new(void);
struct observed *observed_copy(const struct observed *observed);
/* Whether the probe reports from every node now. Takes NULL. */
bool observed_is_live(const struct observed *observed);
void observed_free(struct observed *observed);

#endif
