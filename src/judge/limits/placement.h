/* How a job's tasks can lie on a partition's nodes, and what each way adds up to. Pure. */
#ifndef SJTOP_JUDGE_LIMITS_PLACEMENT_H
#define SJTOP_JUDGE_LIMITS_PLACEMENT_H

#include "judge/limits/allocation.h"
#include "judge/limits/node_share.h"

/* Nodes that are alike to this job. */
struct node_kind {
    const struct node *node;
    int64_t count, tasks, gpus; /* how many there are, and the most that each can take */
    bool required;
};

/* In the order in which Slurm tries them. Free it with VEC_FREE. */
struct node_kinds {
    VEC_OF(struct node_kind);
};

/* Those of NODES that will do. */
void node_kinds_of(struct node_kinds *kinds, const struct demand *demand, const struct node_refs *nodes);
/* How many nodes there are, and the tasks and the GPUs that the best of them could take between them. */
struct node_kind node_kinds_total(const struct node_kinds *kinds, const struct demand *demand);
bool node_kinds_suffice(const struct node_kinds *kinds, const struct demand *demand);
/* Makes ALLOCATION known, unless it finds no way to place the job. */
void placement_explore(struct allocation *allocation, const struct node_kinds *kinds,
                       const struct demand *demand);

#endif
