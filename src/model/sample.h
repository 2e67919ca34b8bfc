/* What one node's probe saw of a job over one interval. A sample owns its lists and their strings.
 * A figure that could not be read is UNKNOWN, or NAN. */
#ifndef SJTOP_MODEL_SAMPLE_H
#define SJTOP_MODEL_SAMPLE_H

#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SAMPLE_NAME_SIZE = 65,
    SAMPLE_STEP_SIZE = 16,
    SAMPLE_COMMAND_SIZE = 200,
    SAMPLE_MOST_CORES = 8192,
    SAMPLE_MOST_GPUS = 64,
    SAMPLE_MOST_PROCESSES = 4096,
};

struct core_use {
    uint16_t id;
    uint16_t physical;            /* equal for hyperthread siblings, which are neighbours in the list */
    uint8_t user, system, iowait; /* percent; together at most 100 */
};

struct gpu_use {
    int64_t id;
    char name[SAMPLE_NAME_SIZE];
    double busy_pct, power_w, power_limit_w;
    int64_t mem_used_bytes, mem_total_bytes;
};

/* A process, or with a tid one of its threads. */
struct process {
    int64_t pid, tid, parent;
    int64_t threads, core, rank;
    int64_t mem_bytes; /* resident */
    int64_t gpu, gpu_mem_bytes;
    double cpu_pct, cpu_s;
    char state[2];
    char step[SAMPLE_STEP_SIZE];
    char *command;
};

/* The extremes among the ranks of a parallel step, which saves sending every rank of a wide job. */
struct rank_summary {
    int64_t count;
    int64_t idlest, busiest, largest; /* ranks */
    double idlest_pct, busiest_pct, mean_pct;
    int64_t largest_bytes, mean_bytes;
};

struct sample {
    char node[SAMPLE_NAME_SIZE];
    int64_t at;      /* epoch seconds at its end, by the node's clock */
    int64_t span_ms; /* how long it covers */
    int64_t step;    /* the number of the step that the probe runs in */
    int64_t cpus;    /* allocated on this node */
    /* 1: the cores are Linux's CPUs, to which the job is confined. 0: the job may run anywhere, so its
     * threads are dealt, busiest first, onto one numbered slot for each allocated CPU. */
    int64_t pinned;
    double cpus_busy; /* CPU time over the span: 1.5 is one and a half CPUs */
    /* What a first sample can tell of the past: the age of the process that is busiest now, and the CPUs that
     * the present processes have kept busy over their lives. */
    int64_t busiest_age_s;
    double lifelong_cpus;
    int64_t process_count, thread_count;
    int64_t running, blocked; /* the job's threads that can run, and that wait for I/O */
    double node_load;         /* of the whole node, other jobs included */
    int64_t mem_used_bytes;   /* without page cache; where no cgroup counts it, the sum of resident sets */
    int64_t mem_cache_bytes, mem_limit_bytes, mem_peak_with_cache_bytes, oom_kills; /* only from a cgroup */
    int64_t disk_read_bps, disk_write_bps;
    int64_t io_read_bps, io_write_bps;       /* through read and write calls: any file, pipe or socket */
    int64_t netfs_read_bps, netfs_write_bps; /* NFS and Lustre, of the whole node */
    struct rank_summary ranks;
    VEC(struct core_use) cores;
    VEC(struct gpu_use) gpus;
    VEC(struct process) processes; /* only when they were asked for */
};

/* SAMPLE lasts only for the call. */
typedef void sample_sink(void *context, const struct sample *sample);

/* These three start with every figure unknown. */
void sample_init(struct sample *sample, const char *node);
struct gpu_use *sample_add_gpu(struct sample *sample);
struct process *sample_add_process(struct sample *sample);
/* INTO must be zeroed, or a sample, which is replaced. */
void sample_copy(struct sample *into, const struct sample *from);
void sample_drop_processes(struct sample *sample);
void sample_free(struct sample *sample);

int core_busy(const struct core_use *core);
/* Of the allocated CPUs. */
double sample_cpu_pct(const struct sample *sample);

#endif
