/* What kind of job this is and where it ran, which changes what its figures mean. Plain data. */
#ifndef SJTOP_JUDGE_FINDINGS_CONTEXT_H
#define SJTOP_JUDGE_FINDINGS_CONTEXT_H

#include "model/job.h"

struct site;

struct context {
    bool idles_on_purpose; /* a shell, a notebook or a workflow's driver */
    bool site_loading;     /* so what follows may yet change */
    bool ends_by_cancel;
    bool whole_nodes;
    bool mem_came_with_cpus;
    bool cache_counts;    /* Slurm's memory figures include page cache */
    int threads_per_core; /* 1 where it is not known to be more */
    int32_t asked_cpus;   /* the CPUs without those that only came with their cores */
};

/* SITE may be NULL. */
void context_of(const struct job *job, const struct site *site, struct context *out);

#endif
