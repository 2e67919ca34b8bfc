/* What a set of nodes has, and what a new job could get of it now. Pure. */
#ifndef SJTOP_JUDGE_LIMITS_CAPACITY_H
#define SJTOP_JUDGE_LIMITS_CAPACITY_H

#include "model/site.h"

/* GPUs that no job has, and that none can get because of what else their node has run out of. */
struct idle_gpus {
    int64_t lacking_cpus, lacking_memory;
};

struct capacity {
    int64_t nodes[USE_COUNT];
    int64_t cpus, free_cpus, mem_bytes, free_mem_bytes;
    struct gpu_stocks gpus; /* by model; "used" are all that cannot be had */
    struct idle_gpus idle_gpus;
    const struct node *roomiest; /* the one with the most free CPUs, or NULL */
    int64_t roomiest_cpus;
};

/* The CPUs of NODE that a job of USER could get in PARTITION; both may be NULL. They are fewer than the idle
 * ones under MaxCPUsPerNode, where nodes go whole, and on a node that another user has to themselves. */
int64_t capacity_free_cpus(const struct site *site, const struct partition *partition,
                           const struct node *node, const char *user);
/* A node counts as free only while it has both a CPU and memory left, since a job needs both. */
bool capacity_has_room(const struct site *site, const struct node *node);
struct idle_gpus capacity_idle_gpus(const struct site *site, const struct node *node);
/* PARTITION may be NULL for the whole cluster. */
void capacity_of(struct capacity *capacity, const struct site *site, const struct partition *partition);
void capacity_free(struct capacity *capacity);
/* The nodes of PARTITION, or of the cluster for NULL. */
size_t capacity_node_count(const struct site *site, const struct partition *partition);
const struct node *capacity_node(const struct site *site, const struct partition *partition, size_t index);

#endif
