/* The account and the QOS that the caller's jobs get when they name none. It asks slurmdbd. */
#ifndef SJTOP_SOURCE_SLURM_USER_DEFAULTS_H
#define SJTOP_SOURCE_SLURM_USER_DEFAULTS_H

#include "model/job.h"
#include "source/slurm/query.h"

/* It owns its strings, which are NULL where they are unknown. */
struct user_defaults {
    char *account, *qos;
};

/* On JOB's cluster, and for the QOS in its account and partition. JOB and OUT must outlive the query. */
struct query *user_defaults_fetch(struct slurm *slurm, const struct job *job, struct user_defaults *out,
                                  query_done *on_done, void *context);

#endif
