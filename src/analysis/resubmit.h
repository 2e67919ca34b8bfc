/* Submits a job again: gathers what that takes, makes the plan, runs sbatch, and points waiting jobs at the
 * new id. It lives in its owner, who zeroes it, sets the first part and starts it. */
#ifndef SJTOP_ANALYSIS_RESUBMIT_H
#define SJTOP_ANALYSIS_RESUBMIT_H

#include "analysis/analysis.h"
#include "judge/resubmit/resubmit_plan.h"
#include "judge/usage/job_cost.h"

struct resubmit {
    bool with_advice, all_tasks;
    struct strings extra; /* more options for sbatch; owned */

    /* Once it is ready. */
    struct strings advice; /* whether or not it is in the plan */
    struct resubmit_plan plan;
    struct job_cost cost;   /* which the plan's notes say too */
    struct strings waiting; /* the ids of the jobs that wait for the old one to succeed */
    /* After each of the two actions. */
    char *id, *error;

    struct source *source;
    struct analysis *analysis;
    struct jobs queue, remembered;
    struct query *query;
    struct child *sbatch;
    bool asked_queue, ready, busy;
    uint32_t old;
    size_t pointed;
};

/* JOBS, which are copied, are the runs of one job, or tasks of one array: with WHOLE_ARRAY, it is about all
 * its tasks. */
void resubmit_start(struct resubmit *resubmit, struct source *source, const struct jobs *jobs,
                    bool whole_array);
/* Call it after the loop has run, until it returns true. */
bool resubmit_update(struct resubmit *resubmit);
/* Makes the plan again, after a change to the first part. */
void resubmit_replan(struct resubmit *resubmit);
/* The two actions. Each is over when BUSY is false again. */
void resubmit_submit(struct resubmit *resubmit);
void resubmit_point_waiting(struct resubmit *resubmit);
/* The question before the second. The caller frees it. */
char *resubmit_waiting_question(const struct resubmit *resubmit);
void resubmit_clear(struct resubmit *resubmit);

#endif
