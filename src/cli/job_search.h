/* Looks for the jobs that a user named: in the controller, with their detail, or else in accounting.
 * A search lives in its owner until job_search_clear. */
#ifndef SJTOP_CLI_JOB_SEARCH_H
#define SJTOP_CLI_JOB_SEARCH_H

#include "model/job.h"
#include "source/slurm/query.h"
#include "util/loop.h"

struct job_search {
    bool done;
    struct jobs jobs; /* the running ones first; at least one, unless there is an error */
    char *error;
    loop_callback *on_done; /* may be set at any time before it is done */
    void *context;

    struct slurm *slurm;
    char *id;
    struct query *query;
};

/* Takes ID. */
void job_search_start(struct job_search *search, struct slurm *slurm, char *id);
void job_search_clear(struct job_search *search);

#endif
