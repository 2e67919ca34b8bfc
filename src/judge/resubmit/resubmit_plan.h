/* The sbatch command that submits a job again. Pure. A plan owns all that it holds; its sentences are
 * translated. */
#ifndef SJTOP_JUDGE_RESUBMIT_RESUBMIT_PLAN_H
#define SJTOP_JUDGE_RESUBMIT_RESUBMIT_PLAN_H

#include "judge/resubmit/original.h"

struct resubmit_wish {
    const struct job_record *record; /* for an array, of any task */
    const struct original *original;
    bool as_typed;       /* the user wrote the original's words for the new job, so they stand as they are */
    bool keeps_logs;     /* the old job may still write to them, so they are not to be moved */
    const char *tasks;   /* for --array; NULL outside an array */
    const char *cluster; /* where it ran, if that is not where sbatch would send it; else NULL */
    const struct strings *advice, *extra;
    const struct jobs *awaited; /* those of its dependencies that the controller still has */
    char *const *environment;
};

struct resubmit_plan {
    char *refusal; /* why it cannot be done */
    char *doubt;   /* why a person should look at the command first, or NULL */
    struct strings command, environment;
    char *directory;
    struct strings notes;
    /* What the command and the script come to. */
    char *tasks;           /* NULL outside an array */
    char *name, *work_dir; /* of the new job */
    char *logs[2]; /* the patterns of those that it would empty and an earlier job may have; or NULL */
    bool other_cluster;
};

void resubmit_plan_make(const struct resubmit_wish *wish, struct resubmit_plan *out);
void resubmit_plan_free(struct resubmit_plan *plan);
/* What the job was told to wait for, or NULL. The caller frees it. */
char *resubmit_dependencies(const struct original *original);
/* Whether a job with those OPTIONS adds to its logs, and does not empty them first. */
bool appends_to_logs(const struct directives *options, const struct site *site);

#endif
