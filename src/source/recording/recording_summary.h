/* All of a run's recordings, boiled down to a size that does not grow with its length: columns of equal time
 * for the graphs, and figures for the job, each node, core and GPU. A summary owns all that it points to.
 * A figure that was not recorded is NAN. */
#ifndef SJTOP_SOURCE_RECORDING_RECORDING_SUMMARY_H
#define SJTOP_SOURCE_RECORDING_RECORDING_SUMMARY_H

#include "model/sample.h"
#include "util/buf.h"
#include "util/units.h"

enum { SUMMARY_MAX_COLUMNS = 240, SUMMARY_RECENT_HOURS = 3, SUMMARY_NO_HEAT = 255 };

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

struct recorded_core {
    int64_t id, physical;
    struct spread whole, recent; /* recent: over the last SUMMARY_RECENT_HOURS of the recording */
    double mem_bytes;            /* the mean of the processes that ran on it */
};

struct recorded_gpu {
    int64_t id;
    char name[SAMPLE_NAME_SIZE];
    double mean_pct, peak_pct, mem_peak_bytes, mem_total_bytes;
};

struct recorded_node {
    char name[SAMPLE_NAME_SIZE];
    int64_t cpus, covered_ms;
    bool pinned; /* if not, its cores are slots for threads, busiest first */
    double cpu_pct, mem_peak_bytes, mem_limit_bytes;
    double cpus_waiting, cpus_waiting_bound, gpus_throttled; /* means */
    double mem_resident_bytes, gpu_faults;                   /* peaks */
    double cpu[SUMMARY_MAX_COLUMNS], mem[SUMMARY_MAX_COLUMNS];
    VEC(struct recorded_core) cores;
    VEC(struct recorded_gpu) gpus;
    VEC(uint8_t) heat; /* a row of the summary's columns for each core: percent, or SUMMARY_NO_HEAT */
};

struct recording_summary {
    int64_t first_ms, last_ms; /* since the epoch */
    int64_t covered_ms;        /* of the node that was recorded longest */
    int64_t active_until_ms;   /* after this no node used CPU, GPU or I/O to speak of */
    size_t columns;            /* 0 when nothing was recorded: then the notes say why */
    double series[SERIES_COUNT][SUMMARY_MAX_COLUMNS];
    double cpu_pct, gpu_pct, read_bytes, write_bytes;
    double mem_peak_bytes, mem_node_peak_bytes;
    double mem_limit_bytes; /* of the recorded nodes, if each has one */
    VEC(struct recorded_node) nodes;
    struct strings notes; /* sentences on what could not be recorded or read */
};

/* Blocks. Where files overlap, the earlier in PATHS counts. NULL when they hold nothing to tell. */
struct recording_summary *recording_summary_read(const struct strings *paths);
/* The same from CONTENTS, which is beside PATHS, unless that is NULL. */
struct recording_summary *recording_summary_of(const struct strings *paths, const struct buf *contents);
void recording_summary_free(struct recording_summary *summary);

/* The largest known value of a series, and its last; NAN if it has none. */
double recorded_program(const struct recording_summary *summary, enum series series);
double recording_summary_last(const struct recording_summary *summary, enum series series);

/* Whether its last hours are less than all of it. */
static inline bool recording_is_long(const struct recording_summary *summary)
{
    return summary->last_ms - summary->first_ms > (int64_t)SUMMARY_RECENT_HOURS * 3600 * 1000;
}

#endif
