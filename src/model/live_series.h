/* All that has been seen of one run of a job: each node's latest sample, its running means, and the job's use
 * over time. A series owns everything in it. Times are seconds since the epoch, by the watcher's clock. */
#ifndef SJTOP_MODEL_LIVE_SERIES_H
#define SJTOP_MODEL_LIVE_SERIES_H

#include "model/job.h"
#include "model/sample.h"
#include "util/map.h"

enum { SERIES_MAX_POINTS = 512, SERIES_MEMORY_MARKS = 32 };

struct core_stats {
    float mean, variance; /* of its percentage, since watching began */
    float recent;
};

/* Means that forget: see series.smoothing_s. */
struct recent_use {
    double cpus_busy, running, blocked, io_bps;
    double cpus_waiting, cpus_waiting_bound;
    double rank_least_pct, rank_most_pct, rank_mean_pct;
};

struct memory_mark {
    double at;
    int64_t bytes; /* the least that was used in the stretch that starts there */
};

struct node_series {
    char *name;
    struct sample last;
    double seen_at; /* 0 before its first sample */
    double watched_s;
    struct recent_use recent;
    VEC(struct core_stats) cores; /* beside last.cores */
    VEC(double) gpus;             /* recent percentages, beside last.gpus */
    int64_t mem_limit_bytes;      /* the cgroup's, or else its share of the job's memory */
    int64_t mem_peak_bytes, mem_resident_peak_bytes;
    VEC(struct memory_mark) marks; /* the oldest first */
    /* The controller's word on the whole node, for a job that cannot be sampled. */
    double load;
    int64_t all_cpus;
};

struct series_point {
    double at, span_s; /* it ends at AT */
    double cpu_pct, mem_pct, gpu_pct;
};

/* When something that comes and goes, such as output, was last seen, and how regular it was. */
struct rhythm {
    double first_at, last_at, longest_gap_s;
    int64_t beats;
};

/* Which figure gets a job killed, on nodes without a memory cgroup. */
enum memory_enforced { ENFORCED_UNKNOWN, ENFORCED_NOTHING, ENFORCED_USED, ENFORCED_RESIDENT };

struct live_series {
    VEC(struct node_series) nodes; /* in the job's order */
    struct map by_name;
    VEC(struct series_point) points;
    double interval_s;  /* how often samples are due */
    double smoothing_s; /* the time constant of the recent means */
    double mark_s;      /* the stretch of a memory mark */
    double first_at, last_at, io_at;
    struct rhythm output, io;
    int64_t job_cpus, job_gpus, job_mem_bytes, mem_peak_bytes;
    enum memory_enforced enforced;
    bool mem_by_node;
    double cpu_s, cpu_offered_s, gpu_s, gpu_offered_s;
};

/* The job now, summed over the nodes that are not stale. */
struct series_totals {
    size_t fresh_nodes;
    int64_t cpus, gpus;
    int64_t
        gpus_unseen; /* the job's, that Slurm did not give the probe; UNKNOWN unless every node is fresh */
    double cpu_pct, gpu_pct;
    struct fullest_node fullest; /* zeroed unless one stands out */
    struct core_use parts;       /* the mean core */
    NODE_METRICS(METRIC_MEMBER)
};

/* The caller then sets interval_s, smoothing_s and mark_s. */
void live_series_init(struct live_series *series, const struct job *job);
void live_series_free(struct live_series *series);

/* Returns SAMPLE's node, or NULL if that is none of the job's. */
struct node_series *live_series_add(struct live_series *series, const struct sample *sample, double now);
/* The job's log was last written at that time. */
void live_series_note_output(struct live_series *series, double at);
/* Adds a point for the present, about once an interval. */
void live_series_tick(struct live_series *series, double now);
/* Points must come in order of time. Neighbours are merged when there are too many. */
void live_series_add_point(struct live_series *series, struct series_point point);

/* Whether the job has written nothing for a minute, and for twice its longest pause so far. */
bool live_series_log_is_silent(const struct live_series *series, double now);
bool live_series_is_fresh(const struct live_series *series, const struct node_series *node, double now);
struct series_totals series_totals(const struct live_series *series, double now);
/* Sets all but the findings. */
void live_series_observe(const struct live_series *series, double now, struct observed *observed);

/* Whether shared pages make the sum of resident sets much larger than the memory in use. */
bool memory_is_much_shared(int64_t used_bytes, int64_t resident_bytes);

#endif
