/* The runs of the jobs that a user named: from accounting, and from the controller where accounting is
 * behind. It serves the loop until they are in, so it is for text commands. */
#ifndef SJTOP_SOURCE_SLURM_JOB_RECORDS_H
#define SJTOP_SOURCE_SLURM_JOB_RECORDS_H

#include "model/job.h"
#include "source/slurm/query.h"

/* Zero it first. */
struct job_records {
    struct jobs jobs;
    char *remark;    /* what is missing or may be behind, or NULL */
    bool incomplete; /* something is missing */
};

/* WITH_USAGE samples the running jobs, and may bring a single job's detail along. The caller frees OUT's
 * members. */
void job_records_fetch(struct slurm *slurm, const char *ids, bool with_usage, struct job_records *out);

/* Slurm uses its numbers again. Of the jobs that answer to each of IDS, this keeps those of the newest
 * submission. */
void job_records_drop_reused(struct jobs *jobs, const char *ids);

#endif
