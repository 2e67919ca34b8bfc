/* What kind of job this is and where it ran, which changes what its figures mean. Plain data. */
#ifndef SJTOP_JUDGE_FINDINGS_CONTEXT_H
#define SJTOP_JUDGE_FINDINGS_CONTEXT_H

#include "model/job.h"
#include "model/live_series.h"

struct site;

struct context {
    bool idles_on_purpose; /* a shell, a notebook or a workflow's driver */
    bool site_loading;     /* so what follows may yet change */
    bool ends_by_cancel;
    bool whole_nodes;
    bool mem_came_with_cpus;
    bool cache_counts;         /* Slurm's memory figures include page cache */
    bool shared_pages_count;   /* against the limit, once for each process */
    bool shared_pages_inflate; /* accounting's figure, which is not enforced */
    const char *unusual_kind;  /* its node's features, where its earlier runs had others; the site's */
    int threads_per_core;      /* 1 where it is not known to be more */
    int32_t asked_cpus;        /* the CPUs without those that only came with their cores */
};

/* Where no cgroup confines memory. */
enum memory_enforced memory_enforced_at(const struct site *site);
/* The features of the first of NODES, as the site has them; NULL if they are unknown. Both may be NULL. */
const char *node_kind(const struct site *site, const char *nodes);
/* SITE may be NULL. */
void context_of(const struct job *job, const struct site *site, struct context *out);

#endif
