/* One run of a job, from the controller or from accounting. It owns its steps, what was observed, and a share
 * of its detail and of each interned string (set them with intern_set). An unknown string is NULL, a number
 * UNKNOWN or NAN. */
#ifndef SJTOP_MODEL_JOB_H
#define SJTOP_MODEL_JOB_H

#include "model/archived.h"
#include "model/detail.h"
#include "model/fact.h"
#include "model/job_id.h"
#include "model/log_verdict.h"
#include "model/observed.h"
#include "model/step.h"
#include "model/usual.h"
#include "model/work.h"

#define JOB_STRINGS(X) \
    X(id) /* as Slurm prints it: 123, 123_4, 123_[5-9%2], 123+1 */ \
    X(cluster) \
    X(name) \
    X(user) \
    X(group) \
    X(work_dir) \
    X(account) \
    X(partition) \
    X(qos) \
    X(nodes) \
    X(reason) \
    X(dependency) \
    X(workflow_folder) /* as work_folder_in gives it, where the controller showed one */ \
    X(tres)            /* allocated, or requested while it waits */ \
    X(req_mem) \
    X(usual_nodes) /* where the runs of its usual ran */ \
    X(series_ids)  /* a run of each size that best_size rests on */ \
    X(jobstats)    /* see model/jobstats.h */ \
    X(script)      /* its text, as it is on disk now */ \
    X(script_path)

struct job {
#define X(member) const char *member;
    JOB_STRINGS(X)
#undef X
    struct job_id key;
    uint32_t raw_id; /* the number that srun and sstat take; 0 if unknown */
    enum job_state state;
    bool from_controller;
    bool accounted; /* this is accounting's record; otherwise an ended job's figures are not in yet */
    bool damaged;   /* a row or cell of its saved record could not be read */
    bool ran_before, ran_again; /* it was requeued */
    bool checkpoints;           /* one of its runs was requeued close to the time limit */
    bool script_changed;        /* since it was submitted */
    bool did_same_work;         /* as the waiting job among whose earlier runs it is */
    bool resized;
    /* What its script and command line show. */
    bool exclusive; /* it asked for whole nodes */
    bool idles_on_purpose, stops_near_limit, ends_by_cancel, leaves_background_work, starts_ranks;
    bool got_own_signal; /* it ended on the warning that its --signal asked for */
    int16_t files;       /* an enum fact_state, of its script, recording and log */
    int16_t exit_code, exit_signal;
    int32_t cpus, node_count, tasks, gpus;
    int32_t req_cpus; /* fewer than cpus on two-thread cores and whole nodes */
    int64_t priority;
    int64_t submit, eligible;
    int64_t start, end; /* while it waits, start is Slurm's estimate; end is unknown until it has ended */
    int64_t elapsed_s, limit_s;
    int64_t mem_alloc_bytes; /* for the whole job */
    int64_t sampled_at;      /* when sstat last gave its running steps' usage */
    double total_cpu_s;
    float extra_cpu_s, extra_byte_s; /* what it held before it was resized, beyond its present share */
    struct usual usual;
    struct steps steps;
    struct work_place work;
    struct observed *observed; /* NULL unless it was watched or recorded */
    struct log_verdict *log;   /* NULL unless it was read; a share */
    struct job_detail *detail; /* NULL until fetched */
    struct archived *archived; /* NULL unless it was loaded and the archive has the job; a share */
};

/* A list that owns its jobs. */
struct jobs {
    VEC_OF(struct job *);
};

/* Receives a job, and with it the duty to free it. */
typedef void job_sink(void *context, struct job *job);

/* NULL if ID is no job id. */
struct job *job_new(const char *id);
/* For an id that is parsed already, or that sacct cut. */
struct job *job_new_as(const char *id, const struct job_id *key);

struct job *job_copy(const struct job *job);
void job_free(struct job *job);
/* A job_sink whose context is a struct jobs. */
void jobs_add(void *jobs, struct job *job);
void jobs_free(struct jobs *jobs);

enum job_phase job_phase(const struct job *job);
/* A short job's end can reach accounting before its start. That leaves a record with no name, request or
 * array, until the controller next sends its new jobs, which it does every 5 s. */
bool job_is_stub(const struct job *job);
/* Sets tres and, where the list has them, the CPUs, nodes, GPUs and memory. */
void job_set_tres(struct job *job, const char *tres);

/* Takes a share of DETAIL, which may be NULL, where it says more than the job's. A submit line is kept either
 * way. */
void job_take_detail(struct job *job, struct job_detail *detail);

/* Whether a user who types ID means this job: by its own id, its array's or its raw one. */
bool job_answers_to(const struct job *job, const char *id);

/* Accounting keeps a record for each size of a resized job. This makes LATER stand for EARLIER too. */
void job_merge_resized(const struct job *earlier, struct job *later);
/* The line of its script that its failure points to, or 0. */
int job_script_line(const struct job *job);

/* Takes over what other runs said of OLD, a record of the same run. */
void job_take_usual(struct job *job, const struct job *old);
/* Takes over from OLD, an earlier record of the same run, what its files told. */
void job_take_files(struct job *job, const struct job *old);

/* The memory that it has on NODE, or the most that it can have there; NODE may be NULL for any. UNKNOWN if
 * its memory is. */
int64_t job_node_memory(const struct job *job, const char *node);

/* Whether WORD is, in any case, in its name, directory, command line, comment or cause. */
bool job_has_word(const struct job *job, const char *word);
/* The same for each of WORDS, which are between spaces and may be NULL. */
bool job_has_words(const struct job *job, const char *words);

bool job_log_ends_in_error(const struct job *job);
/* Whether it completed although its log ends in a fatal error. */
bool job_hides_failure(const struct job *job);

/* Whether it is a worker that its owner cancels once the work is done, as dask does. */
bool job_ends_by_cancel(const struct job *job);

/* How far a running job has got by its log, or NULL. */
const struct job_progress *job_progress(const struct job *job);
/* When that says that its work ends, or UNKNOWN. */
int64_t job_expected_end(const struct job *job);
/* Whether that is after its time limit. */
bool job_expects_overrun(const struct job *job);
/* The run time that its log says the whole work takes, for a job that runs or ran out of time; or UNKNOWN. */
int64_t job_expected_run_s(const struct job *job);

/* Whether its detail shows that its GPUs come with its tasks, as by --gpus-per-task or --ntasks-per-gpu. */
bool job_has_gpus_by_task(const struct job *job);

/* Its script as submitted, or NULL if the archive lacks that. */
const char *job_script_archived(const struct job *job);
/* Its script as submitted where the archive has that, else as it is on disk; or NULL. */
const char *job_script_as_run(const struct job *job);

/* NULL unless it comes from a job file. */
const struct saved_files *job_saved_files(const struct job *job);

#endif
