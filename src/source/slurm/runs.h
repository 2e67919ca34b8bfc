/* The one way to a cluster's records of runs. */
#ifndef SJTOP_SOURCE_SLURM_RUNS_H
#define SJTOP_SOURCE_SLURM_RUNS_H

#include "model/job.h"
#include "source/slurm/filter.h"
#include "source/slurm/query.h"

enum runs_wanted {
    RUNS_QUEUED,    /* what the controller has, with the detail of those asked for by id */
    RUNS_ACCOUNTED, /* what accounting has, with steps */
    /* The rest are for the filter's ids alone, and say so if one is not found. */
    RUNS_LATEST,  /* the last run of each, running ones first: the controller's, or else accounting's */
    RUNS_ALL,     /* every run, from accounting and from the controller where that is behind */
    RUNS_SAMPLED, /* as RUNS_ALL, with the usage so far of those that run */
};

/* FILTER need not outlive the call. Jobs can come although the query fails, when others are missing. A result
 * of QUERY_OK can have a message, on why the records may be behind. */
struct query *runs_load(struct slurm *slurm, enum runs_wanted wanted, const struct job_filter *filter,
                        job_sink *on_job, query_done *on_done, void *context);

/* A load that collects its jobs. It lives in its owner, who zeroes it first and clears it at the end. */
struct runs_answer {
    struct outcome outcome;
    struct jobs jobs;
    struct query *query;
};

void runs_ask(struct slurm *slurm, enum runs_wanted wanted, const struct job_filter *filter,
              struct runs_answer *answer);
/* For text commands: serves the loop until the answer is in, and says whether all went well. */
bool runs_wait(struct slurm *slurm, enum runs_wanted wanted, const struct job_filter *filter,
               struct runs_answer *answer);
void runs_answer_clear(struct runs_answer *answer);

/* Whether a filter can hold this job name: sacct reads some characters as separators. */
bool runs_can_filter_by(const char *name);

#endif
