/* What a job used of what it reserved, and how far each figure can be trusted. Plain data, owning nothing. */
#ifndef SJTOP_JUDGE_FINDINGS_EFFICIENCY_H
#define SJTOP_JUDGE_FINDINGS_EFFICIENCY_H

#include "judge/findings/context.h"
#include "model/job.h"

/* What stretch of the work the figures describe. */
enum basis {
    BASIS_NOT_STARTED,
    BASIS_SO_FAR,    /* it still runs */
    BASIS_PARTIAL,   /* it has ended, but accounting has not told: these are the last live figures */
    BASIS_CUT_SHORT, /* it, or one of its steps, was killed or failed */
    BASIS_FINAL,
};

/* Why a figure is missing, or is no ground for a verdict. */
enum doubt {
    DOUBT_NONE,
    DOUBT_NOT_MEASURED,
    DOUBT_INCOMPLETE, /* some of the work is missing from it */
    DOUBT_KILLED,     /* a killed step may have lost its children's CPU time */
    DOUBT_TOO_HIGH,   /* above what was allocated; it is shown as it is */
    DOUBT_IMPOSSIBLE, /* a broken counter; it is withheld */
};

enum { JOBSTATS_CPU = 1, JOBSTATS_MEMORY = 2, JOBSTATS_GPU = 4 };

struct efficiency {
    double cpu_pct, mem_pct, time_pct, gpu_pct;
    int64_t mem_used_bytes;
    double cpu_s;
    double cpu_now_pct; /* while it runs */
    enum basis basis;
    enum doubt cpu_doubt, mem_doubt;
    bool stale;         /* its run time is impossible, so it stays out of totals */
    bool out_of_memory; /* it, or a step, was killed for memory */
    bool cpu_polled;    /* Slurm's sampler, which a kill cannot rob, saw the CPU time */
    bool gpu_is_mean;   /* otherwise it is a peak */
    bool gpu_untouched; /* neither use nor memory, which is also what an unmeasured GPU shows */
    bool mem_without_cache;
    uint8_t from_jobstats; /* the JOBSTATS_ of the figures that are not Slurm's */
    bool shows_no_need;    /* it completed, but probably without doing its work */
    int64_t measured_at;   /* while it runs, when the CPU figure was taken; or UNKNOWN */
    int64_t judged_s;      /* the time that the CPU figure covers */
    /* Slurm keeps peaks of tasks, so the peak of the job lies between bounds. */
    int64_t mem_most_bytes;      /* of the whole job */
    int64_t mem_node_most_bytes; /* of its fullest node */
    int64_t mem_task_bytes;      /* of its largest task */
    double mem_least_pct;        /* of a node's or the job's share, surely reached */
    struct fullest_node fullest; /* as far as it is sure; zeroed for a job on one node */
    double gpu_most_pct;
    double peak_cores;            /* the mean use of the busiest steps that ran together */
    const struct step *main_step; /* the one with the most CPU time; it lives in the job */
};

void efficiency_of(const struct job *job, const struct context *context, struct efficiency *out);
/* What screens show as its memory: the whole job's, or the fullest node's where that stands out. */
double efficiency_shown_mem_pct(const struct efficiency *figures);
/* The mean number of busy CPUs. */
double efficiency_cores(const struct job *job, const struct efficiency *figures);
/* A step's CPU time and memory by the rules that make its job's. */
double step_cpu_s(const struct step *step);
int64_t step_mem_bytes(const struct step *step);
/* As in JSON: never translated. */
const char *basis_name(enum basis basis);

#endif
