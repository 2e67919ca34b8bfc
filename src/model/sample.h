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
    SAMPLE_MAX_CORES = 8192,
    SAMPLE_MAX_GPUS = 64,
    SAMPLE_MAX_PROCESSES = 4096,
};

/* The figures that go from the probe to JSON, a row each. A row makes the member, its unknown start, its word
 * on the wire and in snapshots, and its JSON; for a node, also the job's sum in series_totals. A COUNT is an
 * int64_t and a NUMBER a double. A figure without a JSON key is left out there, or written by code of its
 * own.
 *
 * X(type, member, key on the wire, key in JSON, whether it still holds when the node has gone silent) */
#define NODE_METRICS(X) \
    X(COUNT, process_count, "procs", "process_count", false) \
    X(COUNT, thread_count, "threads", "thread_count", false) \
    /* The job's threads that can run, and that wait for I/O. */ \
    X(COUNT, running, "run", NULL, false) \
    X(COUNT, blocked, "blocked", NULL, false) \
    /* Of the whole node, other jobs included. */ \
    X(NUMBER, node_load, "load", NULL, false) \
    /* Without page cache; a page that processes share counts once. */ \
    X(COUNT, mem_used_bytes, "mem", "mem_used_bytes", false) \
    /* These four come only from a cgroup. */ \
    X(COUNT, mem_cache_bytes, "cache", "mem_cache_bytes", false) \
    X(COUNT, mem_limit_bytes, "limit", NULL, false) \
    X(COUNT, mem_peak_with_cache_bytes, "peak", "mem_peak_with_cache_bytes", true) \
    X(COUNT, oom_kills, "oom", "oom_kills", true) \
    X(COUNT, disk_read_bps, "dr", "disk_read_bytes_per_s", false) \
    X(COUNT, disk_write_bps, "dw", "disk_write_bytes_per_s", false) \
    /* Through read and write calls: any file, pipe or socket. */ \
    X(COUNT, io_read_bps, "ir", "io_read_bytes_per_s", false) \
    X(COUNT, io_write_bps, "iw", "io_write_bytes_per_s", false) \
    /* NFS and Lustre, of the whole node. */ \
    X(COUNT, netfs_read_bps, "nr", "netfs_read_bytes_per_s", false) \
    X(COUNT, netfs_write_bps, "nw", "netfs_write_bytes_per_s", false) \
    /* Time spent runnable without a CPU, as CPUs; and the part of it that binding to too few cores \
     * explains. */ \
    X(NUMBER, cpus_waiting, "wait", "cpus_waiting", false) \
    X(NUMBER, cpus_waiting_bound, "bound", NULL, false) \
    /* The sum of resident sets, in which shared pages repeat. Only where no cgroup counts memory. */ \
    X(COUNT, mem_resident_bytes, "rss", "mem_resident_bytes", false)

#define GPU_METRICS(X) \
    X(NUMBER, busy_pct, "busy", "busy_pct", false) \
    X(NUMBER, power_w, "power", "power_w", false) \
    X(NUMBER, power_limit_w, "cap", "power_limit_w", false) \
    X(COUNT, mem_used_bytes, "mem", "mem_used_bytes", false) \
    X(COUNT, mem_total_bytes, "total", "mem_total_bytes", false) \
    X(COUNT, throttle, "throttle", NULL, false) /* a sum of gpu_throttle */ \
    /* Uncorrected memory errors since the driver was loaded, and since the probe started. */ \
    X(COUNT, errors, "ecc", "uncorrected_errors", false) \
    X(COUNT, new_errors, "newecc", NULL, false) \
    X(COUNT, lost, "lost", NULL, false)     /* 1: the driver can no longer reach it */ \
    X(COUNT, shared, "shared", NULL, false) /* 1: other jobs use it too, so only memory is the job's own */ \
    X(COUNT, temperature_c, "temp", "temperature_c", false)

#define PROCESS_METRICS(X) \
    X(COUNT, pid, "pid", "pid", false) \
    X(COUNT, tid, "tid", NULL, false) \
    X(COUNT, parent, "ppid", "parent", false) \
    X(COUNT, threads, "threads", "threads", false) \
    X(COUNT, core, "core", "core", false) \
    X(COUNT, rank, "rank", "rank", false) \
    X(COUNT, mem_bytes, "mem", "mem_bytes", false) /* resident */ \
    X(COUNT, gpu, "gpu", "gpu", false) \
    X(COUNT, gpu_mem_bytes, "gpumem", "gpu_mem_bytes", false) \
    X(NUMBER, cpu_pct, "cpu", "cpu_pct", false) \
    X(NUMBER, cpu_s, "time", "cpu_s", false)

#define METRIC_TYPE_COUNT int64_t
#define METRIC_TYPE_NUMBER double
#define METRIC_UNKNOWN_COUNT UNKNOWN
#define METRIC_UNKNOWN_NUMBER NAN
#define METRIC_MEMBER(type, member, ...) METRIC_TYPE_##type member;
#define METRIC_UNKNOWN(type, member, ...) .member = METRIC_UNKNOWN_##type,

struct core_use {
    uint16_t id;
    uint16_t physical;            /* equal for hyperthread siblings, which are neighbours in the list */
    uint8_t user, system, iowait; /* percent; together at most 100 */
};

/* Why a GPU's clock is held down. The power cap is normal under full load. */
enum gpu_throttle {
    THROTTLE_POWER_CAP = 1,
    THROTTLE_HEAT = 2,
    THROTTLE_POWER_SUPPLY = 4,
    THROTTLE_HARDWARE = 8
};

struct gpu_use {
    int64_t id;
    char name[SAMPLE_NAME_SIZE];
    GPU_METRICS(METRIC_MEMBER)
};

/* A process, or with a tid one of its threads. */
struct process {
    PROCESS_METRICS(METRIC_MEMBER)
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
    NODE_METRICS(METRIC_MEMBER)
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

/* Whether it has work, and is slowed by anything but its power cap. */
bool gpu_is_throttled(const struct gpu_use *gpu);
/* Whether it reads as fully busy at near-idle power, as when a kernel spins until another GPU answers. */
bool gpu_is_waiting(const struct gpu_use *gpu, bool log_is_silent);

#endif
