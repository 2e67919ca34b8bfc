/* All of a run's recordings, boiled down to a size that does not grow with its length: columns of equal time
 * for the graphs, and figures for the job, each node, core and GPU. A story owns all that it points to.
 * A figure that was not recorded is NAN. */
#ifndef SJTOP_SOURCE_RECORDING_RECORDING_SUMMARY_H
#define SJTOP_SOURCE_RECORDING_RECORDING_SUMMARY_H

#include "model/sample.h"
#include "util/units.h"

enum { STORY_MOST_COLUMNS = 240, STORY_RECENT_HOURS = 3, STORY_NO_HEAT = 255 };

enum series {
    SERIES_CPU, /* percent of the CPUs */
    SERIES_CPU_PEAK,
    SERIES_MEM, /* the peak in bytes, without page cache, summed over the nodes */
    SERIES_CACHE,
    SERIES_GPU, /* percent of the GPUs */
    SERIES_GPU_MEM,
    SERIES_READ, /* bytes a second */
    SERIES_WRITE,
    SERIES_COUNT
};

/* Percent, over slices, weighted by their length. */
struct spread {
    double mean, deviation;
};

struct story_core {
    int64_t id, physical;
    struct spread whole, recent; /* recent: over the last STORY_RECENT_HOURS of the recording */
    double mem_bytes;            /* the mean of the processes that ran on it */
};

struct story_gpu {
    int64_t id;
    char name[SAMPLE_NAME_SIZE];
    double mean_pct, peak_pct, mem_peak_bytes, mem_total_bytes;
};

struct story_node {
    char name[SAMPLE_NAME_SIZE];
    int64_t cpus, covered_ms;
    bool pinned; /* if not, its cores are slots for threads, busiest first */
    double cpu_pct, mem_peak_bytes, mem_limit_bytes;
    double cpu[STORY_MOST_COLUMNS], mem[STORY_MOST_COLUMNS];
    VEC(struct story_core) cores;
    VEC(struct story_gpu) gpus;
    VEC(uint8_t) heat; /* a row of the story's columns for each core: percent, or STORY_NO_HEAT */
};

struct story {
    int64_t first_ms, last_ms; /* since the epoch */
    int64_t covered_ms;        /* of the node that was recorded longest */
    int64_t active_until_ms;   /* after this no node used CPU, GPU or I/O to speak of */
    size_t columns;            /* 0 when nothing was recorded: then the notes say why */
    double series[SERIES_COUNT][STORY_MOST_COLUMNS];
    double cpu_pct, gpu_pct, read_bytes, write_bytes;
    double mem_peak_bytes, mem_node_peak_bytes;
    double mem_limit_bytes; /* of the recorded nodes, if each has one */
    VEC(struct story_node) nodes;
    struct strings notes; /* sentences on what could not be recorded or read */
};

/* Blocks. Where files overlap, the earlier in PATHS counts. NULL when they hold nothing to tell. */
struct story *story_read(const struct strings *paths);
void story_free(struct story *story);

/* The largest known value of a series, and its last; NAN if it has none. */
double story_top(const struct story *story, enum series series);
double story_last(const struct story *story, enum series series);

#endif
