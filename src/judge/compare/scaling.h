/* How run time falls as the same work gets more CPUs or GPUs, and which size pays. Pure; it borrows its jobs.
 */
#ifndef SJTOP_JUDGE_COMPARE_SCALING_H
#define SJTOP_JUDGE_COMPARE_SCALING_H

#include "model/job.h"

struct scaling_size {
    int32_t size;
    size_t runs;
    const struct job *job; /* the run in the middle */
    double median_s, min_s, max_s;
    double speedup, efficiency_pct; /* against the smallest size */
};

struct scaling {
    VEC(struct scaling_size) sizes; /* the smallest first; empty unless there are two */
    bool by_gpus;
    size_t best; /* the largest up to which each doubling was at least 1.5 times faster */
};

/* RUNS all did the same work, to its end. */
void scaling_of(const struct jobs *runs, struct scaling *out);
/* These give UNKNOWN and NAN where there is no series. */
int32_t scaling_size_of(const struct scaling *scaling, const struct job *job);
double scaling_speedup(const struct scaling *scaling, double seconds);
double scaling_efficiency_pct(const struct scaling *scaling, int32_t size, double seconds);
/* Sorts RUNS, of which there is at least one, by their run time. */
double median_run_s(struct jobs *runs);

#endif
