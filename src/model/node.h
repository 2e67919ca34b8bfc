/* A compute node as the controller sees it. It owns its GPU list and a share of each interned string. */
#ifndef SJTOP_MODEL_NODE_H
#define SJTOP_MODEL_NODE_H

#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* X(name, as in JSON). What a node's state means to someone who wants to run there. */
#define NODE_USES(X) \
    X(IDLE, "idle") \
    X(MIXED, "mixed") \
    X(FULL, "allocated") \
    X(PLANNED, "planned") \
    X(ASLEEP, "powered-down") \
    X(RESERVED, "reserved") \
    X(DRAINING, "draining") \
    X(DRAINED, "drained") \
    X(DOWN, "down")

enum node_use {
#define X(name, text) USE_##name,
    NODE_USES(X)
#undef X
        USE_COUNT
};

struct gpu_stock {
    const char *type;    /* interned; NULL where the site names no model */
    int64_t total, used; /* used counts those of which a job has only a share */
};

struct gpu_stocks {
    VEC_OF(struct gpu_stock);
};

#define NODE_STRINGS(X) \
    X(name) \
    X(state)  /* Slurm's own: MIXED+DRAIN */ \
    X(reason) /* why it is down or drained */ \
    X(reason_by) \
    X(features) \
    X(gres) \
    X(gres_used) \
    X(partitions) \
    X(owner) /* the user who has it to themselves */ \
    X(arch) \
    X(os)

struct node {
#define X(member) const char *member;
    NODE_STRINGS(X)
#undef X
    enum node_use use;
    int32_t cpus, cpus_used; /* without those kept for the system */
    int32_t sockets, cores_per_socket, threads_per_core;
    int64_t mem_bytes, mem_used_bytes; /* what jobs may reserve, and have reserved */
    int64_t mem_os_free_bytes;
    int64_t reason_at, booted_at;
    int64_t weight; /* Slurm takes the lightest first */
    double load;
    struct gpu_stocks gpus;
};

void node_clear(struct node *node);
/* Sets state and use from Slurm's words. The CPU counts must be set first. */
void node_set_state(struct node *node, const char *state);
/* Sets gres and gpus from "gpu:a100:2(S:0-1),mps:100" and its GresUsed counterpart. */
void node_set_gres(struct node *node, const char *gres, const char *used);
const char *node_use_name(enum node_use use);
/* Whether a new job could be given what is unused there. */
bool node_is_open(const struct node *node);
/* These give 0 for a node that is not open. A NULL type means any. */
int64_t node_free_cpus(const struct node *node);
int64_t node_free_mem(const struct node *node);
int64_t node_free_gpus(const struct node *node, const char *type);
int64_t node_gpus(const struct node *node, const char *type);

/* The CPUs in a core: 1 where the site counts cores as CPUs. */
int64_t node_threads(const struct node *node);
/* How much of NAME there is in LIST, a node's gres or gres_used. A NULL type means any. */
int64_t node_gres_count(const char *list, const char *name, const char *type);

/* The entry for TYPE, added if it is new. */
struct gpu_stock *gpu_stocks_entry(struct gpu_stocks *stocks, const char *type);
void gpu_stocks_free(struct gpu_stocks *stocks);

#endif
