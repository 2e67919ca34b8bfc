/* What a recording is made of: the layout of each node, and slices of its time. Each owns its lists.
 * Every figure is a whole number, or UNKNOWN. docs/recording-format.md says how they are stored. */
#ifndef SJTOP_SOURCE_RECORDING_SLICE_H
#define SJTOP_SOURCE_RECORDING_SLICE_H

#include "model/sample.h"

/* The order is stored: add only at the end. */
enum figure {
    FIGURE_CPU, /* thousandths of a CPU */
    FIGURE_MEM, /* bytes, without page cache */
    FIGURE_CACHE,
    FIGURE_READ, /* bytes a second, through read and write calls */
    FIGURE_WRITE,
    FIGURE_DISK_READ, /* bytes a second, of block devices */
    FIGURE_DISK_WRITE,
    FIGURE_RUNNING, /* thousandths of a thread */
    FIGURE_BLOCKED,
    FIGURE_WAITING, /* thousandths of a CPU */
    FIGURE_WAITING_BOUND,
    FIGURE_RESIDENT,       /* bytes; only where that is more than FIGURE_MEM */
    FIGURE_GPUS_THROTTLED, /* thousandths of a GPU */
    FIGURE_GPU_FAULTS,     /* GPUs that were lost, or had an uncorrected error, since the probe started */
    FIGURE_COUNT
};

struct measure {
    int64_t mean, peak;
};

struct core_layout {
    int64_t id, physical;
};

struct gpu_layout {
    int64_t id, mem_total_bytes;
    char name[SAMPLE_NAME_SIZE];
};

struct layout {
    int64_t node; /* its number in this file */
    char name[SAMPLE_NAME_SIZE];
    int64_t cpus, pinned, mem_limit_bytes;
    VEC(struct core_layout) cores;
    VEC(struct gpu_layout) gpus;
};

struct core_slice {
    uint8_t mean, peak; /* percent */
};

struct gpu_slice {
    struct measure busy_pct, mem_mib;
};

/* Its lists are in the order of the node's latest layout, or empty. */
struct slice {
    int64_t node;
    int64_t start_ms, span_ms;
    struct measure figures[FIGURE_COUNT];
    VEC(struct core_slice) cores;
    VEC(struct gpu_slice) gpus;
    /* The mean memory of the processes on each core, over a span of its own that ends with the slice. */
    int64_t core_mem_span_ms;
    VEC(int64_t) core_mem_mib;
};

/* These make every figure unknown and every list empty. They take a zeroed one too. */
void layout_clear(struct layout *layout);
void slice_clear(struct slice *slice);
void layout_free(struct layout *layout);
void slice_free(struct slice *slice);

#endif
