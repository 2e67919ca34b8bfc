/* Submits a job again: gathers what that takes, makes the plan, runs sbatch, and points waiting jobs at the
 * new id. It lives in its owner, who zeroes it, sets the first part and starts it. */
#ifndef SJTOP_ANALYSIS_RESUBMIT_H
#define SJTOP_ANALYSIS_RESUBMIT_H

#include "analysis/analysis.h"
#include "analysis/resubmit_facts.h"
#include "judge/resubmit/resubmit_plan.h"
#include "judge/resubmit/task_table.h"
#include "judge/usage/job_cost.h"
#include "source/logs/log_move.h"

struct resubmit {
    bool with_advice, all_tasks;
    bool again;           /* even if it, or a copy, has succeeded or is in the queue */
    bool is_stage;        /* of a pipeline, whose owner sees to the jobs that wait for it */
    int links;            /* so many new jobs are to follow this one in its chain, rather than replace it */
    struct strings extra; /* more options for sbatch; owned */

    /* Once it is ready. */
    struct strings advice; /* whether or not it is in the plan */
    struct resubmit_plan plan;
    struct job_cost cost;   /* which the plan's notes say too */
    struct strings waiting; /* the ids of the jobs that wait for the old one to succeed */
    /* After each of the two actions. */
    char *id, *error;
    struct log_mover mover;

    struct source *source;
    struct analysis *analysis;
    struct resubmit_facts facts;
    struct task_table tasks;
    struct jobs queue_after;
    struct query *query;
    struct child *sbatch;
    int64_t began; /* when sbatch was started */
    char *cluster; /* that it named, or NULL */
    bool was_asked, only_checks, edited, ready, busy, timed_out;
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
/* Takes COMMAND, which is copied, in place of the plan's. It is ready again when resubmit_update says so. */
void resubmit_edit(struct resubmit *resubmit, const struct strings *command);
void resubmit_clear(struct resubmit *resubmit);

/* The two actions, in resubmit_submit.c. Each is over when BUSY is false again. WAS_ASKED means that the plan
 * has waited for an answer. */
void resubmit_submit(struct resubmit *resubmit, bool was_asked);
/* The two halves of resubmit_submit after a question, for several jobs that stand or fall together. */
void resubmit_check_again(struct resubmit *resubmit);
void resubmit_submit_checked(struct resubmit *resubmit);
void resubmit_point_waiting(struct resubmit *resubmit);
/* The question before the second. The caller frees it. */
char *resubmit_waiting_question(const struct resubmit *resubmit);

#endif
