/* What other runs of the same work say of a job. Plain data; a zeroed one knows none. */
#ifndef SJTOP_MODEL_USUAL_H
#define SJTOP_MODEL_USUAL_H

#include <stdbool.h>
#include <stdint.h>

/* A run is slower than usual once it takes this many times the slowest of the earlier ones. */
#define SLOWER_FACTOR 1.5

struct usual {
    /* Of the earlier runs of its size; RUNS is 0 unless there are enough, and their times agree. */
    int32_t median_s, max_s;
    int16_t runs, cpu_pct; /* cpu_pct is 0 where unknown */
    int32_t best_size;     /* by its runs of several sizes, or 0 */
    bool by_gpus, script_differs;
    bool looked_for;
};

#endif
