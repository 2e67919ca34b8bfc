/* Changes to jobs, through scancel and scontrol, and the command that opens a terminal on a job's node. */
#ifndef SJTOP_SOURCE_SLURM_ACTION_H
#define SJTOP_SOURCE_SLURM_ACTION_H

#include "model/job.h"
#include "source/slurm/query.h"

enum job_change { CHANGE_CANCEL, CHANGE_SIGNAL, CHANGE_HOLD, CHANGE_RELEASE, CHANGE_REQUEUE };
enum signal_reach { REACH_STEPS, REACH_SCRIPT, REACH_ALL };

struct action_request {
    enum job_change change;
    struct strings ids; /* from job_id_plain. Never raw ids: one task's is its whole array's */
    const char *signal;
    enum signal_reach reach;
};

struct query *action_start(struct slurm *slurm, const struct action_request *request, query_done *on_done,
                           void *context);
/* Runs one of Slurm's commands that changes a job, on the cluster in view. ARGV is copied. */
struct query *action_run(struct slurm *slurm, const struct strings *argv, query_done *on_done, void *context);
/* Slurm's own words for what it refused, safe to print, or NULL if it did it all. The caller frees them. */
char *action_refusal(const struct query_result *result);
/* The argv that runs PROGRAM on a terminal inside JOB, on NODE. */
void action_terminal_command(const struct slurm *slurm, const struct job *job, const char *node,
                             const struct strings *program, struct strings *argv);

#endif
