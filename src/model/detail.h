/* The rest of what Slurm knows about one job. Jobs share it, so one that is shared is never changed. */
#ifndef SJTOP_MODEL_DETAIL_H
#define SJTOP_MODEL_DETAIL_H

#include <stdbool.h>

/* X(member, its column in squeue -O): each holds squeue's text, or NULL where that is empty, N/A or (null).
 */
#define JOB_DETAILS(X) \
    X(batch_flag, "BatchFlag") \
    X(batch_host, "BatchHost") \
    X(command, "Command") \
    X(work_dir, "WorkDir") \
    X(sluid, "SLUID") /* from Slurm 26.05 */ \
    X(std_out, "STDOUT") \
    X(std_err, "STDERR") \
    X(submit_host, "AllocNodes") \
    X(group, "GroupName") \
    X(std_in, "STDIN") \
    X(comment, "Comment") \
    X(cpus_per_task, "cpus-per-task") \
    X(tasks_per_node, "NTPerNode") \
    X(min_cpus_per_node, "MinCpus") \
    X(min_memory, "MinMemory") /* per node or per CPU: squeue does not say which */ \
    X(tres_per_node, "tres-per-node") \
    X(tres_per_job, "tres-per-job") \
    X(tres_per_task, "tres-per-task") \
    X(features, "Feature") \
    X(licenses, "Licenses") \
    X(reservation, "Reservation") \
    X(required_nodes, "ReqNodes") \
    X(planned_nodes, "SchedNodes") \
    X(oversubscribe, "OverSubscribe") \
    X(exclusive, "Exclusive") /* from Slurm 26.05; until then OverSubscribe=NO said so */ \
    X(nice, "Nice") \
    X(requeue, "Requeue") \
    X(restarts, "RestartCnt") \
    X(deadline, "Deadline") /* epoch seconds */

struct saved_files;

struct job_detail {
#define X(member, column) char *member;
    JOB_DETAILS(X)
#undef X
    struct saved_files *saved; /* for a job from a job file, which owns them; else NULL */
    unsigned sharers;          /* beside the first */
    bool brief;                /* from the job list, which has only the members up to std_err */
    bool accounting_read;      /* so the submit line is there if Slurm keeps it */
    char *submit_line;         /* from accounting, since Slurm 21.08 */
    bool from_accounting;      /* which has few of them, and the names of the logs only since Slurm 24.05 */
};

/* These take NULL. */
struct job_detail *job_detail_share(struct job_detail *detail);
/* A copy of its own, to change. */
struct job_detail *job_detail_copy(const struct job_detail *detail);
/* False if either is NULL. */
bool job_detail_equals(const struct job_detail *a, const struct job_detail *b);
void job_detail_free(struct job_detail *detail);

#endif
