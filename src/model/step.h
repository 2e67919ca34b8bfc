/* One step of a job, from sacct or sstat. Its strings are interned and its own; figures may be UNKNOWN or
 * NAN. */
#ifndef SJTOP_MODEL_STEP_H
#define SJTOP_MODEL_STEP_H

#include "model/state.h"
#include "util/vec.h"

#include <stdint.h>

#define PROBE_STEP_NAME "sjtop-probe"

/* A running step's usage on one node. */
struct step_node {
    const char *name;
    int32_t tasks;
    double cpu_s;
    double cores_so_far; /* CPUs kept busy since the step began */
    double cores_now;    /* and between the last two samples */
    int64_t mem_bytes;
};

struct step_nodes {
    VEC_OF(struct step_node);
};

struct step {
    const char *id; /* what follows the dot: "batch", "extern", "0" */
    const char *name, *nodes;
    const char *min_cpu_node; /* where the least busy of several tasks ran */
    const char *max_rss_node; /* where the largest task ran, of several nodes */
    enum job_state state;
    bool sampled;     /* its usage is as of the job's sampled_at: mem_total_bytes is then not a peak */
    bool lacks_tasks; /* some have ended, and a sample has only the others' usage */
    int16_t exit_code, exit_signal;
    int32_t tasks, node_count, cpus;
    int64_t start, end, elapsed_s;
    double total_cpu_s;                     /* TotalCPU */
    double tres_cpu_s;                      /* cpu= of TRESUsageInTot */
    double ave_cpu_s, min_cpu_s, max_cpu_s; /* of its tasks */
    int64_t max_rss_bytes, ave_rss_bytes, max_vm_bytes;
    int64_t mem_alloc_bytes; /* of the batch step of a job on several nodes: the first node's memory */
    int64_t mem_total_bytes; /* mem= of TRESUsageInTot */
    int64_t read_bytes, write_bytes; /* fs/disk= of TRESUsageInTot and TRESUsageOutTot */
    double gpu_util;                 /* gres/gpuutil= of TRESUsageInTot */
    int64_t gpu_mem_bytes;           /* gres/gpumem= */
    int64_t sampled_ms;              /* by clock_ms */
    double cores_now;                /* CPUs kept busy between the last two samples */
    struct step_nodes by_node;       /* empty unless the nodes themselves were asked */
};

struct steps {
    VEC_OF(struct step);
};

/* Appends a step whose every figure is unknown. */
struct step *steps_add(struct steps *steps, const char *id);
struct step *steps_find(const struct steps *steps, const char *id);
void steps_copy(struct steps *into, const struct steps *from);
void steps_free(struct steps *steps);
/* Lays SAMPLE over the step of its id, or a new one, unless that has ended. It may take SAMPLE's nodes. */
void steps_take_sample(struct steps *steps, struct step *sample, int64_t now_ms, int64_t now);
/* The CPUs that the running steps keep busy now. NAN until each has been sampled twice. */
double steps_cores_now(const struct steps *steps);
/* Sums the sampled steps for each node, in the order met. OUT borrows the names: free it with VEC_FREE. */
void steps_by_node(const struct steps *steps, struct step_nodes *out);
/* Takes the figures out of TRESUsageInTot and TRESUsageOutTot, either of which may be NULL. */
void step_set_usage(struct step *step, const char *in_total, const char *out_total);
bool step_is_probe(const struct step *step);
/* Whether it is the batch script, salloc's shell or the extern step, which all last as long as the job. */
bool step_is_frame(const struct step *step);

#endif
