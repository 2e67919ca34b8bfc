/* A set of jobs with all the facts that bear on them, loaded in stages: their records, their files, their
 * other runs, and the site. A report, History, an array's view and a job's advice are each one of these. It
 * owns its jobs, unless they are the source's saved ones. */
#ifndef SJTOP_ANALYSIS_ANALYSIS_H
#define SJTOP_ANALYSIS_ANALYSIS_H

#include "analysis/array_results.h"
#include "analysis/job_files.h"
#include "analysis/relatives.h"
#include "analysis/verdict.h"
#include "judge/groups/array_summary.h"
#include "model/run.h"
#include "source/recording/recording_summary.h"
#include "source/site_watch.h"
#include "source/slurm/filter.h"

enum analysis_depth {
    DEPTH_RECORDS,  /* Slurm's figures alone */
    DEPTH_FINDINGS, /* with files and the site */
    DEPTH_ADVICE,   /* with other runs and the limits, where there may be advice */
    DEPTH_ALWAYS,   /* the same, whether or not */
};

enum analysis_stage {
    STAGE_RECORDS,
    STAGE_FILES,
    STAGE_RUNS,
    STAGE_FILES_OF_RUNS,
    STAGE_RELATIVES,
    STAGE_SITE,
    STAGE_DONE
};

struct analysis {
    struct job_set set; /* as of the last update; empty during STAGE_RECORDS */
    enum analysis_stage stage;
    uint64_t revision;        /* grows whenever the set is built again */
    char *error, *runs_error; /* why its jobs, or their other runs, could not be fetched; or NULL */
    size_t unread;            /* jobs past FILES_MAX_JOBS */
    size_t unreadable;        /* jobs whose files are FACT_FAILED */
    bool incomplete;    /* some of its jobs could not be fetched; an error without this is only a remark */
    const char *script; /* set it first: unless NULL, it stands in for the jobs' own */
    bool whole_arrays;  /* the other tasks of its arrays are fetched, and shown too */

    struct source *source;
    enum analysis_depth depth;
    struct job_store own, *store;
    struct job_filter shown, window; /* their strings are interned */
    size_t asked_len;                /* of the store, without the other runs */
    struct query *records, *tasks, *runs;
    struct run_table arrived; /* the other tasks and runs, until both queries have ended */
    bool asked_runs, changed;
    bool knows_work; /* its jobs came with their places in their work */
    struct relatives relatives;
    struct name_search *search; /* held while the files are read, for advice that they may call for */
    struct file_loader loader;
    struct log_quota logs;
    VEC(bool) loading;      /* beside the store */
    VEC(uint32_t) unloaded; /* the last is loaded first */

    struct site_watch site;
    uint64_t site_revision;
    int64_t built_ms, build_cost_ms;
};

/* SHOWN, which is copied, chooses among its jobs. They are the source's saved ones, or come from the next
 * two. */
struct analysis *analysis_new(struct source *source, const struct job_filter *shown,
                              enum analysis_depth depth);
/* A job_sink, until the first update. */
void analysis_add(void *context, struct job *job);
/* The jobs with WINDOW's ids, or those of a user, account or partition in a stretch of time. */
void analysis_fetch(struct analysis *analysis, const struct job_filter *window);
/* With advice, for JOBS, which are copied; with WHOLE_ARRAY, for all of the array that they are tasks of. */
struct analysis *analysis_of_jobs(struct source *source, const struct jobs *jobs, bool whole_array);
/* Chooses again among the same jobs. */
void analysis_show(struct analysis *analysis, const struct job_filter *shown);
/* Takes in what has arrived, and asks for what comes next. Pointers into the set hold until the next call. */
void analysis_update(struct analysis *analysis);
/* For text commands: serves the loop until it is done. */
void analysis_wait(struct analysis *analysis);
/* Takes NULL, and leaves the source's own alone. */
void analysis_free(struct analysis *analysis);

/* The job lasts until the next call on the analysis. */
void analysis_verdict(const struct analysis *analysis, size_t index, struct verdict *out);
/* FACTS is of the job at INDEX. */
void analysis_size(const struct analysis *analysis, size_t index, const struct job_facts *facts,
                   struct sizing *out);
/* The index of that run of JOB, or SIZE_MAX. */
size_t analysis_find(const struct analysis *analysis, const struct job *job);
/* For graphs. It blocks. NULL without a recording; the caller frees it. */
struct recording_summary *analysis_recording(const struct analysis *analysis, const struct job *job);

/* All that is said of an array or a workflow. It owns its summary and findings, and borrows the rest. */
struct array_report {
    const struct job_set *set;
    const struct group *group;
    struct array_summary summary;
    struct findings findings;
    struct jobs tasks; /* copies of those that the results are of */
    struct array_results results;
    int64_t ends_at;            /* with results; or UNKNOWN */
    struct sizing sizing;       /* for an array */
    struct resources resources; /* for a workflow */
};

void analysis_group(const struct analysis *analysis, const struct group *group, struct array_report *out);
void array_report_free(struct array_report *report);

#endif
