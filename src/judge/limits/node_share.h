/* What one node gives a job for some of its tasks, as Slurm's select plugins count it. Pure. */
#ifndef SJTOP_JUDGE_LIMITS_NODE_SHARE_H
#define SJTOP_JUDGE_LIMITS_NODE_SHARE_H

#include "judge/limits/resource_request.h"

enum cpu_unit { UNIT_THREAD, UNIT_CORE, UNIT_SOCKET, UNIT_NODE };

/* A request as the controller rewrites it for one partition: with the site's defaults, and with the CPUs
 * that MaxMemPerCPU adds. */
struct demand {
    struct resource_request request;
    const struct site *site;
    const struct partition *partition;
    int version;
    enum cpu_unit unit;
    int64_t filled_cpus; /* of the least CPUs that a node must have, those that the job is then given */
    bool tracks_memory;
    bool spans_sockets; /* its cores lie on as many sockets as they can */
    bool now;           /* only what is free counts, and not all that a node has */
};

struct node_share {
    int64_t cpus, mem_bytes, gpus;
    int64_t needed_cpus; /* that the node must have free, which can be more than it gives */
};

void demand_of(struct demand *demand, const struct site *site, const struct partition *partition,
               const struct resource_request *asked);
/* Where Slurm only adds up CPUs, and lets a task have fewer than it asks for, makes each CPU a task. Returns
 * whether it did. */
bool demand_split_tasks(struct demand *demand);
/* What NODE would have to give for TASKS tasks and at least GPUS GPUs. */
struct node_share node_share(const struct demand *demand, const struct node *node, int64_t tasks,
                             int64_t gpus);
/* The most that NODE can give. */
struct node_share node_supply(const struct demand *demand, const struct node *node);
/* How much of the request's other GRES at INDEX it can give. */
int64_t node_gres_supply(const struct demand *demand, const struct node *node, size_t index);
/* The fewest tasks that any of the job's nodes runs. */
int64_t demand_node_tasks(const struct demand *demand);
/* How many of the job's tasks it can run, and how many of its GPUs give; 0 if it will not do. */
int64_t node_max_tasks(const struct demand *demand, const struct node *node);
int64_t node_max_gpus(const struct demand *demand, const struct node *node);

/* Counts, brackets and mixes of "and" and "or" are left to Slurm: every node is said to have those. */
bool node_has_features(const struct node *node, const char *features);
bool features_are_intricate(const char *features);

#endif
