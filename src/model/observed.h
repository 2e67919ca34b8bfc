/* What samples taken on the nodes, by the probe or in a recording, say of a job. Its job owns it. */
#ifndef SJTOP_MODEL_OBSERVED_H
#define SJTOP_MODEL_OBSERVED_H

#include "model/finding.h"

#include <stdbool.h>
#include <stdint.h>

/* Memory is limited node by node, so the node that is nearest its limit is the one to judge. */
struct fullest_node {
    char name[64];                   /* empty if it is unknown */
    int64_t used_bytes, limit_bytes; /* 0 until a node is known */
};

/* Puts that node in FULLEST if it is fuller. NAME may be NULL, and either size unknown. */
void fullest_node_add(struct fullest_node *fullest, const char *name, int64_t used_bytes,
                      int64_t limit_bytes);
/* NAN until a node is known. */
double fullest_node_pct(const struct fullest_node *fullest);
/* Whether it is so much fuller than the whole job, at JOB_PCT, that it is the figure to show. */
bool fullest_node_stands_out(const struct fullest_node *fullest, double job_pct);

struct observed {
    int64_t first_at, last_at; /* the stretch of time that the samples cover */
    bool all_nodes;            /* if not, the figures say nothing of the job as a whole */
    bool sees_cache;           /* a live probe reads the cgroups, which tell page cache apart */
    double cpu_pct;            /* the mean over that stretch, of the job's CPUs */
    double cpu_now_pct;
    double gpu_pct;                    /* the mean over that stretch and the job's GPUs */
    int64_t mem_bytes, mem_peak_bytes; /* summed over the nodes, without page cache */
    int64_t mem_node_peak_bytes;       /* of the node that used most */
    struct fullest_node fullest;       /* at its peak */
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
