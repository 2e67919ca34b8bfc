/* How a job asked for its resources, which accounting does not keep: read from its script and command line.
 * Plain data. */
#ifndef SJTOP_SCRIPT_SUBMISSION_H
#define SJTOP_SCRIPT_SUBMISSION_H

#include "model/job.h"
#include "util/units.h"

enum mem_form { MEM_UNKNOWN, MEM_DEFAULT, MEM_PER_NODE, MEM_PER_CPU, MEM_PER_GPU };

/* X(name, sbatch's option): all that advice may set. */
#define SIZED_OPTIONS(X) \
    X(NODES, "nodes") \
    X(TASKS, "ntasks") \
    X(TASKS_PER_NODE, "ntasks-per-node") \
    X(CPUS_PER_TASK, "cpus-per-task") \
    X(MEM, "mem") \
    X(MEM_PER_CPU, "mem-per-cpu") \
    X(MEM_PER_GPU, "mem-per-gpu") \
    X(TIME, "time")

enum sized_option {
#define X(name, option) SIZED_##name,
    SIZED_OPTIONS(X)
#undef X
        SIZED_COUNT
};

extern const char *const sized_option_names[SIZED_COUNT];
/* SIZED_COUNT for any other option. */
enum sized_option sized_option_named(const char *name);
/* A value as sbatch takes it: 4, 6G, 01:30:00. */
struct label sizing_value(enum sized_option option, int64_t value);

/* A count that was not given is 0. */
struct submission {
    bool known;          /* the script was read, so what it does not give is Slurm's default */
    bool has_directives; /* the script has a part for this job, or this component of it */
    enum mem_form mem_form;
    int32_t nodes, tasks, tasks_per_node, cpus_per_task;
    bool nodes_vary; /* --nodes is a range, whose start is in nodes */
    int32_t threads_per_core;
    int32_t node_gpus, task_gpus, job_gpus;
    int64_t mem_bytes; /* in that form */
    unsigned
        on_command_line; /* a bit for each sized_option that overrides the script there, or in SBATCH_* */
    bool exclusive, requeues_itself;
    bool places_cpus;   /* by other options, such as --cpus-per-gpu, that a change of the counts would clash
                           with */
    bool starts_remote; /* through ssh or the like, whose work Slurm does not count */
    bool fixes_memory;  /* the commands give steps a size of their own */
    /* The largest counts that the commands spell out. One that cannot be read is taken to be the job's own.
     */
    int32_t fixed_tasks, fixed_cpus, fixed_nodes, fixed_threads;
    int64_t least_time_s;        /* --time-min */
    int64_t warning_s;           /* how long before its limit --signal may strike */
    int signal;                  /* of --signal */
    bool signals_batch;          /* with B:, so that it goes to the script and not to the steps */
    bool idles_on_purpose;       /* a shell, a notebook or IDE server, a workflow's driver, a scheduler */
    bool stops_near_limit;       /* as with GROMACS's -maxh */
    bool ends_by_cancel;         /* a worker of dask, ray or the like */
    bool leaves_background_work; /* an & with no wait */
    bool starts_ranks;           /* through mpirun or the like, which on one node makes no step */
};

/* SCRIPT may be NULL. The command line is the submit_line of JOB's detail, if it has one. */
void submission_of(const struct job *job, const char *script, struct submission *out);
/* Notes on JOB what its findings depend on. */
void submission_mark_job(const struct submission *submission, struct job *job);

#endif
