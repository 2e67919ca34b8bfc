/* The usage so far of many running jobs at once. Accounting names their steps, and sjtop-slurm asks the
 * nodes, which costs the controller nothing. A job that cannot be had that way is left to sstat.
 * Nothing else may ask a step, since this first makes sure that asking cannot kill it. */
#ifndef SJTOP_SOURCE_SLURM_USAGE_H
#define SJTOP_SOURCE_SLURM_USAGE_H

#include "model/job.h"
#include "source/slurm/query.h"

enum {
    USAGE_MAX_JOBS = 250,           /* in one query: sacct takes only so many ids */
    USAGE_MESSAGES_A_MINUTE = 1000, /* to the nodes, from one dashboard */
    USAGE_MESSAGES_A_COMMAND = 5000,
};

/* INDEX is a job's place in JOBS. */
struct usage_spec {
    struct job *const *jobs; /* the jobs must outlive the query */
    size_t count;
    /* Takes a job's steps from its record in accounting. NULL if the jobs have them already. */
    void (*on_record)(void *context, size_t index, struct job *record);
    bool skips_accounting; /* it is off or down, so the steps are unknown and all is left to sstat */
    bool in_background; /* nobody waits, so sstat gets longer and nodes that were just silent are asked again
                         */
    /* Whether SSTAT_COST may be spent on that job now. */
    bool (*may_sstat)(void *context, size_t index);
    /* Called once for each job, as soon as it has its figures or will get none. Optional. */
    void (*on_job)(void *context, size_t index);
    /* Called if accounting fails or is slow to name the steps. Optional. */
    void (*on_no_steps)(void *context);
    query_done *on_done;
    void *context;
};

/* Why no step is asked on this cluster, as a translated sentence; NULL unless the settings rule it out. */
const char *usage_refusal(const struct slurm *slurm);
/* Why sstat is used instead of the nodes, as a translated phrase; NULL if it is not. */
const char *usage_fallback(const struct slurm *slurm);
/* The messages to nodes that one sample of the job takes, as far as its steps are known. */
int64_t usage_messages(const struct job *job);
/* Lays the figures over each job's steps, and sets its sampled_at. It fails only if an sstat does, or if the
 * cluster's settings cannot be read. */
struct query *usage_sample(struct slurm *slurm, const struct usage_spec *spec);

#endif
