/* What has become of each task of the job to be submitted again, and of the copies that do the same work. A
 * job that is no array has the one task 0. Pure. A zeroed table is empty, and it borrows its jobs. */
#ifndef SJTOP_JUDGE_RESUBMIT_TASK_TABLE_H
#define SJTOP_JUDGE_RESUBMIT_TASK_TABLE_H

#include "model/job.h"

struct task {
    const struct job *run;       /* its latest; NULL where the array has no such index */
    const struct job *copy;      /* one that waits, runs or has succeeded; or NULL */
    const struct job *last_copy; /* the last to have started, however it ended; or NULL */
    bool remembered;             /* by the controller, so that a dependency can name it */
    bool hides_failure;          /* Slurm has it as completed, and its log shows otherwise */
    bool reruns;                 /* the new job has this task */
};

struct task_table {
    VEC_OF(struct task); /* by index */
    bool is_array;
    uint32_t base;
};

/* A later call overrides an earlier one. */
void task_table_add_run(struct task_table *table, const struct job *run, bool remembered);
/* One that has failed, or that succeeded before the job was submitted, does not count as its copy. */
void task_table_add_copy(struct task_table *table, const struct job *copy);
void task_table_mark_hidden_failure(struct task_table *table, const struct job *run);
/* LIST is as --array takes it, or NULL for a job that is no array. */
void task_table_mark_reruns(struct task_table *table, const char *list);
/* All its tasks, for --array. The caller frees it. */
char *task_table_list(const struct task_table *table);
/* Why the new job would do work twice, or NULL. The caller frees it. */
char *task_table_refusal(const struct task_table *table, bool allows_completed, bool allows_copies);

#endif
